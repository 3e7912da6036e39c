// Where a ray comes out of a solid.
#pragma once

#include "kernels/query/surface.h"

namespace salvo {

/// Where a ray comes out of the mesh solid that it enters at `entry`; infinity if it does not by
/// `limit`. Faces that face as the first did lead deeper, so either winding works and overlapping
/// or touching boxes count as their union. A volume is bounded by faces of any material.
[[nodiscard]] SALVO_HD_CALLED inline float mesh_exit(const QueryFilter& filter,
                                                     const Crossing& entry, const Ray& ray,
                                                     float limit, SearchAllowance& allowance) {
  MeshFrame frame = mesh_frame(filter, entry, ray);
  const bool any_material = !entry.is_level() && (entry.role() == Role::kVolume ||
                                                  entry.body_part()->material != kNoMaterial);
  const MaterialKey material = material_of(*frame.mesh, entry.triangle);
  const bool inward_is_front = is_front_face(frame, entry.triangle);

  float last_in = entry.distance;
  float last_out = -1;
  int32_t depth = 1;
  TriangleHit face{entry.distance, entry.triangle};
  while (allowance.take()) {
    frame.ray.end = depth > 0 ? limit : end_of_face(last_out);
    face = search_mesh(filter, *frame.mesh, closest_after(frame.ray, face));
    if (face.triangle == kNone) break;
    if (!any_material && material_of(*frame.mesh, face.triangle) != material) continue;
    const bool inward = is_front_face(frame, face.triangle) == inward_is_front;
    float& last = inward ? last_in : last_out;
    if (face.distance <= end_of_face(last)) continue;
    last = face.distance;
    depth += inward ? 1 : -1;
  }
  return depth > 0 ? kInfinity : last_out;
}

/// Follows a ray through a sphere, capsule, box or mesh solid, and on through all parts of the same
/// entity and material that overlap it along the way.
class SolidWalk {
 public:
  SALVO_HD SolidWalk(const QueryFilter& filter, const Crossing& entry, const Ray& ray,
                     const Material& material, float limit, SearchAllowance& allowance)
      : filter_(filter),
        entry_(entry),
        ray_(ray),
        material_(material),
        limit_(limit),
        allowance_(allowance) {}

  /// Infinity if a mesh has no way out by the limit, or the allowance runs out first.
  [[nodiscard]] SALVO_HD_CALLED float exit() {
    const float own_exit = entry_.is_face() ? mesh_exit(filter_, entry_, ray_, limit_, allowance_)
                                            : entry_.interval.exit;
    if (entry_.is_level()) return own_exit;

    const PosedEntity& entity = entry_.owner;
    const Ray ray = to_local(entity.pose, ray_);
    const Roles roles = exposure_of(filter_, entity.state()).roles & (kHitboxes | kObstacles);
    const Span<const Part> parts = entity.body().parts;
    float exit = own_exit;
    while (exit < kInfinity && allowance_.take()) {
      const float before = exit;
      for (uint32_t part = 0; part < parts.size; ++part) {
        if (!may_pass_within(part_center(entity, part) - ray.origin, ray.direction,
                             parts[part].reach) ||
            !has_part(entity, part, roles)) {
          continue;
        }
        if (parts[part].mesh != nullptr) {
          exit = beyond_mesh(part, ray, part == entry_.part ? past(own_exit) : CrossingKey(entry_),
                             exit);
        } else if (parts[part].material == material_.key) {
          const RayInterval interval = intersect_shape(part_shape(entity, part), ray);
          if (interval.entry <= min(interval.exit, end_of_face(exit)))
            exit = max(exit, interval.exit);
        }
      }
      if (exit == before) return without_negative_zero(exit);
    }
    return kInfinity;
  }

 private:
  [[nodiscard]] SALVO_HD static CrossingKey past(float distance) {
    return {end_of_face(distance), kNone, kNone, kNone};
  }

  /// Carries `exit` on through the solids of a mesh part that begin between `after` and it.
  [[nodiscard]] SALVO_HD float beyond_mesh(uint32_t part, const Ray& ray, CrossingKey after,
                                           float exit) {
    while (material_.passage == Passage::kSolid && exit < kInfinity && after < past(exit)) {
      if (!allowance_.take()) return kInfinity;
      ClosestPart next{after, no_crossing(end_of_face(exit))};
      next.enter_mesh(filter_, entry_.owner, part, ray);
      if (!next.best.exists()) break;
      after = next.best;
      if (material_key(filter_, next.best) != material_.key) continue;
      const float out = mesh_exit(filter_, next.best, ray_, limit_, allowance_);
      exit = max(exit, out);
      after = past(out);
    }
    return exit;
  }

  const QueryFilter& filter_;
  const Crossing& entry_;
  const Ray& ray_;
  const Material& material_;
  float limit_;
  SearchAllowance& allowance_;
};

}  // namespace salvo
