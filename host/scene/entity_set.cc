#include "host/scene/entity_set.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {
namespace {

/// Holds the entity at every moment from one snapshot to the next.
[[gnu::flatten]] Aabb swept_bounds(const Entity& from, const Entity& to) {
  const bool animated = from.part_poses != nullptr || to.part_poses != nullptr;
  const Aabb extent =
      animated ? merged(from.turning_extent(), to.turning_extent()) : Body::of(*from.body).extent();
  Aabb turned = to_world(Pose{{}, from.pose.rotation}, extent);
  const float radius = length(reach_from(extent, {}));
  if (from.pose.rotation != to.pose.rotation) {
    // A point swings out of the line between its two ends by at most the height of its arc.
    const float cos_half_turn = abs(dot(from.pose.rotation, to.pose.rotation));
    turned = merged(turned, to_world(Pose{{}, to.pose.rotation}, extent));
    turned = grown(turned, radius * max(1 - cos_half_turn, 0));
  }
  const Aabb swept{min(from.pose.position, to.pose.position) + turned.low,
                   max(from.pose.position, to.pose.position) + turned.high};
  return grown(swept, (max_abs(reach_from(swept, {})) + radius) * kEntitySlack);
}

EntityNode node_of(const Aabb& bounds, Roles roles, size_t track) {
  constexpr uint32_t kMaxTrack = (1U << 28U) - 1;
  SALVO_ASSERT(track <= kMaxTrack);
  return {bounds, 0, roles & kAllRoles, static_cast<uint32_t>(track) & kMaxTrack};
}

}  // namespace

/// Halves the leaves along their longest axis. Ticks cannot wait for a better BVH.
Visits EntitySet::append_subtree(std::span<const EntityNode*> leaves) {
  const size_t at = nodes_.size();
  nodes_.push_back(*leaves.front());
  Visits visits(leaves.size() > 1 ? 1 : Body::of(*tracks_[nodes_[at].track].from->body).overlap());
  if (leaves.size() > 1) {
    Aabb corners = empty_aabb();
    for (const EntityNode* leaf : leaves) corners = merged(corners, leaf->bounds.low);
    const Vec3 size = corners.high - corners.low;
    float Vec3::* axis = size.y > size.z ? &Vec3::y : &Vec3::z;
    if (size.x > size.*axis) axis = &Vec3::x;
    const size_t half = leaves.size() / 2;
    std::nth_element(leaves.begin(), leaves.begin() + static_cast<ptrdiff_t>(half), leaves.end(),
                     [axis](const EntityNode* a, const EntityNode* b) {
                       return a->bounds.low.*axis < b->bounds.low.*axis;
                     });
    const Visits in_first = append_subtree(leaves.first(half));
    const Visits in_second = append_subtree(leaves.subspan(half));
    const EntityNode& first = nodes_[at + 1];
    const EntityNode& second = nodes_[first.after];
    nodes_[at] = node_of(merged(first.bounds, second.bounds), first.roles | second.roles, 0);
    visits.add_child(in_first, first.bounds, nodes_[at].bounds);
    visits.add_child(in_second, second.bounds, nodes_[at].bounds);
  }
  nodes_[at].after = static_cast<uint32_t>(nodes_.size());
  overlap_ = std::max(overlap_, visits.most());
  return visits;
}

EntitySet::EntitySet(std::vector<Member> members) : members_(std::move(members)) {
  if (members_.empty()) return;
  std::vector<EntityNode> leaves;
  std::vector<const EntityNode*> order;
  leaves.reserve(members_.size());
  order.reserve(members_.size());
  tracks_.reserve(members_.size());
  for (const auto& [from, to] : members_) {
    const Entity& end = to ? *to : *from;
    from->pose_parts();
    end.pose_parts();
    order.push_back(
        &leaves.emplace_back(node_of(swept_bounds(*from, end), from->body->roles, tracks_.size())));
    tracks_.push_back({from.get(), &end});
    has_meshes_ = has_meshes_ || Body::of(*from->body).has_meshes();
    if ((from->body->roles & kHitboxes) != 0) hitbox_count_ += from->body->parts.size;
  }
  nodes_.reserve(2 * leaves.size());
  (void)append_subtree(order);
}

const EntitySet::Member* EntitySet::find(uint32_t id) const {
  const Track* track = find_track(view(), id);
  return track != nullptr ? &members_[static_cast<size_t>(track - tracks_.data())] : nullptr;
}

EntitySetView EntitySet::view() const { return {span_of(tracks_), span_of(nodes_)}; }

}  // namespace salvo
