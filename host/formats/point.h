// Vectors in double, for geometry that is rounded to float once, at the end.
#pragma once

#include <array>

#include "kernels/math/vec3.h"

namespace salvo {

using Point = std::array<double, 3>;

[[nodiscard]] inline Point to_point(Vec3 v) { return {v.x, v.y, v.z}; }

/// Each coordinate must fit a float.
[[nodiscard]] inline Vec3 to_vec3(const Point& p) {
  return {static_cast<float>(p[0]), static_cast<float>(p[1]), static_cast<float>(p[2])};
}

/// False for NaN too.
[[nodiscard]] inline bool is_in_range(const Point& p) {
  return std::abs(p[0]) <= kMaxCoordinate && std::abs(p[1]) <= kMaxCoordinate &&
         std::abs(p[2]) <= kMaxCoordinate;
}

[[nodiscard]] inline Point add_scaled(const Point& a, const Point& b, double scale) {
  return {a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale};
}

[[nodiscard]] inline Point difference(const Point& a, const Point& b) {
  return add_scaled(a, b, -1);
}

[[nodiscard]] inline double dot_product(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

[[nodiscard]] inline Point cross_product(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

[[nodiscard]] inline double norm(const Point& p) { return std::sqrt(dot_product(p, p)); }

/// Zero stays zero.
[[nodiscard]] inline Point normalized(const Point& p) {
  return norm(p) > 0 ? Point{p[0] / norm(p), p[1] / norm(p), p[2] / norm(p)} : p;
}

/// Its length is twice the triangle's area.
[[nodiscard]] inline Point triangle_normal(const Point& a, const Point& b, const Point& c) {
  return cross_product(difference(b, a), difference(c, a));
}

}  // namespace salvo
