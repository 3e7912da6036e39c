#pragma once

#include "kernels/math/trig.h"
#include "kernels/math/vec3.h"

namespace salvo {

/// A rotation. Kernels take it to have unit length.
struct Quat {
  float x, y, z, w;
};

[[nodiscard]] SALVO_HD inline Quat no_rotation() { return {0, 0, 0, 1}; }

[[nodiscard]] SALVO_HD inline Vec3 vector_part(Quat q) { return {q.x, q.y, q.z}; }

[[nodiscard]] SALVO_HD inline float dot(Quat a, Quat b) {
  return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

[[nodiscard]] SALVO_HD inline Quat scaled(Quat q, float s) {
  return {q.x * s, q.y * s, q.z * s, q.w * s};
}

[[nodiscard]] SALVO_HD inline bool operator==(Quat a, Quat b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

[[nodiscard]] SALVO_HD inline Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }

/// `b`, and then `a`.
[[nodiscard]] SALVO_HD inline Quat operator*(Quat a, Quat b) {
  const Vec3 v =
      vector_part(b) * a.w + vector_part(a) * b.w + cross(vector_part(a), vector_part(b));
  return {v.x, v.y, v.z, a.w * b.w - dot(vector_part(a), vector_part(b))};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> rotate(Quat q, Vector3<F> v) {
  const Vector3<F> axis{F(q.x), F(q.y), F(q.z)};
  const Vector3<F> twice = cross(axis, v) * F(2.0F);
  return v + twice * F(q.w) + cross(axis, twice);
}

/// The rotation that any four finite numbers stand for; all zero is no rotation. `q` and `-q` give
/// the same bits: the first of w, x, y, z that is not zero comes out positive.
[[nodiscard]] SALVO_HD inline Quat unit(Quat q) {
  float squared = dot(q, q);
  if (!(squared > 0x1p-60F && squared < 0x1p60F)) {
    const float largest = max(max_abs(vector_part(q)), abs(q.w));
    if (largest == 0) return no_rotation();
    q = {q.x / largest, q.y / largest, q.z / largest, q.w / largest};
    squared = dot(q, q);
  }
  float leading = q.w;
  if (leading == 0) leading = q.x;
  if (leading == 0) leading = q.y;
  if (leading == 0) leading = q.z;
  q = scaled(q, copysignf(1, leading) / square_root(squared));
  return {without_negative_zero(q.x), without_negative_zero(q.y), without_negative_zero(q.z),
          without_negative_zero(q.w)};
}

/// `axis` has unit length.
[[nodiscard]] SALVO_HD inline Quat rotation_about(Vec3 axis, float degrees) {
  const SinCos half = sincos_degrees(0.5F * degrees);
  return {axis.x * half.sin, axis.y * half.sin, axis.z * half.sin, half.cos};
}

/// The angle of a rotation, by the shorter arc.
[[nodiscard]] SALVO_HD inline float degrees_of(Quat q) {
  return 2 * atan2_degrees(length(vector_part(q)), abs(q.w));
}

/// `fraction` of the rotation `q`, by the shorter arc: slerp(identity, q, share).
[[nodiscard]] SALVO_HD inline Quat partial_rotation(Quat q, float fraction) {
  const Vec3 axis = q.w < 0 ? -vector_part(q) : vector_part(q);
  const float sine = length(axis);
  if (sine == 0) return no_rotation();
  return rotation_about(axis / sine, degrees_of(q) * fraction);
}

[[nodiscard]] SALVO_HD inline Quat slerp(Quat from, Quat to, float fraction) {
  if (fraction == 0 || from == to) return from;
  return from * partial_rotation(inverse(from) * to, fraction);
}

struct Pose {
  Vec3 position;
  Quat rotation;
};

[[nodiscard]] SALVO_HD inline Vec3 to_world(const Pose& pose, Vec3 point) {
  return pose.position + rotate(pose.rotation, point);
}

[[nodiscard]] SALVO_HD inline Vec3 to_local(const Pose& pose, Vec3 point) {
  return rotate(inverse(pose.rotation), point - pose.position);
}

/// `inner`, and then `outer`.
[[nodiscard]] SALVO_HD inline Pose operator*(const Pose& outer, const Pose& inner) {
  return {to_world(outer, inner.position), outer.rotation * inner.rotation};
}

[[nodiscard]] SALVO_HD inline Pose blend(const Pose& from, const Pose& to, float fraction) {
  return {lerp(from.position, to.position, fraction), slerp(from.rotation, to.rotation, fraction)};
}

}  // namespace salvo
