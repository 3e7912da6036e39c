// The ray-triangle test, after Woop, Benthin and Wald, "Watertight ray/triangle intersection"
// (2013). It alone defines what a ray hits: the least (distance, index) among all triangles.
#pragma once

#include "kernels/geometry/ray.h"

namespace salvo {

template <class F>
struct TriangleOf {
  Vector3<F> a, b, c;
};

using Triangle = TriangleOf<float>;

/// Which axis a direction mostly follows. If neither flag is set, it is z.
template <class Mask>
struct MainAxis {
  Mask is_x, is_y;
};

template <class F>
[[nodiscard]] SALVO_HD inline auto main_axis(Vector3<F> direction) {
  const F x = abs(direction.x);
  const F y = abs(direction.y);
  const F z = abs(direction.z);
  using Mask = decltype(x > y);
  return MainAxis<Mask>{both(x > y, x > z), both(y >= x, y > z)};
}

/// Cycles the axes so that the main one comes last.
template <class Mask, class F>
[[nodiscard]] SALVO_HD inline Vector3<F> main_axis_last(MainAxis<Mask> axis, Vector3<F> v) {
  return choose(axis.is_x, Vector3<F>{v.y, v.z, v.x},
                choose(axis.is_y, Vector3<F>{v.z, v.x, v.y}, v));
}

/// The shear that turns a ray into the z axis, from its direction with the main axis last. `z` is
/// the ray's length for each unit of depth.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> shear_of(Vector3<F> direction) {
  const F per_depth = F(1.0F) / direction.z;
  return {-direction.x * per_depth, -direction.y * per_depth, per_depth};
}

/// a * b - c * d by Kahan's method, whose sign is exact. Two triangles therefore always agree on
/// which side of their shared edge a ray passes.
template <class F>
[[nodiscard]] SALVO_HD inline F difference_of_products(F a, F b, F c, F d) {
  const F rounded = c * d;
  return fma(a, b, -rounded) + fma(-c, d, rounded);
}

template <class F>
struct Vector2 {
  F x, y;
};

/// A corner as seen along the ray, which passes through zero.
template <class F>
[[nodiscard]] SALVO_HD inline Vector2<F> flattened(Vector3<F> corner, Vector3<F> shear) {
  return {fma(shear.x, corner.z, corner.x), fma(shear.y, corner.z, corner.y)};
}

/// Its sign tells on which side of the edge from `p` to `q` the ray passes.
template <class F>
[[nodiscard]] SALVO_HD inline F edge_function(Vector2<F> p, Vector2<F> q) {
  return difference_of_products(p.x, q.y, p.y, q.x);
}

/// Where a ray's line intersects a triangle. `distance` means nothing unless `met`.
template <class F, class Mask>
struct TriangleIntersection {
  F distance;
  Mask met;
  F flat_area;  ///< Twice the triangle's signed area as seen along the ray, across its main axis.
};

/// The corners are given from the ray's origin, with its main axis last. Both faces count, and so
/// do the edges; a triangle seen edge-on is missed.
template <class F>
[[nodiscard]] SALVO_HD inline auto intersect_triangle(const TriangleOf<F>& corners,
                                                      Vector3<F> shear) {
  const auto& [a, b, c] = corners;
  const Vector2<F> flat_a = flattened(a, shear);
  const Vector2<F> flat_b = flattened(b, shear);
  const Vector2<F> flat_c = flattened(c, shear);

  const F weight_a = edge_function(flat_c, flat_b);
  const F weight_b = edge_function(flat_a, flat_c);
  const F weight_c = edge_function(flat_b, flat_a);
  const F zero(0.0F);
  const auto none_negative = min(min(weight_a, weight_b), weight_c) >= zero;
  const auto none_positive = max(max(weight_a, weight_b), weight_c) <= zero;
  const auto met = none_negative != none_positive;

  // Measuring from a corner makes the depth of a face that is square to the main axis exact.
  const F total = weight_a + weight_b + weight_c;
  const F depth = a.z + fma(weight_b, b.z - a.z, weight_c * (c.z - a.z)) / total;
  return TriangleIntersection<F, decltype(zero > zero)>{without_negative_zero(depth * shear.z), met,
                                                        total};
}

/// A ray, made ready to be tested against triangles. `F` may be lanes of rays.
template <class F>
struct ShearedRayOf {
  Vector3<F> origin;
  Vector3<F> shear;
  decltype(main_axis(Vector3<F>{})) axis;
};

using ShearedRay = ShearedRayOf<float>;

template <class F>
[[nodiscard]] SALVO_HD inline ShearedRayOf<F> sheared(Vector3<F> origin, Vector3<F> direction) {
  const auto axis = main_axis(direction);
  return {origin, shear_of(main_axis_last(axis, direction)), axis};
}

template <class F>
[[nodiscard]] SALVO_HD inline auto intersect_triangle(const ShearedRayOf<F>& ray,
                                                      const TriangleOf<F>& triangle) {
  return intersect_triangle(TriangleOf<F>{main_axis_last(ray.axis, triangle.a - ray.origin),
                                          main_axis_last(ray.axis, triangle.b - ray.origin),
                                          main_axis_last(ray.axis, triangle.c - ray.origin)},
                            ray.shear);
}

/// Follows the winding, and has no particular length.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> winding_normal(const TriangleOf<F>& triangle) {
  return cross(triangle.b - triangle.a, triangle.c - triangle.a);
}

/// The unit normal along `normal` that faces a ray.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> facing(Vector3<F> normal, Vector3<F> direction) {
  const Vector3<F> either_way = unit_or(normal, -direction);
  return without_negative_zero(
      choose(dot(either_way, direction) > F(0.0F), -either_way, either_way));
}

}  // namespace salvo
