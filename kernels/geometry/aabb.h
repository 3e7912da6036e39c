#pragma once

#include "kernels/math/quat.h"

namespace salvo {

/// A box along the axes.
struct Box {
  Vec3 low, high;
};

[[nodiscard]] SALVO_HD inline Box empty_box() { return {splat(kInfinity), splat(-kInfinity)}; }
[[nodiscard]] SALVO_HD inline bool is_empty(const Box& box) { return box.low.x > box.high.x; }

[[nodiscard]] SALVO_HD inline Box box_around(Vec3 center, Vec3 half_extents) {
  return {center - half_extents, center + half_extents};
}

[[nodiscard]] SALVO_HD inline Vec3 center(const Box& box) { return (box.low + box.high) * 0.5F; }

[[nodiscard]] SALVO_HD inline Vec3 half_extents(const Box& box) {
  return (box.high - box.low) * 0.5F;
}

[[nodiscard]] SALVO_HD inline Box merged(const Box& a, const Box& b) {
  return {lesser(a.low, b.low), greater(a.high, b.high)};
}

[[nodiscard]] SALVO_HD inline Box merged(const Box& box, Vec3 point) {
  return {lesser(box.low, point), greater(box.high, point)};
}

[[nodiscard]] SALVO_HD inline Box grown(const Box& box, float margin) {
  return {box.low - splat(margin), box.high + splat(margin)};
}

/// Bits 0, 1 and 2 of `index` pick the high end in x, y and z.
[[nodiscard]] SALVO_HD inline Vec3 corner(const Box& box, uint32_t index) {
  return {(index & 1U) != 0 ? box.high.x : box.low.x, (index & 2U) != 0 ? box.high.y : box.low.y,
          (index & 4U) != 0 ? box.high.z : box.low.z};
}

/// How far the box reaches from `point` along each axis.
[[nodiscard]] SALVO_HD inline Vec3 reach_from(const Box& box, Vec3 point) {
  return greater(magnitudes(box.low - point), magnitudes(box.high - point));
}

/// The box along the outer axes that holds `box` once it is posed.
[[nodiscard]] SALVO_HD inline Box to_outer(const Pose& pose, const Box& box) {
  const Vec3 half = half_extents(box);
  const Vec3 reach = magnitudes(rotate(pose.rotation, Vec3{half.x, 0, 0})) +
                     magnitudes(rotate(pose.rotation, Vec3{0, half.y, 0})) +
                     magnitudes(rotate(pose.rotation, Vec3{0, 0, half.z}));
  return box_around(to_outer(pose, center(box)), reach);
}

}  // namespace salvo
