// What a crossing is made of, and which way it faces.
#pragma once

#include "kernels/query/crossing.h"

namespace salvo {

/// Faces this close in relative distance are coincident.
inline constexpr float kCoincidentFraction = 1e-5F;

[[nodiscard]] SALVO_HD inline float end_of_face(float distance) {
  return distance + distance * kCoincidentFraction;
}

[[nodiscard]] SALVO_HD inline MaterialKey material_key(const SceneView& scene, const Crossing& at) {
  if (at.is_level()) return material_of(*scene.level, at.triangle);
  const Part* part = at.body_part();
  if (part == nullptr) return kNoMaterial;
  const bool from_mesh = at.is_face() && part->material == kNoMaterial;
  return from_mesh ? material_of(*part->mesh, at.triangle) : part->material;
}

/// Where a scene lists no materials, its key is not looked up.
[[nodiscard]] SALVO_HD inline Material material_at(const SceneView& scene, const Crossing& at) {
  return scene.materials.empty() ? Material{} : find_material(scene, material_key(scene, at));
}

/// The unit normal at a crossing, facing the ray.
[[nodiscard]] SALVO_HD inline Vec3 normal_at(const SceneView& scene, const Crossing& at,
                                             const Ray& ray) {
  if (at.is_level()) {
    return facing(winding_normal(triangle_of(*scene.level, at.triangle)), ray.direction);
  }
  const Pose& pose = at.owner().pose;
  const Shape shape = part_or_bounds_shape(at.owner(), at.part);
  if (at.is_face()) {
    const Vec3 normal = winding_normal(triangle_of(*at.body_part()->mesh, at.triangle));
    return facing(rotate(pose.rotation * shape.pose.rotation, normal), ray.direction);
  }
  if (at.source->interval.entry < ray.start) return without_negative_zero(-ray.direction);
  const Vec3 normal = entry_normal(shape, to_local(pose, ray), at.distance);
  return facing(rotate(pose.rotation, normal), ray.direction);
}

[[nodiscard]] SALVO_HD inline bool hinders(const Material& material) {
  return material.passage == Passage::kStops || material.surface_cost > 0 ||
         material.depth_cost > 0;
}

/// Whether a bullet would be stopped or slowed here. Leaves, smoke and capes do neither.
[[nodiscard]] SALVO_HD inline bool hinders(const SceneView& scene, const Crossing& at) {
  const Role role = at.role();
  if (role == Role::kVolume || role == Role::kCosmetic) return false;
  if (at.only_blocks()) return true;
  return hinders(material_at(scene, at));
}

/// One ray looks at no more faces and parts than this, which bounds its cost in any mesh.
inline constexpr uint32_t kMaxLookups = 512;

class LookupBudget {
 public:
  [[nodiscard]] SALVO_HD bool take() { return used_++ < kMaxLookups; }
  [[nodiscard]] SALVO_HD bool is_spent() const { return used_ > kMaxLookups; }

 private:
  uint32_t used_ = 0;
};

/// The first crossing for which `counts(crossing)` holds, or the one that spends the budget: too
/// many leaves or panes count as a wall.
template <class Counts>
[[nodiscard]] SALVO_HD inline Crossing first_crossing(CrossingList& line, Counts counts) {
  CrossingKey after = before_everything();
  for (LookupBudget budget;;) {
    const Crossing at = line.next(after);
    if (!at.exists() || !budget.take() || counts(at)) return at;
    after = at;
  }
}

/// The first that would stop or slow a bullet.
[[nodiscard]] SALVO_HD inline Crossing first_hindrance(CrossingList& line) {
  return first_crossing(line, [&](const Crossing& at) { return hinders(line.scene(), at); });
}

}  // namespace salvo
