#pragma once

#include "kernels/geometry/aabb.h"

namespace salvo {

/// Hits what lies from `start` to `end`, both included. `direction` has unit length.
struct alignas(16) Ray {
  Vec3 origin;
  float start;
  Vec3 direction;
  float end;
};

[[nodiscard]] SALVO_HD inline Vec3 point_at(const Ray& ray, float distance) {
  return ray.origin + ray.direction * distance;
}

/// How far short of a surface on a segment a point must stay, for rounding not to put it through.
[[nodiscard]] SALVO_HD inline float clearance_on(const Ray& segment) {
  return 0x1p-9F * segment.end + 0x1p-18F * max_abs(segment.origin);
}

[[nodiscard]] SALVO_HD inline Vec3 point_just_before(const Ray& segment, float distance) {
  return point_at(segment, max(distance - clearance_on(segment), 0));
}

[[nodiscard]] SALVO_HD inline Ray to_local(const Pose& pose, const Ray& ray) {
  return {to_local(pose, ray.origin), ray.start, rotate(inverse(pose.rotation), ray.direction),
          ray.end};
}

/// A segment of no length still needs a direction.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> direction_along(Vector3<F> apart) {
  return unit_or(apart, Vector3<F>{F(1.0F), F(0.0F), F(0.0F)});
}

[[nodiscard]] SALVO_HD inline Ray segment_between(Vec3 from, Vec3 to) {
  return {from, 0, direction_along(to - from), length(to - from)};
}

// AABB tests only cull, so they may differ between backends provided that they never cull a hit.
// BVHs pad their AABBs for the rounding that grows with position; this factor on an AABB's entry
// distance covers the rounding that grows with distance.
inline constexpr float kEntrySlack = 1 - 0x1p-19F;

/// 1 / x, kept finite so that an AABB test never multiplies zero by infinity.
template <class F>
[[nodiscard]] SALVO_HD inline F finite_inverse(F x) {
  const F least(1e-24F);
  return F(1.0F) / choose(abs(x) < least, least, x);
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> finite_inverse(Vector3<F> v) {
  return {finite_inverse(v.x), finite_inverse(v.y), finite_inverse(v.z)};
}

/// The distances between which a line is inside something. Empty when `entry` is past `exit`.
template <class F>
struct RayIntervalOf {
  F entry, exit;
};

using RayInterval = RayIntervalOf<float>;

[[nodiscard]] SALVO_HD inline RayInterval empty_interval() { return {kInfinity, -kInfinity}; }

/// The ray-AABB slab test. The corners are relative to the ray's origin.
template <class F>
[[nodiscard]] SALVO_HD inline RayIntervalOf<F> intersect_aabb(Vector3<F> low, Vector3<F> high,
                                                              Vector3<F> inverse_direction, F start,
                                                              F end) {
  const Vector3<F> a{low.x * inverse_direction.x, low.y * inverse_direction.y,
                     low.z * inverse_direction.z};
  const Vector3<F> b{high.x * inverse_direction.x, high.y * inverse_direction.y,
                     high.z * inverse_direction.z};
  const F entry = fast_max(fast_max(fast_min(a.x, b.x), fast_min(a.y, b.y)),
                           fast_max(fast_min(a.z, b.z), start));
  const F exit =
      fast_min(fast_min(fast_max(a.x, b.x), fast_max(a.y, b.y)), fast_min(fast_max(a.z, b.z), end));
  return {entry * F(kEntrySlack), exit};
}

}  // namespace salvo
