// One test of a leaf's triangles for a whole beam. A beam that runs along a floor or past a door
// frame crosses many leaves' AABBs and none of their triangles.
#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"

namespace salvo::SALVO_SIMD {

/// The segments from an origin to every point of a box.
struct Frustum {
  Vec3 origin;
  Vec3 center;  ///< Relative to the origin.
  Vec3 half;
  float reach;  ///< No coordinate of the box is larger.

  [[nodiscard]] static SALVO_INLINE Frustum of(Vec3 origin, const Aabb& ends) {
    return {origin, salvo::center(ends), half_extents(ends), max_abs(reach_from(ends, {}))};
  }

  /// False only if `intersect_triangle` reports no hit for any segment. Its planes are those of
  /// each triangle's shadow, moved outward by twice the margins that shadow.h derives.
  [[nodiscard]] SALVO_INLINE bool may_hit(const WideLeaf& leaf) const {
    const auto corner = [&](uint32_t n) SALVO_INLINE_LAMBDA {
      return Vec3s{load(leaf.corners[0][n]), load(leaf.corners[1][n]), load(leaf.corners[2][n])};
    };
    const Vec3s a = corner(0) - widen(origin);
    const Vec3s ab = corner(1) - corner(0);
    const Vec3s ac = corner(2) - corner(0);
    const Floats longest = max(max_abs(ab), max_abs(ac));
    const Floats size = max_abs(a) + longest;
    const Floats edge = fma(size, Floats(0x1p-16F), longest);
    const Floats margin = edge * (size + Floats(reach)) * Floats(0x1p-14F);
    const Floats depth_margin = fma(margin, edge, Floats(kUnderflowMargin));
    const Floats side_margin = fma(margin, size, Floats(kUnderflowMargin));

    const Vec3s normal = fused_cross(ab, ac);
    const Floats depth = fused_dot(normal, a);
    const auto farthest_along = [&, sign = depth & Floats(-0.0F)](Vec3s n) SALVO_INLINE_LAMBDA {
      return (fused_dot(n, widen(center)) ^ sign) +
             fused_dot({abs(n.x), abs(n.y), abs(n.z)}, widen(half));
    };
    const Vec3s first = fused_cross(a, ab);
    const Vec3s last = fused_cross(ac, a);
    const Floats inside = min(min(farthest_along(first), farthest_along(last)),
                              farthest_along(normal - first - last));
    const Mask is_behind = farthest_along(normal) + depth_margin >= abs(depth);
    return is_any(either(abs(depth) <= depth_margin, both(is_behind, inside >= -side_margin)));
  }

 private:
  static constexpr float kUnderflowMargin = 1e-9F;

  static SALVO_INLINE Floats fused_dot(Vec3s a, Vec3s b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
  }

  static SALVO_INLINE Vec3s fused_cross(Vec3s a, Vec3s b) {
    return {fma(a.y, b.z, -(a.z * b.y)), fma(a.z, b.x, -(a.x * b.z)), fma(a.x, b.y, -(a.y * b.x))};
  }
};

}  // namespace salvo::SALVO_SIMD
