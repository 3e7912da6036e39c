#include "bench/rays/plain_sweep.h"

#include <algorithm>
#include <array>

namespace salvo::bench {
namespace {

using Corners = std::array<Vec3d, 3>;

/// From a point to the nearest point of a triangle.
Vec3d way_to_triangle(const Corners& corners, Vec3d point) {
  const Vec3d normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  bool is_over_face = dot(normal, normal) > 0;
  Vec3d best = corners[0] - point;
  for (size_t n = 0; n < 3; ++n) {
    const Vec3d from = corners[n] - point;
    const Vec3d edge = corners[(n + 1) % 3] - corners[n];
    if (dot(edge, edge) == 0) continue;
    const Vec3d way = from + edge * std::clamp(-dot(from, edge) / dot(edge, edge), 0.0, 1.0);
    if (dot(way, way) < dot(best, best)) best = way;
    is_over_face = is_over_face && dot(cross(from, edge), normal) >= 0;
  }
  return is_over_face ? normal * (dot(corners[0] - point, normal) / dot(normal, normal)) : best;
}

/// The gap is a convex function of the distance, so Newton's method never steps past its first
/// zero.
double first_touch(const Corners& corners, Vec3d origin, Vec3d direction, double radius,
                   double range) {
  for (double distance = 0; distance <= range;) {
    const Vec3d way = way_to_triangle(corners, origin + direction * distance);
    const double closing = dot(way, direction) / length(way);
    if (!(closing > 0)) break;
    const double gap = length(way) - radius;
    if (gap < 1e-9) return distance;
    distance += gap / closing;
  }
  return HUGE_VAL;
}

}  // namespace

double sweep_all_triangles(const MeshView& mesh, const Ray& ray, double radius) {
  const Vec3d origin = to_double(ray.origin);
  const Vec3d direction = to_double(ray.direction) / length(to_double(ray.direction));
  double best = HUGE_VAL;
  for (uint32_t index = 0; index < mesh.triangle_count; ++index) {
    const auto [a, b, c] = triangle_of(mesh, index);
    // Most are out of the line's reach, whatever their shape.
    const double reach = radius + 2.0 * max_abs(max(abs(b - a), abs(c - a)));
    const Vec3d aside = across(to_double(a) - origin, direction);
    if (dot(aside, aside) > reach * reach) continue;
    best = std::min(best, first_touch({to_double(a), to_double(b), to_double(c)}, origin, direction,
                                      radius, ray.end));
  }
  return best;
}

}  // namespace salvo::bench
