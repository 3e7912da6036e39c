// What a crossing is made of, and which way it faces.
#pragma once

#include "kernels/query/crossing.h"

namespace salvo {

/// Faces of one material that face the same way, this close in relative distance, are one face.
inline constexpr float kCoincidentFraction = 1e-5F;

[[nodiscard]] SALVO_HD inline float end_of_face(float distance) {
  return distance + distance * kCoincidentFraction;
}

/// The mesh that a face belongs to, and the ray in that mesh's own coordinates.
struct MeshFrame {
  const MeshView* mesh;
  Ray ray;
  Quat to_world;
};

[[nodiscard]] SALVO_HD inline MeshFrame mesh_frame(const QueryFilter& filter, const Crossing& face,
                                                   const Ray& ray) {
  if (face.is_level()) return {filter.scene->level, ray, no_rotation()};
  const Pose pose = mesh_pose(face.owner, face.part);
  return {face.body_part()->mesh, to_local(pose, to_local(face.owner.pose, ray)),
          face.owner.pose.rotation * pose.rotation};
}

[[nodiscard]] SALVO_HD inline bool is_front_face(const MeshFrame& frame, uint32_t triangle) {
  return dot(winding_normal(triangle_of(*frame.mesh, triangle)), frame.ray.direction) < 0;
}

[[nodiscard]] SALVO_HD inline MaterialKey material_key(const QueryFilter& filter,
                                                       const Crossing& at) {
  if (at.is_level()) return material_of(*filter.scene->level, at.triangle);
  const Part* part = at.body_part();
  if (part == nullptr) return kNoMaterial;
  const bool from_mesh = at.is_face() && part->material == kNoMaterial;
  return from_mesh ? material_of(*part->mesh, at.triangle) : part->material;
}

[[nodiscard]] SALVO_HD inline Material material_at(const QueryFilter& filter, const Crossing& at) {
  return find_material(*filter.scene, material_key(filter, at));
}

/// The unit normal at a crossing, facing the ray.
[[nodiscard]] SALVO_HD_CALLED inline Vec3 normal_at(const QueryFilter& filter, const Crossing& at,
                                                    const Ray& ray) {
  if (at.is_level()) {
    return facing(winding_normal(triangle_of(*filter.scene->level, at.triangle)), ray.direction);
  }
  if (at.is_face()) {
    const MeshFrame frame = mesh_frame(filter, at, ray);
    const Vec3 normal = winding_normal(triangle_of(*frame.mesh, at.triangle));
    return facing(rotate(frame.to_world, normal), ray.direction);
  }
  if (at.interval.entry < ray.start) return without_negative_zero(-ray.direction);
  const Shape shape =
      at.is_bounds() ? bounds_shape(at.owner.body(), 1) : part_shape(at.owner, at.part);
  const Vec3 normal = entry_normal(shape, to_local(at.owner.pose, ray), at.distance);
  return facing(rotate(at.owner.pose.rotation, normal), ray.direction);
}

/// Whether a bullet would be stopped or slowed here. Leaves, smoke and capes do neither.
[[nodiscard]] SALVO_HD inline bool hinders(const QueryFilter& filter, const Crossing& at) {
  const Role role = at.role();
  if (role == Role::kVolume || role == Role::kCosmetic) return false;
  if (role == Role::kHitbox && only_blocks(filter, at.owner.state())) return true;
  const Material material = material_at(filter, at);
  return material.passage == Passage::kStops || material.surface_cost > 0 ||
         material.depth_cost > 0;
}

/// One ray looks at no more faces and parts than this, so no mesh can hold it for long.
inline constexpr uint32_t kMaxSearches = 512;

class SearchAllowance {
 public:
  [[nodiscard]] SALVO_HD bool take() { return used_++ < kMaxSearches; }

 private:
  uint32_t used_ = 0;
};

}  // namespace salvo
