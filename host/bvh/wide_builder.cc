// Collapses the binary BVH into the wide one whose nodes have the least area in all, by the
// dynamic programme of Ylitie, Karras and Laine (2017).
#include "host/bvh/wide_builder.h"

#include <algorithm>

#include "host/bvh/binary_builder.h"

namespace salvo {
namespace {

/// A leaf that fits is never split: trying takes time and gains nothing.
constexpr BvhOptions kWideBvhOptions{kBvhWidth, kBvhWidth, 1};

/// Testing a leaf costs about as much as this many nodes.
constexpr float kNodesPerLeaf = 2;

/// For a binary node that is given n + 1 slots of a wide node.
struct SlotPlan {
  float costs[kBvhWidth] = {};
  /// How many go to its first child; 0 if it takes just one slot itself.
  uint8_t first_child_slots[kBvhWidth] = {};
  /// The same, for the slots of its own wide node.
  uint8_t own_first_child_slots = 0;

  float leaf_area = 0;  ///< Of all leaf AABBs below it.
  float cover = 0;      ///< How likely its triangles are to occlude a ray.
};

/// The binary nodes that become one wide node's children.
struct Members {
  uint32_t nodes[kBvhWidth];
  uint32_t count = 0;
};

/// A subtree's members, from farthest to nearest for each octant.
struct SlotRun {
  uint32_t count;
  uint32_t order[8];
};

class WideBuilder {
 public:
  explicit WideBuilder(const MeshView& mesh)
      : mesh_(mesh),
        binary_(build_binary_bvh(mesh, kWideBvhOptions)),
        plans_(binary_.nodes.size()) {}

  WideBvh build() && {
    if (binary_.nodes.empty()) return {{childless_node()}, {}};
    for (size_t index = plans_.size(); index-- > 0;) plan(index);
    bvh_.leaves.reserve((binary_.nodes.size() + 1) / 2);
    add_node(0);
    bvh_.nodes.shrink_to_fit();
    return std::move(bvh_);
  }

 private:
  static WideNode childless_node() {
    WideNode node{};
    for (auto& [low, high] : node.planes) {
      std::ranges::fill(low, kInfinity);
      std::ranges::fill(high, -kInfinity);
    }
    std::ranges::fill(node.order, 0x76543210U);
    return node;
  }

  void plan(size_t index) {
    const BinaryNode& node = binary_.nodes[index];
    SlotPlan& plan = plans_[index];
    if (node.is_leaf()) {
      plan.leaf_area = half_area(node.box);
      const float area = min(area_of_triangles(node), plan.leaf_area);
      plan.cover = area * square_root(area);
      return;
    }
    plan.leaf_area = plans_[node.first].leaf_area + plans_[node.first + 1].leaf_area;
    plan.cover = plans_[node.first].cover + plans_[node.first + 1].cover;
    for (uint32_t slots = 2; slots <= kBvhWidth; ++slots) {
      plan.costs[slots - 1] = kInfinity;
      for (uint32_t fraction = 1; fraction < slots; ++fraction) {
        const float cost = plans_[node.first].costs[fraction - 1] +
                           plans_[node.first + 1].costs[slots - fraction - 1];
        if (cost < plan.costs[slots - 1]) {
          plan.costs[slots - 1] = cost;
          plan.first_child_slots[slots - 1] = static_cast<uint8_t>(fraction);
        }
      }
    }
    plan.own_first_child_slots = plan.first_child_slots[kBvhWidth - 1];
    plan.costs[0] = plan.costs[kBvhWidth - 1] + half_area(node.box);
    for (uint32_t slots = 2; slots <= kBvhWidth; ++slots) {
      if (plan.costs[0] < plan.costs[slots - 1]) {
        plan.costs[slots - 1] = plan.costs[0];
        plan.first_child_slots[slots - 1] = 0;
      }
    }
  }

  [[nodiscard]] float area_of_triangles(const BinaryNode& leaf) const {
    float area = 0;
    for (uint32_t at = leaf.first; at < leaf.first + leaf.triangle_count; ++at) {
      area += length(winding_normal(triangle_of(mesh_, binary_.triangles[at]))) / 2;
    }
    return area;
  }

  /// How likely an occlusion query is to end below a binary node, relative to the cost of looking.
  [[nodiscard]] float promise_of(uint32_t index) const {
    const SlotPlan& plan = plans_[index];
    return plan.cover / (plan.costs[0] + kNodesPerLeaf * plan.leaf_area);
  }

  uint32_t add_node(uint32_t index) {
    Members members;
    const SlotRun run = collect(members, index, kBvhWidth, plans_[index].own_first_child_slots);
    const auto place = static_cast<uint32_t>(bvh_.nodes.size());
    bvh_.nodes.emplace_back();

    float promises[kBvhWidth];
    for (uint32_t at = 0; at < run.count; ++at) promises[at] = promise_of(members.nodes[at]);
    WideNode node = childless_node();
    uint32_t slots[kBvhWidth] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (uint32_t at = 0; at < run.count; ++at) {
      slots[at] = 0;
      for (uint32_t other = 0; other < run.count; ++other) {
        const bool is_tie = promises[other] == promises[at];
        slots[at] += (is_tie ? other < at : promises[other] < promises[at]) ? 1 : 0;
      }
      fill_slot(node, slots[at], members.nodes[at]);
    }
    for (uint32_t octant = 0; octant < 8; ++octant) {
      node.order[octant] = 0;
      for (uint32_t rank = 0; rank < kBvhWidth; ++rank) {
        const uint32_t member = rank < run.count ? run.order[octant] >> (4 * rank) & 7U : rank;
        node.order[octant] |= slots[member] << (4 * rank);
      }
    }
    bvh_.nodes[place] = node;
    return place;
  }

  /// Adds at most `slots` members that together hold a subtree.
  SlotRun collect(Members& members, uint32_t index, uint32_t slots, uint32_t first_child_slots) {
    if (first_child_slots == 0) {
      SlotRun run{1, {}};
      std::ranges::fill(run.order, members.count);
      members.nodes[members.count++] = index;
      return run;
    }
    const BinaryNode& node = binary_.nodes[index];
    const auto collect_child = [&](uint32_t child, uint32_t fraction) {
      return collect(members, child, fraction, plans_[child].first_child_slots[fraction - 1]);
    };
    const SlotRun one = collect_child(node.first, first_child_slots);
    const SlotRun other = collect_child(node.first + 1, slots - first_child_slots);

    const Vec3 apart =
        center(binary_.nodes[node.first + 1].box) - center(binary_.nodes[node.first].box);
    SlotRun run{one.count + other.count, {}};
    for (uint32_t octant = 0; octant < 8; ++octant) {
      const Vec3 heading = corner(Aabb{splat(1), splat(-1)}, octant);
      const bool other_is_farther = dot(apart, heading) > 0;
      const SlotRun& farther = other_is_farther ? other : one;
      const SlotRun& nearer = other_is_farther ? one : other;
      run.order[octant] = farther.order[octant] | nearer.order[octant] << (4 * farther.count);
    }
    return run;
  }

  void fill_slot(WideNode& wide, uint32_t slot, uint32_t index) {
    const BinaryNode& node = binary_.nodes[index];
    for (uint32_t axis = 0; axis < 3; ++axis) {
      wide.planes[axis][0][slot] = node.box.low[axis];
      wide.planes[axis][1][slot] = node.box.high[axis];
    }
    wide.children[slot] = node.is_leaf() ? add_leaf(node) | kLeafBit : add_node(index);
  }

  uint32_t add_leaf(const BinaryNode& node) {
    WideLeaf& leaf = bvh_.leaves.emplace_back();
    for (uint32_t slot = 0; slot < kBvhWidth; ++slot) {
      leaf.triangles[slot] =
          binary_.triangles[node.first + std::min(slot, node.triangle_count - 1)];
      const Triangle triangle = triangle_of(mesh_, leaf.triangles[slot]);
      for (uint32_t axis = 0; axis < 3; ++axis) {
        leaf.corners[axis][0][slot] = triangle.a[axis];
        leaf.corners[axis][1][slot] = triangle.b[axis];
        leaf.corners[axis][2][slot] = triangle.c[axis];
      }
    }
    return static_cast<uint32_t>(bvh_.leaves.size() - 1);
  }

  const MeshView& mesh_;
  BinaryBvh binary_;
  std::vector<SlotPlan> plans_;
  WideBvh bvh_;
};

}  // namespace

WideBvh build_wide_bvh(const MeshView& mesh) { return WideBuilder(mesh).build(); }

}  // namespace salvo
