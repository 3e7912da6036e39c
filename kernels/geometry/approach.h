// How near an aim line comes to a shape, and the points inside it that assist may aim at.
#pragma once

#include "kernels/geometry/shape.h"

namespace salvo {

struct Approach {
  float gap;     ///< From the line to the surface; 0 if it passes through.
  float along;   ///< Where on the line that is. Not above 0 if the shape is not ahead.
  Vec3 nearest;  ///< The shape's point that is nearest to the line.
};

/// The point between `center - half` and `center + half` that is nearest to a line.
[[nodiscard]] SALVO_HD inline Vec3 nearest_on_segment(Vec3 center, Vec3 half, const Ray& line) {
  const Vec3 flat_half = across(half, line.direction);
  const float flat_squared = dot(flat_half, flat_half);
  if (flat_squared <= dot(half, half) * 1e-10F) return center;
  const float toward = -dot(across(center - line.origin, line.direction), flat_half);
  return center + half * clamp(toward / flat_squared, -1, 1);
}

[[nodiscard]] SALVO_HD inline Approach approach_to_point(Vec3 point, const Ray& line) {
  return {length(across(point - line.origin, line.direction)),
          dot(point - line.origin, line.direction), point};
}

/// `line` is in the box's own frame.
[[nodiscard]] SALVO_HD inline Approach approach_to_box(Vec3 half, const Ray& line) {
  const RayInterval interval = intersect_box(line.origin, line.direction, half);
  if (interval.entry <= interval.exit) {
    const float along = 0.5F * (max(interval.entry, min(interval.exit, 0)) + interval.exit);
    return {0, along, point_at(line, along)};
  }
  // A line that misses a box is nearest to one of its edges.
  Approach best{kInfinity, 0, {}};
  for (uint32_t n = 0; n < kBoxEdges; ++n) {
    const BoxEdge edge = box_edge(half, n);
    const Approach to_edge =
        approach_to_point(nearest_on_segment(edge.middle, edge.half, line), line);
    // Beside a face, several edges are equally near. The farthest along subtends the least angle.
    const float rounding = 1e-6F * (abs(to_edge.along) + to_edge.gap);
    const bool ties = to_edge.gap <= best.gap + rounding && to_edge.along > best.along;
    if (to_edge.gap < best.gap - rounding || ties) best = to_edge;
  }
  return best;
}

[[nodiscard]] SALVO_HD inline Approach approach_to(const Shape& shape, const Ray& line) {
  if (shape.kind == ShapeKind::kBox) {
    Approach approach = approach_to_box(shape.half, to_local(shape.pose, line));
    approach.nearest = to_world(shape.pose, approach.nearest);
    return approach;
  }
  const Approach core =
      approach_to_point(nearest_on_segment(shape.pose.position, half_axis(shape), line), line);
  const Vec3 on_line = point_at(line, core.along);
  if (core.gap <= shape.radius) return {0, core.along, on_line};
  return {core.gap - shape.radius, core.along,
          lerp(core.nearest, on_line, shape.radius / core.gap)};
}

/// A slightly smaller shape: a ray aimed at its surface from `distance` away is sure to hit the
/// whole one, whatever the rounding.
[[nodiscard]] SALVO_HD inline Shape inset(Shape shape, float distance) {
  const auto shrunk = [&](float size) {
    return max(size - max(0.02F * size, 2e-6F * distance), 0);
  };
  if (shape.kind == ShapeKind::kBox) {
    shape.half = {shrunk(shape.half.x), shrunk(shape.half.y), shrunk(shape.half.z)};
  } else {
    shape.radius = shrunk(shape.radius);
  }
  return shape;
}

/// The point of a shape that is nearest to `point`, which is itself if it lies inside.
[[nodiscard]] SALVO_HD inline Vec3 nearest_in(const Shape& shape, Vec3 point) {
  if (shape.kind == ShapeKind::kBox) {
    return to_world(shape.pose, clamp(to_local(shape.pose, point), -shape.half, shape.half));
  }
  const Vec3 half = half_axis(shape);
  Vec3 core = shape.pose.position;
  if (dot(half, half) > 0)
    core = core + half * clamp(dot(point - core, half) / dot(half, half), -1, 1);
  const float distance = length(point - core);
  return distance <= shape.radius ? point : lerp(core, point, shape.radius / distance);
}

}  // namespace salvo
