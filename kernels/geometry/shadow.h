// The shadow volume that a triangle casts from a point. A ray that ends in it is occluded, and need
// not be traced.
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
#pragma once

#include "kernels/geometry/triangle.h"

namespace salvo {

class Shadow {
 public:
  /// For rays that leave `origin` and count hits from `start` on. No coordinate that is tested may
  /// be farther than `reach` from the origin's.
  SALVO_HD Shadow(const Triangle& triangle, Vec3 origin, float start, float reach) {
    const Vec3 a = triangle.a - origin;
    const Vec3 b = triangle.b - origin;
    const Vec3 c = triangle.c - origin;
    const Vec3 normal = winding_normal(Triangle{a, b, c});
    const float sign = copysignf(1, dot(normal, a));
    inward_[0] = cross(a, b - a) * sign;
    inward_[1] = cross(b, c - b) * sign;
    inward_[2] = cross(c, a - c) * sign;
    away_ = normal * sign;

    const float size = fast_max(fast_max(max_abs(a), max_abs(b)), max_abs(c));
    const float edge = fast_max(max_abs(b - a), max_abs(c - a));
    const float depth = dot(away_, a);
    const float depth_margin = 0x1p-15F * edge * edge * (size + reach) + kUnderflowMargin;
    const bool starts_in_front = depth > depth_margin + 1.001F * start * length(away_);
    side_margin_ = 0x1p-15F * size * (edge + 0x1p-16F * size) * reach + kUnderflowMargin;
    least_depth_ = starts_in_front ? depth + depth_margin : kInfinity;
  }

  /// Whether the segment to a point, given relative to the origin, surely hits the triangle.
  [[nodiscard]] SALVO_HD bool covers(Vec3 point) const {
    const float inside = fast_min(fast_min(along(inward_[0], point), along(inward_[1], point)),
                                  along(inward_[2], point));
    return fast_min(inside - side_margin_, along(away_, point) - least_depth_) > 0;
  }

  /// The same for every segment that ends in a ball.
  [[nodiscard]] SALVO_HD bool covers(Vec3 center, float radius) const {
    const auto least = [&](Vec3 normal) { return along(normal, center) - radius * length(normal); };
    const float inside =
        fast_min(fast_min(least(inward_[0]), least(inward_[1])), least(inward_[2]));
    return fast_min(inside - side_margin_, least(away_) - least_depth_) > 0;
  }

 private:
  friend class ShadowOfBalls;

  /// Keeps every product that matters, and the square of a normal, clear of underflow.
  static constexpr float kUnderflowMargin = 1e-9F;

  [[nodiscard]] SALVO_HD static float along(Vec3 normal, Vec3 point) {
    return fma(normal.x, point.x, fma(normal.y, point.y, normal.z * point.z));
  }

  Vec3 inward_[3];  ///< Normals of the planes through the origin and each edge.
  Vec3 away_;       ///< The triangle's normal, pointing away from the origin.
  float side_margin_;
  float least_depth_;
};

/// A shadow with planes of unit normals, for testing many balls.
class ShadowOfBalls {
 public:
  SALVO_HD explicit ShadowOfBalls(const Shadow& shadow) {
    SALVO_UNROLL
    for (uint32_t n = 0; n < 4; ++n) {
      const Vec3 normal = n < 3 ? shadow.inward_[n] : shadow.away_;
      // A normal too short to square cannot reach the margin, which keeps it out of the answer.
      const float scale = 1 / fast_max(length(normal), 1e-18F);
      normals_[n] = normal * scale;
      offsets_[n] = (n < 3 ? shadow.side_margin_ : shadow.least_depth_) * scale;
    }
  }

  /// How far inside a point lies. The shadow covers every ball about it with a smaller radius, and
  /// misses every ball whose radius is less than the negative of it.
  [[nodiscard]] SALVO_HD float depth_of(Vec3 point) const {
    const auto inside = [&](uint32_t n) { return Shadow::along(normals_[n], point) - offsets_[n]; };
    return fast_min(fast_min(inside(0), inside(1)), fast_min(inside(2), inside(3)));
  }

 private:
  Vec3 normals_[4];
  float offsets_[4];
};

}  // namespace salvo
