#pragma once

#include "kernels/geometry/triangle.h"

namespace salvo {

/// A triangle that a ray hits, as seen along that ray. Its answers have the triangle test's own
/// exact signs.
class FlatTriangle {
 public:
  using Point = Vector2<float>;

  SALVO_HD FlatTriangle(const ShearedRay& ray, const Triangle& triangle) {
    const auto flat = [&](Vec3 corner) {
      return flattened(main_axis_last(ray.axis, corner - ray.origin), ray.shear);
    };
    a_ = flat(triangle.a);
    b_ = flat(triangle.b);
    c_ = flat(triangle.c);
    weights_ = {edge_function(a_, b_), edge_function(b_, c_), edge_function(c_, a_)};
    winding_ = weights_.x + weights_.y + weights_.z > 0 ? 1 : -1;
    is_front_ = (winding_ > 0) != (ray.shear.z > 0);
  }

  /// Whether its corners run counter-clockwise for the ray.
  [[nodiscard]] SALVO_HD bool is_front() const { return is_front_; }

  [[nodiscard]] SALVO_HD bool is_hit_on_edge() const {
    return weights_.x == 0 || weights_.y == 0 || weights_.z == 0;
  }

  /// A direction from the ray into the triangle.
  [[nodiscard]] SALVO_HD Point inward() const { return {a_.x + b_.x + c_.x, a_.y + b_.y + c_.y}; }

  /// Whether the ray would still hit it if it were moved a hair along `nudge`. Where a ray passes
  /// through an edge or a corner of a surface, that holds for exactly one of the triangles there
  /// (Edelsbrunner and Mücke's simulation of simplicity).
  [[nodiscard]] SALVO_HD bool is_hit_when_nudged(Point nudge) const {
    const auto is_inside = [&](float weight, Point p, Point q) {
      if (weight != 0) return true;
      const Point edge{p.x - q.x, p.y - q.y};
      float side = edge_function(nudge, edge);
      if (side == 0) side = edge.y != 0 ? edge.y : -edge.x;
      return side * winding_ > 0;
    };
    return is_inside(weights_.x, a_, b_) && is_inside(weights_.y, b_, c_) &&
           is_inside(weights_.z, c_, a_);
  }

 private:
  Point a_, b_, c_;
  Vec3 weights_;
  float winding_;
  bool is_front_;
};

}  // namespace salvo
