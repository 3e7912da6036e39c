// Measures overlap in a BVH. No BVH can separate a million coincident triangles, so a ray through
// them must test each one.
#pragma once

#include <algorithm>
#include <array>

#include "host/bvh/wide_builder.h"

namespace salvo {

/// How many nodes, leaves and parts below a node a line through its AABB visits on average, for
/// lines along each axis.
class Visits {
 public:
  explicit Visits(double own) : along_{own, own, own} {}

  void add_child(const Visits& child, const Aabb& child_aabb, const Aabb& own_box) {
    const Vec3 inner = child_aabb.high - child_aabb.low;
    const Vec3 outer = own_box.high - own_box.low;
    const auto fraction = [&](uint32_t axis) {
      return inner[axis % 3] < outer[axis % 3] ? inner[axis % 3] / outer[axis % 3] : 1.0F;
    };
    for (uint32_t axis = 0; axis < 3; ++axis)
      along_[axis] += child.along_[axis] * fraction(axis + 1) * fraction(axis + 2);
  }

  [[nodiscard]] double most() const { return std::ranges::max(along_); }

 private:
  std::array<double, 3> along_;
};

/// The greatest visit count of any node, which estimates the cost of a worst-case ray.
[[nodiscard]] double overlap_of(const WideBvh& bvh);

}  // namespace salvo
