#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/math/vec3.h"

namespace salvo {

/// Cuts the polygons of one file into triangles, by ear clipping.
class PolygonCutter {
 public:
  /// Appends n - 2 triangles for n corners, wound like the polygon. A convex one becomes a fan
  /// around its first corner. False once the file's concave polygons have taken too long: the
  /// method is cubic at worst.
  [[nodiscard]] bool cut(std::span<const uint32_t> polygon, std::span<const Vec3> positions,
                         std::vector<uint32_t>& indices);

 private:
  /// In the polygon's plane, where it runs counterclockwise.
  struct Corner {
    double u, v;
    uint32_t previous, next;
  };

  [[nodiscard]] static double turn(const Corner& a, const Corner& b, const Corner& c);
  void project(std::span<const uint32_t> polygon, std::span<const Vec3> positions);
  [[nodiscard]] bool is_strictly_convex() const;
  [[nodiscard]] bool is_ear(const Corner& tip);

  std::vector<Corner> corners_;
  int64_t steps_left_ = 500'000'000;
};

}  // namespace salvo
