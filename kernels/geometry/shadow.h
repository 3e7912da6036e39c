// The shadow volume that a triangle or a parallelogram casts from a point. A ray that ends in it is
// occluded, and need not be traced.
//
// The test is conservative: it says yes only where `intersect_triangle` would report a hit between
// the ray's start and end. Let u = 2^-24, and measured by the largest coordinate, let R be the size
// of the corners relative to the origin, E that of the edges, and L that of the point.
//
// - Sides. The triangle test takes the exact signs of its edge functions, for corners that rounding
//   has moved by at most 3uR and a direction that it has turned by at most 6u. For a point behind
//   the triangle, those and the rounding here change a triple product [a, b - a, point] by less
//   than 200u R E L, provided that E counts as 256uR at least. The margin is 512u R E L.
// - Depth. The reported hit lies within 64uR of the triangle. So it is between the ray's ends if
//   both are farther than that from the plane, on opposite sides. In units of the unscaled normal,
//   and with the rounding here, that is less than 300u E E (R + L). The margin is 512u E E (R + L).
//
// An entity's corners are also rounded on their way into the world, as is a ray on its way into the
// entity's frame. R is then raised by four times `world_size`, which covers errors of 128u times
// it.
#pragma once

#include "kernels/geometry/aabb.h"
#include "kernels/geometry/triangle.h"

namespace salvo {

template <class F, uint32_t kSides>
class ShadowOf {
 public:
  ShadowOf() = default;

  /// For rays that leave `origin` and count hits from `start` on. No coordinate that is tested may
  /// be farther than `reach` from the origin's.
  SALVO_HD ShadowOf(const Vector3<F> (&world_corners)[kSides], Vector3<F> origin, float start,
                    float reach, float world_size = 0) {
    Vector3<F> corners[kSides];
    F size(0.0F);
    F edge(0.0F);
    SALVO_UNROLL
    for (uint32_t n = 0; n < kSides; ++n) {
      corners[n] = world_corners[n] - origin;
      size = fast_max(size, max_abs(corners[n]));
      edge = fast_max(edge, max_abs(corners[n] - corners[0]));
    }
    size = size + F(4 * world_size);

    const Vector3<F> normal = winding_normal(TriangleOf<F>{corners[0], corners[1], corners[2]});
    const F sign = choose(dot(normal, corners[0]) < F(0.0F), F(-1.0F), F(1.0F));
    SALVO_UNROLL
    for (uint32_t n = 0; n < kSides; ++n)
      normals_[n] = cross(corners[n], corners[(n + 1) % kSides] - corners[n]) * sign;
    normals_[kSides] = normal * sign;

    const F depth = dot(normals_[kSides], corners[0]);
    const F depth_margin = F(0x1p-15F) * edge * edge * (size + F(reach)) + F(kUnderflowMargin);
    const auto starts_in_front = depth > depth_margin + F(1.001F * start) * length(normal);
    side_margin_ = F(0x1p-15F * reach) * size * (edge + F(0x1p-16F) * size) + F(kUnderflowMargin);
    least_depth_ = choose(starts_in_front, depth + depth_margin, F(kInfinity));
  }

  SALVO_HD ShadowOf(const TriangleOf<F>& triangle, Vector3<F> origin, float start, float reach,
                    float world_size = 0)
    requires(kSides == 3)
      : ShadowOf(Corners{{triangle.a, triangle.b, triangle.c}}.all, origin, start, reach,
                 world_size) {}

  /// Whether the segment to a point, given relative to the origin, surely hits the polygon.
  [[nodiscard]] SALVO_HD auto covers(Vector3<F> point) const {
    return holds([&](Vector3<F> normal) { return along(normal, point); });
  }

  /// The same for every segment that ends in a ball.
  [[nodiscard]] SALVO_HD auto covers(Vector3<F> center, F radius) const {
    return holds(
        [&](Vector3<F> normal) { return along(normal, center) - radius * length(normal); });
  }

  /// The same for a box. With negative half extents: false only if it covers none of the box.
  [[nodiscard]] SALVO_HD auto covers_box(Vector3<F> center, Vector3<F> half) const {
    return holds([&](Vector3<F> normal) {
      return along(normal, center) - along({abs(normal.x), abs(normal.y), abs(normal.z)}, half);
    });
  }

  /// With each number replaced by `change(number)`, which may pick one of its lanes.
  template <class Change>
  [[nodiscard]] SALVO_HD ShadowOf with_each(Change change) const {
    ShadowOf result;
    SALVO_UNROLL
    for (uint32_t n = 0; n <= kSides; ++n)
      result.normals_[n] = {change(normals_[n].x), change(normals_[n].y), change(normals_[n].z)};
    result.side_margin_ = change(side_margin_);
    result.least_depth_ = change(least_depth_);
    return result;
  }

 private:
  template <uint32_t>
  friend class ShadowOfBalls;

  struct Corners {
    Vector3<F> all[kSides];
  };

  /// Keeps every product that matters, and the square of a normal, clear of underflow.
  static constexpr float kUnderflowMargin = 1e-9F;

  [[nodiscard]] SALVO_HD static F along(Vector3<F> normal, Vector3<F> point) {
    return fma(normal.x, point.x, fma(normal.y, point.y, normal.z * point.z));
  }

  template <class Least>
  [[nodiscard]] SALVO_HD auto holds(Least least_along) const {
    F inside = least_along(normals_[0]);
    SALVO_UNROLL
    for (uint32_t n = 1; n < kSides; ++n) inside = fast_min(inside, least_along(normals_[n]));
    return fast_min(inside - side_margin_, least_along(normals_[kSides]) - least_depth_) > F(0.0F);
  }

  /// Inward, of the planes through the origin and each edge, and last of the polygon's own.
  Vector3<F> normals_[kSides + 1];
  F side_margin_;
  F least_depth_;
};

using Shadow = ShadowOf<float, 3>;

/// A shadow with planes of unit normals, for testing many balls.
template <uint32_t kSides>
class ShadowOfBalls {
 public:
  ShadowOfBalls() = default;

  /// One with fewer sides has some twice.
  template <uint32_t kOwnSides>
  SALVO_HD explicit ShadowOfBalls(const ShadowOf<float, kOwnSides>& shadow) {
    SALVO_UNROLL
    for (uint32_t n = 0; n <= kSides; ++n) {
      const Vec3 normal = shadow.normals_[n < kSides ? n % kOwnSides : kOwnSides];
      // A normal too short to square cannot reach the margin, which keeps it out of the answer.
      const float scale = 1 / fast_max(length(normal), 1e-18F);
      normals_[n] = normal * scale;
      offsets_[n] = (n < kSides ? shadow.side_margin_ : shadow.least_depth_) * scale;
    }
  }

  /// How far inside a point lies. The shadow covers every ball about it with a smaller radius, and
  /// misses every ball whose radius is less than the negative of it.
  [[nodiscard]] SALVO_HD float depth_of(Vec3 point) const {
    float depth = kInfinity;
    SALVO_UNROLL
    for (uint32_t n = 0; n <= kSides; ++n)
      depth = fast_min(depth, Shadow::along(normals_[n], point) - offsets_[n]);
    return depth;
  }

 private:
  Vec3 normals_[kSides + 1];
  float offsets_[kSides + 1];
};

}  // namespace salvo
