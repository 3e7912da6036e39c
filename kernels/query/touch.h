// Where a ray or a swept sphere touches what it crosses.
#pragma once

#include "kernels/query/surface.h"

namespace salvo {

struct Touch {
  Vec3 position;
  Vec3 normal;  ///< Out of the surface, toward the centre unless that is inside a shape.
  float gap;    ///< From the surface to the centre; negative if that is inside.
};

[[nodiscard]] SALVO_HD inline float radius_at(const QueryFilter& filter, const Crossing& at) {
  return at.is_level() ? filter.thickness.radius : at.source->radius;
}

/// An edge that is no more than `seam` nearer than its face's plane has the face's normal. Rounding
/// may let a sphere touch the edge between two flat faces first, and it must not be deflected
/// there.
[[nodiscard]] SALVO_HD inline Touch touch_at(const QueryFilter& filter, const Crossing& at,
                                             const Ray& ray, float seam = 0) {
  const SceneView& scene = *filter.scene;
  const Vec3 center = point_at(ray, at.distance);
  if (radius_at(filter, at) == 0) return {center, normal_at(scene, at, ray), 0};

  Pose frame{{}, no_rotation()};
  if (!at.is_level())
    frame = at.is_face() ? at.owner().pose * mesh_pose(at.owner(), at.part) : at.owner().pose;
  const Ray own = to_local(frame, ray);
  Standoff standoff;
  if (at.is_face()) {
    const MeshView& mesh = at.is_level() ? *scene.level : *at.body_part()->mesh;
    const Triangle triangle = triangle_of(mesh, at.triangle);
    standoff = standoff_from(triangle, own.origin, own.direction, at.distance);
    if (seam > 0) {
      const Vec3 face = facing(precise_normal(triangle), -standoff.normal);
      if (standoff.gap * (1 - dot(face, standoff.normal)) <= seam) standoff.normal = face;
    }
  } else {
    standoff = standoff_from(part_or_bounds_shape(at.owner(), at.part), point_at(own, at.distance),
                             -own.direction);
  }
  const Vec3 normal = without_negative_zero(rotate(frame.rotation, standoff.normal));
  return {center - normal * standoff.gap, normal, standoff.gap};
}

/// As a hit reports it. Like a thin ray, a centre that starts inside a shape hits it right there.
[[nodiscard]] SALVO_HD inline Touch reported_touch(const QueryFilter& filter, const Crossing& at,
                                                   const Ray& ray) {
  const Touch touch = touch_at(filter, at, ray);
  if (touch.gap >= 0) return touch;
  return {point_at(ray, at.distance), without_negative_zero(-ray.direction), 0};
}

/// The size of the numbers in a hit on a ray, which bounds its rounding.
[[nodiscard]] SALVO_HD inline float size_of_numbers(const SceneView& scene, Vec3 origin,
                                                    float length) {
  return max(max(max_abs(origin), length), scene.level != nullptr ? scene.level->reach : 0);
}

/// How far along a ray its centre is still `gap` short of a touch at `distance`. That part of the
/// ray is known to be clear, so unlike a step along the normal this cannot cross another surface.
[[nodiscard]] SALVO_HD inline float distance_short_of(const Ray& ray, float distance, Vec3 normal,
                                                      float gap) {
  return max(distance - gap / max(-dot(normal, ray.direction), 0x1p-10F), 0);
}

// A hitbox that a sphere touches counts only if the line from the centre to that point is clear.

[[nodiscard]] SALVO_HD inline bool needs_reach_check(const RayPart& part) {
  return part.role == Role::kHitbox && !part.is_mesh && part.radius > 0 &&
         part.distance < kInfinity;
}

[[nodiscard]] SALVO_HD inline Ray reach_line(const QueryFilter& filter, const RayPart& part,
                                             const Ray& ray) {
  return segment_between(point_at(ray, part.distance),
                         reported_touch(filter, shape_crossing(part), ray).position);
}

[[nodiscard]] SALVO_HD inline QueryFilter reach_filter(QueryFilter filter) {
  filter.roles = kObstacles;
  filter.thickness = {};
  filter.entities_only = false;
  return filter;
}

[[nodiscard]] SALVO_HD inline bool is_hindered(CrossingList& line) {
  return first_hindrance(line).exists();
}

/// A hitbox that is out of reach may still be hit by the centre, behind the wall.
SALVO_HD inline void make_thin(RayPart& part, const QueryFilter& filter, const Ray& ray) {
  const PosedEntity& entity = *part.owner;
  Exposure exposure = exposure_of(filter, entity.state());
  exposure.thickness = {};
  const RayPart thin =
      intersect_part(entity, exposure, part.part, part_or_bounds_shape(entity, part.part),
                     to_local(entity.pose, ray));
  part.distance = thin.distance;
  part.interval = thin.interval;
  part.radius = 0;
}

}  // namespace salvo
