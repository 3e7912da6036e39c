// A sphere swept along a ray, against triangles and shapes. As for thin rays, the triangle test
// alone defines a hit: the least (distance, index) among all triangles.
#pragma once

#include "kernels/geometry/proximity.h"

namespace salvo {

/// A sphere that starts in a surface hits it if it approaches it at more than this sine of an
/// angle. So rounding cannot stop one that moves along the surface.
inline constexpr float kLeastApproachSine = 0x1p-18F;

/// Axes in which a sphere starts at zero and moves along z. `F` may be lanes.
template <class F>
struct SweepFrameOf {
  Vector3<F> origin;
  Vector3<F> x, y, z;
  F start;  ///< Along z from `origin`.

  /// After Duff et al., "Building an orthonormal basis, revisited" (2017).
  [[nodiscard]] SALVO_HD static SweepFrameOf of(Vector3<F> origin, Vector3<F> direction, F start) {
    const auto [dx, dy, dz] = direction;
    const F one(1.0F);
    const F sign = choose(dz < F(0.0F), -one, one);
    const F a = -one / (sign + dz);
    const F b = dx * dy * a;
    return {origin,
            {one + sign * dx * dx * a, sign * b, -sign * dx},
            {b, sign + dy * dy * a, -dy},
            direction,
            start};
  }

  [[nodiscard]] SALVO_HD Vector3<F> operator()(Vector3<F> point) const {
    const Vector3<F> p = point - origin;
    const auto along = [&](Vector3<F> axis) {
      return fma(p.x, axis.x, fma(p.y, axis.y, p.z * axis.z));
    };
    return {along(x), along(y), along(z) - start};
  }

  [[nodiscard]] SALVO_HD TriangleOf<F> operator()(const TriangleOf<F>& triangle) const {
    return {(*this)(triangle.a), (*this)(triangle.b), (*this)(triangle.c)};
  }
};

using SweepFrame = SweepFrameOf<float>;

// These three give where the sphere first touches a feature on the whole z axis, or infinity.

template <class F>
[[nodiscard]] SALVO_HD inline F sweep_corner(Vector3<F> corner, F radius) {
  const F room = radius * radius - fma(corner.x, corner.x, corner.y * corner.y);
  return choose(room >= F(0.0F), corner.z - square_root(max(room, F(0.0F))), F(kInfinity));
}

/// An edge along z gives NaN on the way and is missed, which leaves it to its corners.
template <class F>
[[nodiscard]] SALVO_HD inline F sweep_edge(Vector3<F> from, Vector3<F> to, F radius) {
  const F zero(0.0F);
  const Vector3<F> edge = to - from;
  const F flat_squared = fma(edge.x, edge.x, edge.y * edge.y);
  const F per_flat = F(1.0F) / flat_squared;
  const F aside = difference_of_products(from.x, edge.y, from.y, edge.x);
  // In the plane of the edge and the z axis, the sphere is a circle whose squared radius is `room`.
  const F room = radius * radius - aside * per_flat * aside;
  const F lean = square_root(max(room, zero) * per_flat / fma(edge.z, edge.z, flat_squared));
  const F along = -fma(fma(from.x, edge.x, from.y * edge.y), per_flat, lean * edge.z);
  const auto touches =
      both(both(room >= zero, lean < F(kInfinity)), both(along >= zero, along <= F(1.0F)));
  return choose(touches, fma(along, edge.z, from.z) - lean * flat_squared, F(kInfinity));
}

/// The sphere's point that leads toward the face moves as a thin ray.
template <class F>
[[nodiscard]] SALVO_HD inline F sweep_face(const TriangleOf<F>& triangle, F radius) {
  const F zero(0.0F);
  const Vector3<F> normal = precise_normal(triangle);
  const F squared = dot(normal, normal);
  const Vector3<F> lead = normal * (choose(normal.z < zero, -radius, radius) /
                                    square_root(max(squared, F(kLeastSquaredNormal))));
  const auto thin =
      intersect_triangle(TriangleOf<F>{triangle.a - lead, triangle.b - lead, triangle.c - lead},
                         Vector3<F>{zero, zero, F(1.0F)});
  return choose(both(thin.met, squared > F(kLeastSquaredNormal)), thin.distance, F(kInfinity));
}

/// No touch of a triangle in a SweepFrame counts as nearer than this.
template <class F>
[[nodiscard]] SALVO_HD inline F least_touch(const TriangleOf<F>& triangle, F radius) {
  return min(min(triangle.a.z, triangle.b.z), triangle.c.z) - radius;
}

/// Whether the triangle's AABB in that frame is in reach within `most`.
template <class F>
[[nodiscard]] SALVO_HD inline auto may_touch(const TriangleOf<F>& triangle, F radius, F most) {
  const auto& [a, b, c] = triangle;
  const auto is_near = [&](F p, F q, F r) {
    return both(min(min(p, q), r) <= radius, max(max(p, q), r) >= -radius);
  };
  return both(both(is_near(a.x, b.x, c.x), is_near(a.y, b.y, c.y)),
              both(max(max(a.z, b.z), c.z) >= F(0.0F), least_touch(triangle, radius) <= most));
}

/// How far the sphere goes until it touches a triangle, which is given in a SweepFrame. It is
/// infinity for a miss, and may be for a hit past `most`.
template <class F>
[[nodiscard]] SALVO_HD inline F sweep_triangle(const TriangleOf<F>& triangle, F radius, F most) {
  const auto& [a, b, c] = triangle;
  const F zero(0.0F);
  const F none(kInfinity);
  const auto is_near = may_touch(triangle, radius, most);
  if (!is_any(is_near)) return none;

  F distance = min(sweep_face(triangle, radius), none);
  distance = min(min(sweep_edge(a, b, radius), sweep_edge(b, c, radius)),
                 min(sweep_edge(c, a, radius), distance));
  distance = min(min(sweep_corner(a, radius), sweep_corner(b, radius)),
                 min(sweep_corner(c, radius), distance));
  distance = choose(is_near, max(distance, least_touch(triangle, radius)), none);
  if (!is_any(distance < zero)) return distance;

  // The touch lies behind. It counts if the sphere is in the triangle now, and still comes nearer.
  // A sliver's normal is too rough for the second to imply the first.
  const Vector3<F> nearest = nearest_to_zero(triangle).point;
  const F gap = length(nearest);
  const F rounding =
      F(0x1p-21F) * (radius + square_root(max(max(dot(a, a), dot(b, b)), dot(c, c))));
  const auto approaches = both(gap <= radius + rounding, nearest.z > F(kLeastApproachSine) * gap);
  return choose(distance < zero, choose(approaches, zero, none), distance);
}

struct SweepQuery : MeshQuery {
  float radius;   ///< 0 for a thin ray.
  float from;     ///< Where the sphere starts. `ray.start` is later for a search that resumes.
  float padding;  ///< The radius, and all rounding in the test.
};

/// For a sweep with `radius` above 0, through a mesh with no coordinate larger than `reach`.
template <class F>
[[nodiscard]] SALVO_HD inline F sweep_padding(Vector3<F> origin, F start, F radius, float reach) {
  return radius + F(0x1p-18F) * (radius + max_abs(origin) + start + F(reach)) + F(1e-18F);
}

/// `query` must not yet have been made to resume.
[[nodiscard]] SALVO_HD inline SweepQuery swept(const MeshQuery& query, float radius,
                                               const MeshView* mesh) {
  const Ray& ray = query.ray;
  return {query, radius, ray.start,
          radius > 0 && mesh != nullptr ? sweep_padding(ray.origin, ray.start, radius, mesh->reach)
                                        : 0};
}

/// The `most` of sweep_triangle that keeps every hit up to `end`.
[[nodiscard]] SALVO_HD inline float sweep_length(float from, float end) {
  return end - from + 0x1p-22F * end;
}

struct FirstTouch : ClosestTriangle {
  static constexpr bool kIsThick = true;

  SweepFrame frame;
  float radius;
  float padded_radius;

  [[nodiscard]] SALVO_HD float padding() const { return padded_radius; }

  SALVO_HD void enter(const Triangle& triangle, uint32_t index) {
    if (radius == 0) return ClosestTriangle::enter(triangle, index);
    const float distance =
        sweep_triangle(frame(triangle), radius, sweep_length(frame.start, best.distance));
    offer(without_negative_zero(frame.start + distance), index);
  }
};

[[nodiscard]] SALVO_HD inline FirstTouch collector_of(const SweepQuery& query) {
  return {collector_of(static_cast<const MeshQuery&>(query)),
          SweepFrame::of(query.ray.origin, query.ray.direction, query.from), query.radius,
          query.padding};
}

/// A box grown by a radius is its three slabs, each grown along one axis, and twelve capsules.
[[nodiscard]] SALVO_HD inline RayInterval intersect_rounded_box(const Ray& ray, Vec3 half,
                                                                float radius) {
  RayInterval all = empty_interval();
  const RayInterval around = intersect_box(ray.origin, ray.direction, half + splat(radius));
  if (around.entry > around.exit) return all;
  const auto include = [&](RayInterval part) {
    if (part.entry <= part.exit) all = {min(all.entry, part.entry), max(all.exit, part.exit)};
  };
  for (uint32_t axis = 0; axis < 3; ++axis)
    include(intersect_box(ray.origin, ray.direction, half + along_axis(axis, radius)));
  if (all.entry <= around.entry && all.exit >= around.exit) return all;
  for (uint32_t n = 0; n < kBoxEdges; ++n) {
    const BoxEdge edge = box_edge(half, n);
    include(intersect_capsule(edge.middle - ray.origin, ray.direction, edge.half, radius));
  }
  return all;
}

/// Where a sphere on the whole line of a ray touches a sphere, capsule or box.
[[nodiscard]] SALVO_HD inline RayInterval sweep_shape(Shape shape, const Ray& ray, float radius) {
  if (shape.kind == ShapeKind::kBox && radius > 0)
    return intersect_rounded_box(to_local(shape.pose, ray), shape.half, radius);
  shape.radius += radius;
  return intersect_shape(shape, ray);
}

}  // namespace salvo
