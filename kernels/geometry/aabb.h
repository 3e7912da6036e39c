#pragma once

#include "kernels/math/quat.h"

namespace salvo {

/// An axis-aligned bounding box.
struct Aabb {
  Vec3 low, high;
};

[[nodiscard]] SALVO_HD inline Aabb empty_aabb() { return {splat(kInfinity), splat(-kInfinity)}; }
[[nodiscard]] SALVO_HD inline bool is_empty(const Aabb& box) { return box.low.x > box.high.x; }

[[nodiscard]] SALVO_HD inline Aabb aabb_around(Vec3 center, Vec3 half_extents) {
  return {center - half_extents, center + half_extents};
}

[[nodiscard]] SALVO_HD inline Vec3 center(const Aabb& box) { return (box.low + box.high) * 0.5F; }

[[nodiscard]] SALVO_HD inline Vec3 half_extents(const Aabb& box) {
  return (box.high - box.low) * 0.5F;
}

[[nodiscard]] SALVO_HD inline Aabb merged(const Aabb& a, const Aabb& b) {
  return {min(a.low, b.low), max(a.high, b.high)};
}

[[nodiscard]] SALVO_HD inline Aabb merged(const Aabb& box, Vec3 point) {
  return {min(box.low, point), max(box.high, point)};
}

[[nodiscard]] SALVO_HD inline Aabb grown(const Aabb& box, float margin) {
  return {box.low - splat(margin), box.high + splat(margin)};
}

/// Bits 0, 1 and 2 of `index` pick the high end in x, y and z.
[[nodiscard]] SALVO_HD inline Vec3 corner(const Aabb& box, uint32_t index) {
  return {(index & 1U) != 0 ? box.high.x : box.low.x, (index & 2U) != 0 ? box.high.y : box.low.y,
          (index & 4U) != 0 ? box.high.z : box.low.z};
}

/// How far the box reaches from `point` along each axis.
[[nodiscard]] SALVO_HD inline Vec3 reach_from(const Aabb& box, Vec3 point) {
  return max(abs(box.low - point), abs(box.high - point));
}

/// The world-space AABB of a local one.
[[nodiscard]] SALVO_HD inline Aabb to_world(const Pose& pose, const Aabb& box) {
  const Vec3 half = half_extents(box);
  const Vec3 reach = abs(rotate(pose.rotation, Vec3{half.x, 0, 0})) +
                     abs(rotate(pose.rotation, Vec3{0, half.y, 0})) +
                     abs(rotate(pose.rotation, Vec3{0, 0, half.z}));
  return aabb_around(to_world(pose, center(box)), reach);
}

}  // namespace salvo
