#pragma once

#include "kernels/math/scalar.h"

namespace salvo {

/// `F` is a float, or SIMD lanes of floats.
template <class F>
struct Vector3 {
  using Element = F;
  F x, y, z;

  [[nodiscard]] SALVO_HD F operator[](uint32_t axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

[[nodiscard]] SALVO_HD inline Vec3d to_double(Vec3 v) { return {v.x, v.y, v.z}; }

[[nodiscard]] SALVO_HD inline Vec3 to_float(Vec3d v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> operator+(Vector3<F> a, Vector3<F> b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> operator-(Vector3<F> a, Vector3<F> b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> operator-(Vector3<F> v) {
  return {-v.x, -v.y, -v.z};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> operator*(Vector3<F> v, typename Vector3<F>::Element s) {
  return {v.x * s, v.y * s, v.z * s};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> operator/(Vector3<F> v, typename Vector3<F>::Element s) {
  return {v.x / s, v.y / s, v.z / s};
}

template <class F>
[[nodiscard]] SALVO_HD inline F dot(Vector3<F> a, Vector3<F> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> cross(Vector3<F> a, Vector3<F> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class F>
[[nodiscard]] SALVO_HD inline F length(Vector3<F> v) {
  return square_root(dot(v, v));
}

template <class F>
[[nodiscard]] SALVO_HD inline F max_abs(Vector3<F> v) {
  return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

template <class Mask, class F>
[[nodiscard]] SALVO_HD inline Vector3<F> choose(Mask first, Vector3<F> a, Vector3<F> b) {
  return {choose(first, a.x, b.x), choose(first, a.y, b.y), choose(first, a.z, b.z)};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> without_negative_zero(Vector3<F> v) {
  return {without_negative_zero(v.x), without_negative_zero(v.y), without_negative_zero(v.z)};
}

/// The unit vector along `v`, which may have any finite length, or `fallback` if it has none.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> unit_or(Vector3<F> v, Vector3<F> fallback) {
  // A power of two brings the squares into range without rounding anything.
  const F largest = max_abs(v);
  const F shrink = choose(largest > F(0x1p40F), F(0x1p-80F), F(1.0F));
  const Vector3<F> scaled = v * choose(largest < F(0x1p-40F), F(0x1p100F), shrink);
  const auto has_length = largest > F(0.0F);
  return choose(has_length, scaled / choose(has_length, length(scaled), F(1.0F)), fallback);
}

/// The unit vector along `v`, or zero.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> unit(Vector3<F> v) {
  return unit_or(v, Vector3<F>{F(0.0F), F(0.0F), F(0.0F)});
}

[[nodiscard]] SALVO_HD inline bool is_zero(Vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

[[nodiscard]] SALVO_HD inline Vec3 splat(float value) { return {value, value, value}; }

[[nodiscard]] SALVO_HD inline Vec3 along_axis(uint32_t axis, float size) {
  return {axis == 0 ? size : 0, axis == 1 ? size : 0, axis == 2 ? size : 0};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> lerp(Vector3<F> from, Vector3<F> to,
                                              typename Vector3<F>::Element fraction) {
  return from + (to - from) * fraction;
}

[[nodiscard]] SALVO_HD inline Vec3 min(Vec3 a, Vec3 b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

[[nodiscard]] SALVO_HD inline Vec3 max(Vec3 a, Vec3 b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

[[nodiscard]] SALVO_HD inline Vec3 clamp(Vec3 v, Vec3 low, Vec3 high) {
  return min(max(v, low), high);
}

[[nodiscard]] SALVO_HD inline Vec3 abs(Vec3 v) { return {abs(v.x), abs(v.y), abs(v.z)}; }

/// What is left of `v` at right angles to the unit vector `axis`.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> across(Vector3<F> v, Vector3<F> axis) {
  return v - axis * dot(v, axis);
}

}  // namespace salvo
