// A blast: whom it reaches, from where, and how hard.
#pragma once

#include "kernels/ballistics/damage.h"
#include "kernels/query/touch.h"
#include "kernels/scene/frame.h"

namespace salvo {

/// One blast that goes off.
struct Detonation {
  Vec3 position;
  uint32_t weapon;
  uint32_t shooter;
  uint32_t team;
  uint32_t direct_hit;  ///< The entity that stopped the ray or the projectile; 0 for none.
  Moment moment;
  Moment present_moment;
  IndexRange ignore;
  IndexRange present;
};

/// It is compared and hashed as bytes, so it has no padding.
struct BlastVictim {
  uint32_t detonation;  ///< Its index in a task.
  uint32_t entity;
  uint32_t part;  ///< The nearest.
  HitKind kind;   ///< Of that part.
  float amount;
  float distance;
  float exposure;
  Vec3 direction;
};

inline constexpr Roles kBlastedRoles = kHitboxes | kObstacles;

/// Where the blast of a stopped ray lies: just off the surface, on the ray's side.
[[nodiscard]] SALVO_HD inline Vec3 blast_position(const QueryFilter& filter, const Crossing& stop,
                                                  const Ray& ray) {
  const float gap = 0x1p-19F * size_of_numbers(*filter.scene, ray.origin, stop.distance);
  return without_negative_zero(point_at(
      ray, distance_short_of(ray, stop.distance, touch_at(filter, stop, ray).normal, gap)));
}

/// For its victims. It has no source, since a blast harms the shooter.
[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene,
                                                    const Detonation& detonation) {
  QueryFilter filter{&scene, detonation.moment, kBlastedRoles};
  filter.present = ids_of(scene, detonation.present);
  filter.present_moment = detonation.present_moment;
  filter.ignore = ids_of(scene, detonation.ignore);
  filter.team = detonation.team;
  return filter;
}

/// For lines through cover, which `victim`'s own parts are not.
[[nodiscard]] SALVO_HD inline QueryFilter cover_filter(QueryFilter filter, uint32_t victim) {
  filter.roles = kObstacles;
  filter.destination = victim;
  return filter;
}

[[nodiscard]] SALVO_HD inline bool is_lifted(const Blast& blast) {
  return blast.lift > 0 && blast.cover != Cover::kIgnored;
}

[[nodiscard]] SALVO_HD inline Ray lift_line(Space space, const Blast& blast, Vec3 position) {
  Ray line{position, 0, up_of(space), blast.lift};
  line.end += clearance_on(line);
  return line;
}

/// The end of the lift, or just under what is in its way.
[[nodiscard]] SALVO_HD inline Vec3 lifted_position(CrossingList& line) {
  return point_just_before(line.ray(), first_hindrance(line).distance);
}

/// Calls `visit(track, fraction)` for each entity that the blast may harm, in no particular order.
template <class Visit>
SALVO_HD inline void for_each_near_blast(const QueryFilter& filter, const Detonation& detonation,
                                         Visit visit) {
  const Blast& blast = filter.scene->weapons[detonation.weapon].blast;
  const Vec3 center = detonation.position;
  const float reach = blast.radius + entity_slack(blast.radius + max_abs(center));
  const auto is_near = [&](const Aabb& box) {
    const Vec3 apart = clamp(center, box.low, box.high) - center;
    return dot(apart, apart) <= reach * reach;
  };
  for_each_unposed(filter, is_near, [&](Track track, float fraction, const Aabb& /*bounds*/) {
    const EntityState& entity = *track.from;
    const bool is_friend = entity.id != detonation.shooter && is_teammate(filter, entity) &&
                           filter.scene->rules.friendly_fire != FriendlyFire::kDamage;
    if (!is_friend && !(blast.spares_direct_hit && entity.id == detonation.direct_hit))
      visit(track, fraction);
  });
}

/// One hitbox or obstacle part, as a blast sees it.
struct BlastedPart {
  Vec3 center;
  Vec3 nearest;
  float distance;
};

[[nodiscard]] SALVO_HD inline BlastedPart blasted_shape(const PosedEntity& entity, uint32_t part,
                                                        Vec3 blast) {
  const Shape shape = part_shape(entity, part);
  const Standoff standoff = standoff_from(shape, to_local(entity.pose, blast), {});
  const float distance = max(standoff.gap, 0);
  return {to_world(entity.pose, shape.pose.position),
          blast - rotate(entity.pose.rotation, standoff.normal) * distance, distance};
}

/// For the nearest triangle of a mesh part.
[[nodiscard]] SALVO_HD inline ProximityQuery blast_query(const PosedEntity& entity, uint32_t part,
                                                         Vec3 blast, float radius) {
  return nearest_within(to_local(entity.pose * mesh_pose(entity, part), blast), radius);
}

/// `nearest` is that query's answer. Beyond the blast's radius, the centre stands for the nearest
/// point.
[[nodiscard]] SALVO_HD inline BlastedPart blasted_mesh(const PosedEntity& entity, uint32_t part,
                                                       Vec3 blast, TriangleHit nearest) {
  const Vec3 center = to_world(entity.pose, part_center(entity, part));
  if (nearest.triangle == kNone) return {center, center, kInfinity};
  const Pose pose = entity.pose * mesh_pose(entity, part);
  const Vec3 way =
      way_to(triangle_of(*entity.body().parts[part].mesh, nearest.triangle), to_local(pose, blast));
  return {center, blast + rotate(pose.rotation, way), nearest.distance};
}

/// The parts whose cover counts: an entity's hitboxes, or if it has none its obstacle parts.
[[nodiscard]] SALVO_HD inline Roles exposed_roles(const PosedEntity& entity) {
  for (uint32_t part = 0; part < entity.body().parts.size; ++part) {
    if (has_part(entity, part, kHitboxes)) return kHitboxes;
  }
  return kObstacles;
}

/// A part is reached if any of its lines is clear.
[[nodiscard]] SALVO_HD inline uint32_t cover_line_count(const Blast& blast) {
  return is_lifted(blast) ? 4 : 2;
}

[[nodiscard]] SALVO_HD inline Ray cover_line(Vec3 position, Vec3 lifted, const BlastedPart& part,
                                             uint32_t n) {
  return segment_between(n < 2 ? position : lifted, n % 2 == 0 ? part.center : part.nearest);
}

/// What a blast found out about an entity's parts.
struct BlastedEntity {
  float distance;
  uint32_t nearest_part;
  uint32_t parts;  ///< Of its exposed roles.
  uint32_t reached_parts;
};

/// Its amount is 0 if it is no victim.
[[nodiscard]] SALVO_HD inline BlastVictim victim_of(const Blast& blast,
                                                    const Detonation& detonation,
                                                    const PosedEntity& entity,
                                                    const BlastedEntity& found) {
  if (!(found.distance <= blast.radius)) return {};
  float exposure = blast.cover == Cover::kIgnored || found.reached_parts > 0 ? 1 : 0;
  if (blast.cover == Cover::kShare)
    exposure = static_cast<float>(found.reached_parts) / static_cast<float>(found.parts);
  const float falloff = blast.falloff.empty() ? 1 - found.distance / blast.radius
                                              : falloff_at(blast.falloff, found.distance);
  const uint32_t id = entity.state().id;
  const bool is_hitbox = entity.body().parts[found.nearest_part].role == Role::kHitbox;
  return {0,
          id,
          found.nearest_part,
          is_hitbox ? HitKind::kHitbox : HitKind::kObstacle,
          blast.damage * falloff * exposure * (id == detonation.shooter ? blast.self_scale : 1),
          found.distance,
          exposure,
          without_negative_zero(unit(bounds_center(entity) - detonation.position))};
}

/// For sums of damage, where it counts as a hit on the nearest part.
[[nodiscard]] SALVO_HD inline Hit hit_of(const BlastVictim& victim) {
  return {.kind = victim.kind,
          .entity = victim.entity,
          .part = victim.part,
          .damage = victim.amount,
          .harm = Harm::kDamage};
}

}  // namespace salvo
