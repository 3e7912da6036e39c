// A flat piece of whatever stopped a ray. Its shadow shows which other rays from the same origin
// would be stopped too.
#pragma once

#include "kernels/geometry/proximity.h"
#include "kernels/query/surface.h"

namespace salvo {

/// A triangle of a mesh, or a parallelogram within a sphere, capsule or box. It is in the world.
struct Screen {
  Vec3 corners[4];   ///< A triangle's last is there twice.
  float world_size;  ///< As a shadow takes it.

  [[nodiscard]] SALVO_HD Triangle first_half() const {
    return {corners[0], corners[1], corners[2]};
  }
  [[nodiscard]] SALVO_HD Triangle second_half() const {
    return {corners[2], corners[3], corners[0]};
  }
};

/// `center` plus or minus each of two vectors.
struct Parallelogram {
  Vec3 center, one_half, other_half;
};

/// The section that runs between the two edges on the box's outline, as seen from `eye`.
[[nodiscard]] SALVO_HD inline Parallelogram section_of_box(Vec3 half, Vec3 eye) {
  const Vec3 outside = abs(eye) - half;
  uint32_t axis = outside.x < outside.y ? 0 : 1;
  if (outside.z < outside[axis]) axis = 2;
  const auto toward_eye = [&](uint32_t n) { return along_axis(n, copysignf(half[n], eye[n])); };
  const uint32_t j = (axis + 1) % 3;
  const uint32_t k = (axis + 2) % 3;
  if (outside[j] > 0 && outside[k] > 0)
    return {{}, toward_eye(axis), toward_eye(j) - toward_eye(k)};
  const bool faces_j = outside[j] > 0;
  return {toward_eye(faces_j ? j : k), toward_eye(axis), toward_eye(faces_j ? k : j)};
}

/// The section through a capsule's axis that faces `eye`, with its corners just inside the ends.
[[nodiscard]] SALVO_HD inline Parallelogram section_of_capsule(Vec3 half, float radius, Vec3 eye) {
  const Vec3 any_side = abs(eye.x) > abs(eye.z) ? Vec3{-eye.y, eye.x, 0} : Vec3{0, -eye.z, eye.y};
  const Vec3 side = unit_or(cross(eye, half), unit(any_side));
  const Vec3 up = unit(cross(side, eye));
  return {{}, half + up * (0.7F * radius), side * (0.7F * radius)};
}

/// The size of the numbers that are rounded between an entity's part and the world.
[[nodiscard]] SALVO_HD inline float world_size_at(const Crossing& at, Vec3 origin) {
  const float in_body =
      max(max_abs(part_center(at.owner(), at.part)), max_abs(at.body_part()->shape.pose.position));
  return max_abs(origin) + max_abs(at.owner().pose.position) + in_body + at.body_part()->reach;
}

/// For a crossing of the level, or of an entity's part, on a ray from `origin`.
[[nodiscard]] SALVO_HD inline Screen screen_at(const SceneView& scene, const Crossing& at,
                                               Vec3 origin) {
  if (at.is_level()) {
    const auto [a, b, c] = triangle_of(*scene.level, at.triangle);
    return {{a, b, c, c}, 0};
  }
  Screen screen{{}, world_size_at(at, origin)};
  Pose pose = at.owner().pose;
  if (at.is_face()) {
    pose = pose * mesh_pose(at.owner(), at.part);
    const auto [a, b, c] = triangle_of(*at.body_part()->mesh, at.triangle);
    screen = {{a, b, c, c}, screen.world_size};
  } else {
    const Shape shape = part_shape(at.owner(), at.part);
    pose = pose * shape.pose;
    const Vec3 eye = to_local(pose, origin);
    const auto [center, u, v] = shape.kind == ShapeKind::kBox
                                    ? section_of_box(shape.half, eye)
                                    : section_of_capsule(shape.half, shape.radius, eye);
    screen = {{center + u + v, center + u - v, center - u - v, center - u + v}, screen.world_size};
  }
  SALVO_UNROLL
  for (Vec3& corner : screen.corners) corner = to_world(pose, corner);
  return screen;
}

/// Where the starts of all rays from this one's origin surely lie, against the shape that it
/// crosses.
enum class Starts : uint8_t { kInside, kOutside, kUnsure };

[[nodiscard]] SALVO_HD inline Starts starts_against(const Crossing& at, const Ray& ray) {
  const Standoff standoff = standoff_from(part_shape(at.owner(), at.part),
                                          to_local(at.owner().pose, ray.origin), ray.direction);
  if (abs(standoff.gap) <= ray.start + entity_slack(world_size_at(at, ray.origin)))
    return Starts::kUnsure;
  return standoff.gap < 0 ? Starts::kInside : Starts::kOutside;
}

[[nodiscard]] SALVO_HD inline bool encloses_start(const Crossing& at, const Ray& ray) {
  return !at.is_face() && at.distance <= ray.start && starts_against(at, ray) == Starts::kInside;
}

}  // namespace salvo
