// Where a ray comes out of an entity whose parts overlap.
#pragma once

#include "kernels/query/mesh_solid.h"

namespace salvo {

/// Follows a ray from a part's solid on through all parts of the same entity and material that
/// overlap it along the way.
class SolidWalk {
 public:
  SALVO_HD SolidWalk(CrossingList& crossings, const Crossing& entry, const Material& material,
                     float limit, LookupBudget& budget)
      : crossings_(crossings), entry_(entry), material_(material), limit_(limit), budget_(budget) {}

  /// `own_exit` is the entered part's. Infinity if a mesh has no way out by the limit, or the
  /// budget runs out first.
  [[nodiscard]] SALVO_HD float exit(float own_exit) {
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
    return key_past(end_of_face(distance));
  }

  /// Carries `exit` on through the solids of a mesh part that begin between `after` and it.
  [[nodiscard]] SALVO_HD float beyond_mesh(const RayPart& part, CrossingKey after, float exit) {
    const float open_since = after.entity == kNone ? after.distance : -1;
    while (material_.passage == Passage::kSolid && exit < kInfinity && after < past(exit)) {
      if (!budget_.take()) return kInfinity;
      const Crossing face = crossings_.next_face(shape_crossing(part), after, end_of_face(exit));
      if (!face.exists()) break;
      after = face;
      if (material_key(crossings_.scene(), face) != material_.key) continue;

      const MeshSolid solid = MeshSolidWalk(crossings_, face, budget_)
                                  .find(new_cluster(face.distance, open_since), limit_);
      if (!solid.is_entry) continue;
      exit = max(exit, solid.exit);
      after = past(solid.exit);
    }
    return exit;
  }

  CrossingList& crossings_;
  const Crossing& entry_;
  const Material& material_;
  float limit_;
  LookupBudget& budget_;
};

/// Where a ray's line leaves the last of an entity's sphere, capsule and box hitboxes.
[[nodiscard]] SALVO_HD inline float body_exit(const Crossing& hitbox) {
  float exit = max(hitbox.distance, hitbox.source->interval.exit);
  for (const RayPart* part = hitbox.source->owner->parts; part != nullptr;
       part = part->next_of_owner) {
    if (part->role == Role::kHitbox && part->interval.entry <= part->interval.exit) {
      exit = max(exit, part->interval.exit);
    }
  }
  return without_negative_zero(exit);
}

}  // namespace salvo
