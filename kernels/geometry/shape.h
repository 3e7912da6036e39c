// Rays against spheres, capsules and boxes.
#pragma once

#include "kernels/geometry/ray.h"

namespace salvo {

enum class ShapeKind : uint8_t { kSphere, kCapsule, kBox, kMesh };

struct Shape {
  ShapeKind kind;
  Pose pose;     ///< Its centre and rotation.
  Vec3 half;     ///< Before rotation: from a capsule's centre to one end, or a box's half extents.
  float radius;  ///< Of a sphere or capsule.
};

/// The radius of the sphere about a shape's centre that holds it however it turns.
[[nodiscard]] SALVO_HD inline float bounding_radius(const Shape& shape) {
  return length(shape.half) + shape.radius;
}

/// From a capsule's centre to one end. Zero for a sphere.
[[nodiscard]] SALVO_HD inline Vec3 half_axis(const Shape& shape) {
  return rotate(shape.pose.rotation, shape.half);
}

[[nodiscard]] SALVO_HD inline Aabb bounds_of(const Shape& shape) {
  if (shape.kind == ShapeKind::kBox || shape.kind == ShapeKind::kMesh) {
    return to_world(shape.pose, Aabb{-shape.half, shape.half});
  }
  return aabb_around(shape.pose.position, abs(half_axis(shape)) + splat(shape.radius));
}

struct BoxEdge {
  Vec3 middle;
  Vec3 half;  ///< From there to one end.
};

inline constexpr uint32_t kBoxEdges = 12;

[[nodiscard]] SALVO_HD inline BoxEdge box_edge(Vec3 half_extents, uint32_t n) {
  const auto side = [&](uint32_t axis, bool is_high) {
    return along_axis(axis, is_high ? half_extents[axis] : -half_extents[axis]);
  };
  const uint32_t axis = n / 4;
  return {side((axis + 1) % 3, (n & 1U) != 0) + side((axis + 2) % 3, (n & 2U) != 0),
          side(axis, true)};
}

/// Solved from the closest approach. The quadratic formula would subtract the squares of two long
/// distances, and lose a head at 500 m in the rounding.
[[nodiscard]] SALVO_HD inline RayInterval intersect_sphere(Vec3 to_center, Vec3 direction,
                                                           float radius) {
  const float along = dot(to_center, direction);
  const Vec3 miss = to_center - direction * along;
  const float half_squared = radius * radius - dot(miss, miss);
  if (half_squared < 0) return empty_interval();
  const float half = square_root(half_squared);
  return {along - half, along + half};
}

/// The part of `interval` where `position + distance * rate` is within `half` of zero.
[[nodiscard]] SALVO_HD inline RayInterval within_slab(RayInterval interval, float position,
                                                      float rate, float half) {
  if (rate == 0) return abs(position) <= half ? interval : empty_interval();
  const float a = (-half - position) / rate;
  const float b = (half - position) / rate;
  return {max(interval.entry, min(a, b)), min(interval.exit, max(a, b))};
}

[[nodiscard]] SALVO_HD inline RayInterval intersect_box(Vec3 origin, Vec3 direction, Vec3 half) {
  RayInterval interval{-kInfinity, kInfinity};
  interval = within_slab(interval, origin.x, direction.x, half.x);
  interval = within_slab(interval, origin.y, direction.y, half.y);
  return within_slab(interval, origin.z, direction.z, half.z);
}

/// The cylinder between a capsule's two end spheres, with its centre at zero.
[[nodiscard]] SALVO_HD inline RayInterval intersect_cylinder(Vec3 origin, Vec3 direction, Vec3 half,
                                                             float radius) {
  const float half_length = length(half);
  if (half_length < 1e-15F) return empty_interval();
  const Vec3 axis = half / half_length;
  const Vec3 flat_origin = across(origin, axis);
  const Vec3 flat_direction = across(direction, axis);
  const float flat_speed = length(flat_direction);
  RayInterval interval{-kInfinity, kInfinity};
  if (flat_speed > 1e-12F) {
    const RayInterval flat = intersect_sphere(-flat_origin, flat_direction / flat_speed, radius);
    interval = {flat.entry / flat_speed, flat.exit / flat_speed};
  } else if (length(flat_origin) > radius) {
    return empty_interval();
  }
  interval = within_slab(interval, dot(origin, axis), dot(direction, axis), half_length);
  return interval.entry <= interval.exit ? interval : empty_interval();
}

[[nodiscard]] SALVO_HD inline RayInterval intersect_capsule(Vec3 to_center, Vec3 direction,
                                                            Vec3 half, float radius) {
  // Starting from the closest approach keeps all that follows as small as the capsule.
  const float along = dot(to_center, direction);
  const Vec3 origin = direction * along - to_center;
  const RayInterval side = intersect_cylinder(origin, direction, half, radius);
  const RayInterval one_end = intersect_sphere(half - origin, direction, radius);
  const RayInterval other_end = intersect_sphere(-half - origin, direction, radius);
  return {along + min(side.entry, min(one_end.entry, other_end.entry)),
          along + max(side.exit, max(one_end.exit, other_end.exit))};
}

/// Where the whole line of a ray is inside a sphere, capsule or box.
[[nodiscard]] SALVO_HD inline RayInterval intersect_shape(const Shape& shape, const Ray& ray) {
  if (shape.kind == ShapeKind::kBox) {
    const Ray inner = to_local(shape.pose, ray);
    return intersect_box(inner.origin, inner.direction, shape.half);
  }
  const Vec3 to_center = shape.pose.position - ray.origin;
  if (shape.kind == ShapeKind::kSphere)
    return intersect_sphere(to_center, ray.direction, shape.radius);
  return intersect_capsule(to_center, ray.direction, half_axis(shape), shape.radius);
}

/// Where a ray first is in a shape that its line crosses along `interval`; infinity if it never is.
/// A ray that starts inside meets the shape right there.
[[nodiscard]] SALVO_HD inline float first_inside(RayInterval interval, const Ray& ray) {
  const float entry = max(interval.entry, ray.start);
  return entry <= min(interval.exit, ray.end) ? without_negative_zero(entry) : kInfinity;
}

/// The outward normal, of any length, where a ray enters a shape at `distance`.
[[nodiscard]] SALVO_HD inline Vec3 entry_normal(const Shape& shape, const Ray& ray,
                                                float distance) {
  if (shape.kind == ShapeKind::kBox) {
    const Ray inner = to_local(shape.pose, ray);
    uint32_t last_axis = 0;
    float last_entry = -kInfinity;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const float entry = within_slab({-kInfinity, kInfinity}, inner.origin[axis],
                                      inner.direction[axis], shape.half[axis])
                              .entry;
      if (entry > last_entry) {
        last_entry = entry;
        last_axis = axis;
      }
    }
    return rotate(shape.pose.rotation,
                  along_axis(last_axis, inner.direction[last_axis] > 0 ? -1 : 1));
  }
  const Vec3 point = (ray.origin - shape.pose.position) + ray.direction * distance;
  const Vec3 half = half_axis(shape);
  const float half_squared = dot(half, half);
  return half_squared > 0 ? point - half * clamp(dot(point, half) / half_squared, -1, 1) : point;
}

}  // namespace salvo
