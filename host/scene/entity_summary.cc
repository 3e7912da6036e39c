#include "host/scene/entity_summary.h"

#include "kernels/scene/interval.h"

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

}  // namespace

EntitySummary summary_of(const Entity& from, const Entity& to) {
  count_steps(kStepsPerItem + from.body->parts.size);
  from.pose_parts();
  to.pose_parts();
  const Body& body = Body::of(*from.body);
  return {.bounds = swept_bounds(from, to),
          .roles = body.roles,
          .has_meshes = body.has_meshes(),
          .count = 1};
}

EntitySummary fill_node(std::span<const EntitySummary* const> children, EntityNode& node) {
  EntitySummary all;
  for (uint32_t slot = 0; slot < children.size(); ++slot) {
    const EntitySummary& child = *children[slot];
    for (uint32_t axis = 0; axis < 3; ++axis) {
      node.bounds.planes[axis][0][slot] = child.bounds.low[axis];
      node.bounds.planes[axis][1][slot] = child.bounds.high[axis];
    }
    node.slots_by_role |= EntityNode::role_bytes(child.roles) << slot;
    all.bounds = merged(all.bounds, child.bounds);
    all.roles |= child.roles;
    all.has_meshes = all.has_meshes || child.has_meshes;
    all.count += child.count;
  }
  return all;
}

}  // namespace salvo
