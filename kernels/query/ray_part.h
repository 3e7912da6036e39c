// The parts of entities that lie along one ray, each posed and intersected once.
#pragma once

#include "kernels/geometry/sweep.h"
#include "kernels/scene/query_filter.h"

namespace salvo {

/// Stands for a part's index where a tactical weapon hits an entity's bounds.
inline constexpr uint32_t kBoundsPart = kNone - 1;

/// Which of an entity's parts a ray can hit.
struct Exposure {
  Roles roles;
  bool as_bounds;    ///< Its bounds stand in for its hitboxes.
  bool only_blocks;  ///< Its hitboxes are a teammate's, and stop rays unharmed.
  Thickness thickness;
};

[[nodiscard]] SALVO_HD inline Exposure exposure_of(const QueryFilter& filter,
                                                   const EntityState& entity) {
  const FriendlyFire rule =
      is_teammate(filter, entity) ? filter.scene->rules.friendly_fire : FriendlyFire::kDamage;
  const Roles roles = rule == FriendlyFire::kPass ? filter.roles & ~kHitboxes : filter.roles;
  const bool as_bounds = filter.tactical && (roles & kHitboxes) != 0 &&
                         (entity.body->bounds_given || entity.id == filter.target);
  return {as_bounds ? roles & ~kHitboxes : roles, as_bounds, rule == FriendlyFire::kBlock,
          filter.thickness};
}

/// A ray's first hits on one mesh, in order of distance and then of index.
struct FaceList {
  const TriangleHit* hits;
  uint32_t count;
  float unknown_from;  ///< Hits from this distance on may be missing.
};

/// The `unknown_from` of a list that has every hit up to and including `end`.
[[nodiscard]] SALVO_HD inline float just_past(float end) {
  return end < 0 ? 0 : float_from_bits(bits_of_float(without_negative_zero(end)) + 1);
}

struct RayPart;

/// An entity whose AABB a ray reaches.
struct RayEntity : PosedEntity {
  /// Every part that the ray's whole line may cross, in order of index. Solids need those that lie
  /// past the ray's end.
  const RayPart* parts;
  uint32_t ray;  ///< Its index in a queue.
};

/// One part, or an entity's bounds, against one ray.
struct RayPart {
  float distance;  ///< Where the ray hits a sphere, capsule or box, also past its end; or infinity.
  uint32_t entity;
  uint32_t part;
  Role role;
  bool is_mesh;
  bool only_blocks;      ///< A teammate's hitbox, which stops the ray unharmed.
  RayInterval interval;  ///< Of the ray's whole line, through a sphere, capsule or box.
  float radius;          ///< Of the sphere that was swept against it.
  FaceList faces;        ///< Of a mesh.
  const RayEntity* owner;
  const RayPart* next_of_owner;
  RayPart* next;  ///< Links the meshes and the hit shapes of all entities, in no order.

  /// Null for bounds.
  [[nodiscard]] SALVO_HD const Part* body_part() const {
    return part == kBoundsPart ? nullptr : &owner->body().parts[part];
  }
};

/// In the entity's frame. `part` may be kBoundsPart.
[[nodiscard]] SALVO_HD inline Shape part_or_bounds_shape(const PosedEntity& entity, uint32_t part) {
  return part == kBoundsPart ? bounds_shape(entity.body(), 1) : part_shape(entity, part);
}

/// Whether a ray's whole line may cross a sphere.
[[nodiscard]] SALVO_HD inline bool may_cross(const Sphere& sphere, const Ray& ray,
                                             Thickness thickness) {
  return may_pass_within(sphere.center - ray.origin, ray.direction,
                         sphere.radius + thickness.largest());
}

/// Volumes and cosmetic parts are hit by the centre. A mesh hitbox has no check of its reach, so it
/// is never hit from farther than a wall would be.
[[nodiscard]] SALVO_HD inline float radius_against(Thickness thickness, Role role, bool is_mesh) {
  if (role != Role::kHitbox) return role == Role::kObstacle ? thickness.radius : 0;
  return is_mesh ? min(thickness.hitbox_radius, thickness.radius) : thickness.hitbox_radius;
}

/// Intersects a part, whose `shape` is in the entity's frame. A mesh's faces are left unknown, and
/// the pointers null.
[[nodiscard]] SALVO_HD inline RayPart intersect_part(const PosedEntity& entity, Exposure exposure,
                                                     uint32_t part, const Shape& shape,
                                                     const Ray& local_ray) {
  const Role role = part == kBoundsPart ? Role::kHitbox : entity.body().parts[part].role;
  RayPart result{kInfinity,
                 entity.state().id,
                 part,
                 role,
                 shape.kind == ShapeKind::kMesh,
                 role == Role::kHitbox && exposure.only_blocks,
                 empty_interval(),
                 radius_against(exposure.thickness, role, shape.kind == ShapeKind::kMesh)};
  if (result.is_mesh) return result;
  result.interval = sweep_shape(shape, local_ray, result.radius);
  if ((role == Role::kObstacle || exposure.thickness.bounces_off_hitboxes) && result.radius > 0 &&
      result.interval.entry < local_ray.start) {
    const Vec3 outward =
        standoff_from(shape, point_at(local_ray, local_ray.start), -local_ray.direction).normal;
    if (-dot(outward, local_ray.direction) <= kLeastApproachSine) return result;
  }
  // A teammate that the ray starts inside never blocks it.
  if (!(result.only_blocks && result.interval.entry <= local_ray.start)) {
    Ray endless = local_ray;
    endless.end = kInfinity;
    result.distance = first_inside(result.interval, endless);
  }
  return result;
}

/// Whether a part belongs in the list that `RayPart::next` links.
[[nodiscard]] SALVO_HD inline bool may_be_hit(const RayPart& part) {
  return part.is_mesh || part.distance < kInfinity;
}

/// A ray in a mesh part's own coordinates.
[[nodiscard]] SALVO_HD inline Ray to_mesh(const RayPart& part, const Ray& ray) {
  return to_local(mesh_pose(*part.owner, part.part), to_local(part.owner->pose, ray));
}

}  // namespace salvo
