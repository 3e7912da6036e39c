// AABBs in the compiler's four-float vectors, since a BVH build spends its time on them.
#pragma once

#include "kernels/geometry/aabb.h"

namespace salvo {

/// x, y, z and an unused lane.
using Quad = float __attribute__((vector_size(16)));
using QuadIndex = int32_t __attribute__((vector_size(16)));

[[nodiscard]] inline Quad quad_of(Vec3 v) { return Quad{v.x, v.y, v.z, 0}; }
[[nodiscard]] inline Quad quad_of(float value) { return Quad{value, value, value, value}; }
[[nodiscard]] inline Quad min(Quad a, Quad b) { return a < b ? a : b; }
[[nodiscard]] inline Quad max(Quad a, Quad b) { return a > b ? a : b; }

struct Extent {
  Quad low = quad_of(kInfinity);
  Quad high = quad_of(-kInfinity);

  void include(Quad point) { include({point, point}); }
  void include(const Extent& other) {
    low = min(low, other.low);
    high = max(high, other.high);
  }

  [[nodiscard]] Extent within(const Extent& other) const {
    return {max(low, other.low), min(high, other.high)};
  }

  [[nodiscard]] Quad middle() const { return (low + high) * 0.5F; }

  /// Zero if it is empty on every axis.
  [[nodiscard]] float half_area() const {
    const Quad size = max(high - low, Quad{});
    const Quad faces = size * __builtin_shufflevector(size, size, 1, 2, 0, 3);
    return faces[0] + faces[1] + faces[2];
  }

  [[nodiscard]] Aabb box() const { return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}; }
};

}  // namespace salvo
