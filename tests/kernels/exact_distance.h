// Distances and sweeps in double precision, by brute force.
#pragma once

#include <algorithm>

#include "kernels/geometry/triangle.h"
#include "tests/kernels/exact.h"

namespace salvo::exact {

[[nodiscard]] inline double distance_to_segment(Point p, Point a, Point b) {
  const Point edge = b - a;
  const double squared = edge.dot(edge);
  const double along = squared > 0 ? std::clamp((p - a).dot(edge) / squared, 0.0, 1.0) : 0;
  return (a + edge * along - p).length();
}

[[nodiscard]] inline double distance_to_triangle(Point p, const Triangle& triangle) {
  const Point a = widened(triangle.a);
  const Point b = widened(triangle.b);
  const Point c = widened(triangle.c);
  const Point normal = (b - a).cross(c - a);
  const auto is_within = [&](Point from, Point to) {
    return (to - from).cross(p - from).dot(normal) > 0;
  };
  if (is_within(a, b) && is_within(b, c) && is_within(c, a))
    return std::abs((p - a).dot(normal.unit()));
  return std::min(
      {distance_to_segment(p, a, b), distance_to_segment(p, b, c), distance_to_segment(p, c, a)});
}

/// The box is centred on zero. It is 0 inside.
[[nodiscard]] inline double distance_to_box(Point p, Point half) {
  return Point{std::max(std::abs(p.x) - half.x, 0.0), std::max(std::abs(p.y) - half.y, 0.0),
               std::max(std::abs(p.z) - half.z, 0.0)}
      .length();
}

/// The least value of a convex function from 0 to `end`, by ternary search.
template <class Function>
[[nodiscard]] double least_of(Function function, double end) {
  double start = 0;
  for (int round = 0; round < 60; ++round) {
    const double third = (end - start) / 3;
    if (function(start + third) < function(end - third)) {
      end -= third;
    } else {
      start += third;
    }
  }
  return function(start);
}

/// The share of all directions from `p` that a triangle covers, signed by its winding. Over a
/// closed mesh these add up to 0 outside. After Van Oosterom and Strackee (1983).
[[nodiscard]] inline double winding_around(Point p, const Triangle& triangle) {
  const Point a = (widened(triangle.a) - p).unit();
  const Point b = (widened(triangle.b) - p).unit();
  const Point c = (widened(triangle.c) - p).unit();
  return std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a)) / (2 * std::numbers::pi);
}

}  // namespace salvo::exact
