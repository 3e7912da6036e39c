// The point of a triangle, a mesh or a shape that is nearest to a given one.
#pragma once

#include "kernels/geometry/mesh.h"
#include "kernels/geometry/shape.h"

namespace salvo {

/// A normal whose square is below this has no direction: its triangle is a line or a point.
inline constexpr float kLeastSquaredNormal = 1e-30F;

/// As `winding_normal`, without the cancellation that would tilt a sliver's plane along its length.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> precise_normal(const TriangleOf<F>& triangle) {
  const Vector3<F> u = triangle.b - triangle.a;
  const Vector3<F> v = triangle.c - triangle.a;
  return {difference_of_products(u.y, v.z, u.z, v.y), difference_of_products(u.z, v.x, u.x, v.z),
          difference_of_products(u.x, v.y, u.y, v.x)};
}

template <class F, class Mask>
struct PointOnTriangle {
  Vector3<F> point;
  Mask is_on_face;  ///< Or else it is on an edge or a corner.
};

/// The triangle's point that is nearest to zero.
template <class F>
[[nodiscard]] SALVO_HD inline auto nearest_to_zero(const TriangleOf<F>& triangle) {
  const F zero(0.0F);
  const Vector3<F> normal = precise_normal(triangle);
  const F normal_squared = dot(normal, normal);
  auto is_on_face = normal_squared > F(kLeastSquaredNormal);
  Vector3<F> nearest = triangle.a;
  const auto try_edge = [&](Vector3<F> from, Vector3<F> to) {
    const Vector3<F> edge = to - from;
    const F squared = max(dot(edge, edge), F(1e-36F));
    const F along = min(max(-dot(from, edge) / squared, zero), F(1.0F));
    // On a long edge the first try is off by more than a small sphere's normal can bear.
    const Vector3<F> rough = from + edge * along;
    const Vector3<F> point =
        rough + edge * min(max(-dot(rough, edge) / squared, -along), F(1.0F) - along);
    nearest = choose(dot(point, point) < dot(nearest, nearest), point, nearest);
    is_on_face = both(is_on_face, dot(cross(from, edge), normal) >= zero);
  };
  const auto& [a, b, c] = triangle;
  try_edge(a, b);
  try_edge(b, c);
  try_edge(c, a);
  const Vector3<F> in_plane =
      normal * (dot(normal, a) / max(normal_squared, F(kLeastSquaredNormal)));
  return PointOnTriangle<F, decltype(is_on_face)>{choose(is_on_face, in_plane, nearest),
                                                  is_on_face};
}

template <class F>
[[nodiscard]] SALVO_HD inline TriangleOf<F> relative_to(Vector3<F> point,
                                                        const TriangleOf<F>& triangle) {
  return {triangle.a - point, triangle.b - point, triangle.c - point};
}

/// From `point` to the triangle. It ends in the triangle's AABB however thin that is.
[[nodiscard]] SALVO_HD inline Vec3 way_to(const Triangle& triangle, Vec3 point) {
  const Triangle own = relative_to(point, triangle);
  return clamp(nearest_to_zero(own).point, min(min(own.a, own.b), own.c),
               max(max(own.a, own.b), own.c));
}

/// For the least (distance, index) from `ray.origin`, up to `radius`. The rest of the ray is
/// unused.
struct ProximityQuery : MeshQuery {
  float radius;
};

[[nodiscard]] SALVO_HD inline ProximityQuery nearest_within(Vec3 point, float radius) {
  return {closest_along({point, 0, splat(1), 0}), radius};
}

struct NearestTriangle {
  static constexpr bool kIsThick = true;

  Vec3 point;
  TriangleHit best;

  [[nodiscard]] SALVO_HD Vec3 origin() const { return point; }
  [[nodiscard]] SALVO_HD static RayInterval interval() { return {0, 0}; }
  [[nodiscard]] SALVO_HD float padding() const {
    return best.distance + 0x1p-18F * (best.distance + max_abs(point)) + 1e-18F;
  }
  [[nodiscard]] SALVO_HD static bool is_satisfied() { return false; }

  SALVO_HD void enter(const Triangle& triangle, uint32_t index) {
    const float distance = length(way_to(triangle, point));
    if (distance < best.distance || (distance == best.distance && index < best.triangle))
      best = {distance, index};
  }
};

[[nodiscard]] SALVO_HD inline NearestTriangle collector_of(const ProximityQuery& query) {
  return {query.ray.origin, {query.radius, kNone}};
}

/// Where a point is, seen from the nearest point of a surface.
template <class F>
struct StandoffOf {
  Vector3<F> normal;  ///< Of unit length, and outward.
  F gap;              ///< Along it. Negative inside a shape.
};

using Standoff = StandoffOf<float>;

/// `fallback` is the normal where every way out of a round shape is as near.
[[nodiscard]] SALVO_HD inline Standoff standoff_from(const Shape& shape, Vec3 point,
                                                     Vec3 fallback) {
  if (shape.kind != ShapeKind::kBox) {
    const Vec3 half = half_axis(shape);
    Vec3 out = point - shape.pose.position;
    if (dot(half, half) > 0) out = out - half * clamp(dot(out, half) / dot(half, half), -1, 1);
    return {unit_or(out, fallback), length(out) - shape.radius};
  }
  const Vec3 inner = to_local(shape.pose, point);
  const Vec3 out = inner - clamp(inner, -shape.half, shape.half);
  if (!is_zero(out)) return {rotate(shape.pose.rotation, unit(out)), length(out)};
  const Vec3 gaps = abs(inner) - shape.half;
  uint32_t axis = gaps.x > gaps.y ? 0 : 1;
  if (gaps.z > gaps[axis]) axis = 2;
  return {rotate(shape.pose.rotation, along_axis(axis, inner[axis] < 0 ? -1 : 1)), gaps[axis]};
}

/// For the point at `distance` along a ray. One that is on the triangle is on the ray's side.
template <class F>
[[nodiscard]] SALVO_HD inline StandoffOf<F> standoff_from(const TriangleOf<F>& triangle,
                                                          Vector3<F> origin, Vector3<F> direction,
                                                          F distance) {
  // In two steps, so that the point is not rounded to the world's coordinates.
  const TriangleOf<F> corners = relative_to(direction * distance, relative_to(origin, triangle));
  const auto [point, is_on_face] = nearest_to_zero(corners);
  const Vector3<F> toward = unit_or(point, direction);
  // A face's own normal is more exact than the way to it.
  return {choose(is_on_face, facing(precise_normal(corners), toward), -toward), length(point)};
}

}  // namespace salvo
