#include "host/scene/entity_set.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {

struct EntitySet::Leaf {
  Vec3 corner;
  const Track* track;
  const EntitySummary* summary;

  /// Reorders leaves so that each run of `run_size` lies together, by halving them along their
  /// longest axis. Ticks cannot wait for a better BVH.
  static void sort_into_runs(std::span<Leaf> leaves, size_t run_size) {
    if (leaves.size() <= run_size) return;
    Aabb corners = empty_aabb();
    for (const Leaf& leaf : leaves) corners = merged(corners, leaf.corner);
    const Vec3 size = corners.high - corners.low;
    float Vec3::* axis = size.y > size.z ? &Vec3::y : &Vec3::z;
    if (size.x > size.*axis) axis = &Vec3::x;

    const size_t half = (leaves.size() + run_size - 1) / run_size / 2 * run_size;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {},
                             [axis](const Leaf& leaf) { return leaf.corner.*axis; });
    sort_into_runs(leaves.first(half), run_size);
    sort_into_runs(leaves.subspan(half), run_size);
  }
};

/// Each child takes `child_capacity` of the leaves, a power of the width, and the last the rest.
EntitySummary EntitySet::append_subtree(std::span<Leaf> leaves, size_t child_capacity) {
  EntityNode& node = nodes_.emplace_back();
  node.is_leaf = child_capacity == 1 ? 1 : 0;
  const EntitySummary* children[kEntityTreeWidth];
  uint32_t count = 0;
  if (node.is_leaf != 0) {
    for (const Leaf& leaf : leaves) {
      node.children.tracks[count] = leaf.track;
      children[count++] = leaf.summary;
    }
    return fill_node({children, count}, node);
  }

  Leaf::sort_into_runs(leaves, child_capacity);
  EntitySummary subtrees[kEntityTreeWidth];
  for (; !leaves.empty(); ++count) {
    const size_t size = std::min(leaves.size(), child_capacity);
    node.children.nodes[count] = nodes_.data() + nodes_.size();
    subtrees[count] = append_subtree(leaves.first(size), child_capacity / kEntityTreeWidth);
    children[count] = &subtrees[count];
    leaves = leaves.subspan(size);
  }
  return fill_node({children, count}, node);
}

EntitySet::EntitySet(std::vector<Member> members) : members_(std::move(members)) {
  if (members_.empty()) return;
  std::vector<EntitySummary> summaries;
  std::vector<Leaf> leaves;
  summaries.reserve(members_.size());
  leaves.reserve(members_.size());
  tracks_.reserve(members_.size());
  for (const auto& [from, to] : members_) {
    const Entity& end = to ? *to : *from;
    const EntitySummary& summary = summaries.emplace_back(summary_of(*from, end));
    leaves.push_back({summary.bounds.low, &tracks_.emplace_back(from.get(), &end), &summary});
  }

  // Nodes point to each other, so they must never move.
  size_t child_capacity = 1;
  size_t node_count = 1;
  while (child_capacity * kEntityTreeWidth < leaves.size()) {
    child_capacity *= kEntityTreeWidth;
    node_count += (leaves.size() + child_capacity - 1) / child_capacity;
  }
  nodes_.reserve(node_count);
  summary_ = append_subtree(leaves, child_capacity);
}

EntitySetView EntitySet::view() const {
  return {span_of(tracks_), nodes_.empty() ? nullptr : nodes_.data()};
}

}  // namespace salvo
