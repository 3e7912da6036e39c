#pragma once

#include <array>

#include "host/formats/gltf/value.h"
#include "host/formats/point.h"

namespace salvo::gltf {

/// Scales, then rotates, then translates.
struct Pose {
  std::array<double, 4> rotation = {0, 0, 0, 1};  ///< A quaternion: x, y, z, w.
  Point translation = {0, 0, 0};
  Point scale = {1, 1, 1};
};

/// An affine map. It is in double, so that a vertex is rounded once however deep its node is.
struct Transform {
  std::array<Point, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Point origin = {0, 0, 0};

  [[nodiscard]] static Transform from_pose(const Pose& pose);
  /// Column by column. `source` is blamed if it is not affine.
  [[nodiscard]] static Transform from_matrix(const std::array<double, 16>& m, const Value& source);
  [[nodiscard]] static Transform from_node(const Value& node);

  [[nodiscard]] Point apply(const Point& point) const;
  /// `inner` first, then this.
  [[nodiscard]] Transform operator*(const Transform& inner) const;
  [[nodiscard]] bool mirrors() const;
};

}  // namespace salvo::gltf
