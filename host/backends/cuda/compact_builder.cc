// Collapses a binary BVH at the least surface-area cost, by the dynamic programme of Ylitie,
// Karras and Laine (2017).
#include "host/backends/cuda/compact_builder.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "host/bvh/binary_builder.h"

namespace salvo {
namespace {

/// What testing a triangle costs a warp, if a node costs 1: it is half as long, with half the
/// lanes.
constexpr float kCompactTriangleCost = 1;
constexpr uint32_t kCompactLeafSize = 4;

constexpr uint32_t kLastCell = 255;
constexpr float kLeastCellSize = 1e-20F;

/// The cheapest ways to stand for one binary subtree with at most 1 to 3 children of a wide node.
struct CollapsePlan {
  std::array<float, kCompactWidth> cost;  ///< By the number of children.
  /// How many of n children go to the left half, or 0 if fewer than n do as well. Entry 0 is for
  /// the four children of a node that is made of this subtree.
  std::array<uint8_t, kCompactWidth> to_left;
  uint32_t triangle_count;
  bool is_leaf;  ///< When it is one child.
};

/// One axis of a node's grid. Doubles make the builder's own rounding negligible beside the margin.
struct GridAxis {
  float origin;
  float cell_size;

  /// The finest grid that has a margin at each end, wherever rounding puts its origin.
  [[nodiscard]] static GridAxis over(float low, float high) {
    float cell_size = std::max((high - low) / (kLastCell - 0.5F), kLeastCellSize);
    for (;; cell_size *= 1.02F) {
      const auto below = static_cast<float>(low - (kCellBias + 2.0 * kCellMargin) * cell_size);
      const GridAxis axis{std::nextafter(below, -kInfinity), cell_size};
      if (axis.cell_above(high) <= kLastCell) return axis;
    }
  }

  [[nodiscard]] double cells_to(float x) const {
    return (double{x} - origin) / cell_size - kCellBias;
  }
  [[nodiscard]] double cell_below(float x) const { return std::floor(cells_to(x) - kCellMargin); }
  [[nodiscard]] double cell_above(float x) const { return std::ceil(cells_to(x) + kCellMargin); }
};

class CompactBuilder {
 public:
  explicit CompactBuilder(const MeshView& mesh)
      : mesh_(mesh),
        binary_(build_binary_bvh(
            mesh,
            {.max_leaf_triangles = kCompactLeafSize, .block_triangles = 1, .node_cost = 0.1F})),
        plans_(binary_.nodes.size()) {}

  [[nodiscard]] CompactBvh build() && {
    bvh_.nodes.emplace_back();
    if (binary_.nodes.empty()) {
      write_slots({}, bvh_.nodes[0]);
      bvh_.triangles.push_back({.ends_leaf = 1});  // A point, which no ray meets.
      return std::move(bvh_);
    }
    for (size_t index = plans_.size(); index-- > 0;) plan(index);
    bvh_.triangles.reserve(binary_.triangles.size());
    write_node(0, 0);
    return std::move(bvh_);
  }

 private:
  struct Children {
    std::array<uint32_t, kCompactWidth> nodes;  ///< Of the binary BVH.
    uint32_t count;
  };

  void plan(size_t index) {
    const BinaryNode& node = binary_.nodes[index];
    CollapsePlan& plan = plans_[index];
    const float area = half_area(node.box);
    const auto leaf_cost = [&] {
      return area * kCompactTriangleCost * static_cast<float>(plan.triangle_count);
    };
    if (node.is_leaf()) {
      plan = {{}, {}, node.triangle_count, true};
      plan.cost.fill(leaf_cost());
      return;
    }
    const CollapsePlan& left = plans_[node.first];
    const CollapsePlan& right = plans_[node.first + 1];
    const auto best_split = [&](uint32_t children) {
      std::pair<float, uint8_t> best{kInfinity, 1};
      for (uint32_t to_left = 1; to_left < children; ++to_left) {
        best = std::min(best, {left.cost[to_left] + right.cost[children - to_left],
                               static_cast<uint8_t>(to_left)});
      }
      return best;
    };
    const auto [cost_below, own_split] = best_split(kCompactWidth);
    plan.to_left[0] = own_split;
    plan.triangle_count = left.triangle_count + right.triangle_count;
    plan.is_leaf = plan.triangle_count <= kCompactLeafSize && leaf_cost() <= area + cost_below;
    plan.cost[1] = plan.is_leaf ? leaf_cost() : area + cost_below;
    for (uint32_t children = 2; children < kCompactWidth; ++children) {
      const auto [cost, to_left] = best_split(children);
      plan.to_left[children] = cost < plan.cost[children - 1] ? to_left : 0;
      plan.cost[children] = std::min(cost, plan.cost[children - 1]);
    }
  }

  void gather(uint32_t index, uint32_t most, Children& children) const {
    const CollapsePlan& plan = plans_[index];
    while (most > 1 && plan.to_left[most] == 0) --most;
    if (most == 1) {
      children.nodes[children.count++] = index;
    } else {
      gather_halves(index, plan.to_left[most], most, children);
    }
  }

  void gather_halves(uint32_t index, uint32_t to_left, uint32_t most, Children& children) const {
    gather(binary_.nodes[index].first, to_left, children);
    gather(binary_.nodes[index].first + 1, most - to_left, children);
  }

  /// Writes the children's boxes, and points every slot at the first leaf.
  void write_slots(const Children& children, CompactNode& node) const {
    Aabb bounds = children.count == 0 ? Aabb{{}, splat(1)} : empty_aabb();
    for (uint32_t slot = 0; slot < children.count; ++slot) {
      bounds = merged(bounds, binary_.nodes[children.nodes[slot]].box);
    }
    GridAxis grid[3];
    for (uint32_t axis = 0; axis < 3; ++axis) {
      grid[axis] = GridAxis::over(bounds.low[axis], bounds.high[axis]);
      for (uint32_t slot = 0; slot < kCompactWidth; ++slot) {
        uint32_t low = kLastCell;
        uint32_t high = 0;
        if (slot < children.count) {
          const Aabb& box = binary_.nodes[children.nodes[slot]].box;
          low = static_cast<uint32_t>(grid[axis].cell_below(box.low[axis]));
          high = static_cast<uint32_t>(grid[axis].cell_above(box.high[axis]));
        }
        node.planes[axis][0] |= low << (8 * slot);
        node.planes[axis][1] |= high << (8 * slot);
      }
    }
    node.grid_origin = {grid[0].origin, grid[1].origin, grid[2].origin};
    node.cell_size = {grid[0].cell_size, grid[1].cell_size, grid[2].cell_size};
    std::ranges::fill(node.children, kLeafBit);
  }

  /// Appends a subtree's triangles to those from `leaf_start`. Halves of a split triangle may meet
  /// again here, and are then kept once.
  void write_triangles(uint32_t index, size_t leaf_start) {
    const BinaryNode& node = binary_.nodes[index];
    if (!node.is_leaf()) {
      write_triangles(node.first, leaf_start);
      write_triangles(node.first + 1, leaf_start);
    }
    for (uint32_t n = 0; n < node.triangle_count; ++n) {
      const uint32_t triangle = binary_.triangles[node.first + n];
      if (std::none_of(bvh_.triangles.begin() + static_cast<ptrdiff_t>(leaf_start),
                       bvh_.triangles.end(),
                       [&](const CompactTriangle& kept) { return kept.index == triangle; })) {
        bvh_.triangles.push_back({triangle_of(mesh_, triangle), triangle});
      }
    }
  }

  void write_node(uint32_t binary_index, size_t compact_index) {
    Children children{};
    if (binary_.nodes[binary_index].is_leaf()) {
      gather(binary_index, 1, children);
    } else {
      gather_halves(binary_index, plans_[binary_index].to_left[0], kCompactWidth, children);
    }
    write_slots(children, bvh_.nodes[compact_index]);

    // Siblings lie side by side, so two share a cache line.
    std::array<uint32_t, kCompactWidth> references{};
    size_t node_count = bvh_.nodes.size();
    for (uint32_t slot = 0; slot < children.count; ++slot) {
      if (plans_[children.nodes[slot]].is_leaf) {
        const size_t start = bvh_.triangles.size();
        write_triangles(children.nodes[slot], start);
        bvh_.triangles.back().ends_leaf = 1;
        references[slot] = kLeafBit | static_cast<uint32_t>(start);
      } else {
        references[slot] = static_cast<uint32_t>(node_count++);
      }
    }
    std::copy_n(references.begin(), children.count, bvh_.nodes[compact_index].children);
    bvh_.nodes.resize(node_count);
    for (uint32_t slot = 0; slot < children.count; ++slot) {
      if ((references[slot] & kLeafBit) == 0) write_node(children.nodes[slot], references[slot]);
    }
  }

  const MeshView& mesh_;
  BinaryBvh binary_;
  std::vector<CollapsePlan> plans_;
  CompactBvh bvh_;
};

}  // namespace

CompactBvh build_compact_bvh(const MeshView& mesh) { return CompactBuilder(mesh).build(); }

}  // namespace salvo
