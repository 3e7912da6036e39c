// Where a ray comes out of a solid.
#pragma once

#include "kernels/query/surface.h"

namespace salvo {

/// Where a ray comes out of the mesh solid that it enters at `entry`; infinity if it does not by
/// `limit`. Faces that face as the first did lead deeper, so either winding works and overlapping
/// or touching boxes count as their union. A volume is bounded by faces of any material.
[[nodiscard]] SALVO_HD inline float mesh_exit(CrossingList& crossings, const Crossing& entry,
                                              float limit, LookupBudget& budget) {
  const MeshFrame frame = mesh_frame(crossings.scene(), entry, crossings.ray());
  const bool any_material = !entry.is_level() && (entry.role() == Role::kVolume ||
                                                  entry.body_part()->material != kNoMaterial);
  const MaterialKey material = material_of(*frame.mesh, entry.triangle);
  const bool inward_is_front = is_front_face(frame, entry.triangle);

  float last_in = entry.distance;
  float last_out = -1;
  int32_t depth = 1;
  Crossing face = entry;
  while (budget.take()) {
    face = crossings.next_face(entry, face, depth > 0 ? limit : end_of_face(last_out));
    if (!face.exists()) break;
    if (!any_material && material_of(*frame.mesh, face.triangle) != material) continue;

    const bool inward = is_front_face(frame, face.triangle) == inward_is_front;
    if (face.distance <= end_of_face(inward ? last_in : last_out)) continue;
    last_in = inward ? face.distance : last_in;
    last_out = inward ? last_out : face.distance;
    depth += inward ? 1 : -1;
  }
  return depth > 0 ? kInfinity : last_out;
}

/// Follows a ray through a sphere, capsule, box or mesh solid, and on through all parts of the same
/// entity and material that overlap it along the way.
class SolidWalk {
 public:
  SALVO_HD SolidWalk(CrossingList& crossings, const Crossing& entry, const Material& material,
                     float limit, LookupBudget& budget)
      : crossings_(crossings), entry_(entry), material_(material), limit_(limit), budget_(budget) {}

  /// Infinity if a mesh has no way out by the limit, or the budget runs out first.
  [[nodiscard]] SALVO_HD float exit() {
    const float own_exit = entry_.is_face() ? mesh_exit(crossings_, entry_, limit_, budget_)
                                            : entry_.source->interval.exit;
    if (entry_.is_level()) return own_exit;

    float exit = own_exit;
    while (exit < kInfinity && budget_.take()) {
      const float before = exit;
      for (const RayPart* part = entry_.source->owner->parts; part != nullptr;
           part = part->next_of_owner) {
        if (part->role != Role::kHitbox && part->role != Role::kObstacle) continue;
        if (part->is_mesh) {
          exit = beyond_mesh(
              *part, part->part == entry_.part ? past(own_exit) : CrossingKey(entry_), exit);
        } else if (part->interval.entry <= min(part->interval.exit, end_of_face(exit)) &&
                   part->body_part()->material == material_.key) {
          exit = max(exit, part->interval.exit);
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
  [[nodiscard]] SALVO_HD float beyond_mesh(const RayPart& part, CrossingKey after, float exit) {
    while (material_.passage == Passage::kSolid && exit < kInfinity && after < past(exit)) {
      if (!budget_.take()) return kInfinity;
      const Crossing face = crossings_.next_face(shape_crossing(part), after, end_of_face(exit));
      if (!face.exists()) break;
      after = face;
      if (material_key(crossings_.scene(), face) != material_.key) continue;

      const float out = mesh_exit(crossings_, face, limit_, budget_);
      exit = max(exit, out);
      after = past(out);
    }
    return exit;
  }

  CrossingList& crossings_;
  const Crossing& entry_;
  const Material& material_;
  float limit_;
  LookupBudget& budget_;
};

}  // namespace salvo
