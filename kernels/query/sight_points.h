// The points at which a target may be seen. Each lies in one of its parts, or is joined to one by
// an unobstructed line, so none shows a target that is sealed off.
#pragma once

#include "kernels/geometry/approach.h"
#include "kernels/math/random.h"
#include "kernels/query/surface.h"
#include "kernels/scene/frame.h"

namespace salvo {

/// A point, moved across each viewer's line of sight so that it lies on a round part's outline.
struct alignas(16) SightPoint {
  Vec3 position;
  float right = 0;
  float above = 0;
};

/// The right and above of a viewer who looks at a target's centre.
[[nodiscard]] SALVO_HD inline AimFrame view_frame(Space space, Vec3 eye, Vec3 target_center) {
  return frame_of(space, direction_along(target_center - eye));
}

/// `F` may be lanes of points.
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> seen_in(const AimFrame& view, Vector3<F> position, F right,
                                                 F above) {
  const auto along = [&](uint32_t axis) {
    return fma(F(view.right[axis]), right, fma(F(view.above[axis]), above, position[axis]));
  };
  return {along(0), along(1), along(2)};
}

[[nodiscard]] SALVO_HD inline Vec3 seen_in(const AimFrame& view, const SightPoint& point) {
  return seen_in(view, point.position, point.right, point.above);
}

inline constexpr Roles kVisibleRoles = kHitboxes | kCosmetics;

/// Spreads points over a target's visible parts: each one's centre, and about kSharedPoints more in
/// all, by their sizes. A part's first ones lie just inside its outline, and the rest fill it.
class PartPoints {
 public:
  static constexpr uint32_t kSharedPoints = 56;

  SALVO_HD PartPoints(const PosedEntity& target, Space space) : target_(target), up_(up_of(space)) {
    for (uint32_t part = 0; part < target.body().parts.size; ++part) {
      if (has_part(target, part, kVisibleRoles)) total_weight_ += weight_of(part);
    }
  }

  [[nodiscard]] SALVO_HD uint32_t count() const {
    uint32_t total = 0;
    for (uint32_t part = 0; part < target_.body().parts.size; ++part) {
      if (has_part(target_, part, kVisibleRoles)) total += 1 + count_for(part);
    }
    return total;
  }

  /// Also calls `visit_part(shape)` for each part, which holds its points from any view.
  template <class Visit, class VisitPart>
  SALVO_HD void for_each(Visit visit, VisitPart visit_part) const {
    for (uint32_t part = 0; part < target_.body().parts.size; ++part) {
      if (!has_part(target_, part, kVisibleRoles)) continue;
      Shape shape = part_shape(target_, part);
      shape.pose = target_.pose * shape.pose;
      shape = inset(shape, max_abs(shape.pose.position));
      visit_part(shape);
      Vec3 axis = half_axis(shape);
      if (dot(axis, up_) < 0) axis = -axis;
      const uint32_t count = count_for(part);
      for (uint32_t n = 0; n <= count; ++n) {
        visit(n == count ? SightPoint{shape.pose.position}
                         : nth_point(part, shape, axis, n, count));
      }
    }
  }

 private:
  /// About the area of the part's mean silhouette. A head counts double, because it is what peeks.
  [[nodiscard]] SALVO_HD float weight_of(uint32_t index) const {
    const Part& part = target_.body().parts[index];
    const Vec3 half = part.shape.half;
    const float radius = part.shape.radius;
    const bool is_round =
        part.shape.kind == ShapeKind::kSphere || part.shape.kind == ShapeKind::kCapsule;
    const float area = is_round ? 3.14F * radius * (radius + length(half))
                                : 2 * (half.x * half.y + half.y * half.z + half.z * half.x);
    return area * (part.critical ? 2.0F : 1.0F);
  }

  /// An even number, and 2 at least.
  [[nodiscard]] SALVO_HD uint32_t count_for(uint32_t part) const {
    const float pairs =
        total_weight_ > 0 ? weight_of(part) / total_weight_ * 0.5F * kSharedPoints : 0;
    return 2 * static_cast<uint32_t>(max(pairs + 0.5F, 1));
  }

  /// The nth of a sequence that fills the cube from -1 to 1 evenly: Roberts's R3.
  [[nodiscard]] SALVO_HD static Vec3 evenly(uint32_t n) {
    const auto along = [&](uint32_t step) { return 2 * uniform(0x80000000U + (n + 1) * step) - 1; };
    return {along(0xd1b54a32U), along(0xabc98388U), along(0x8cb92ba7U)};
  }

  /// `axis` leads to a capsule's upper end.
  [[nodiscard]] SALVO_HD SightPoint nth_point(uint32_t part, const Shape& shape, Vec3 axis,
                                              uint32_t n, uint32_t count) const {
    if (shape.kind == ShapeKind::kMesh) return {on_mesh(part, n, count)};
    if (shape.kind == ShapeKind::kBox) {
      // Opposite corners come in pairs.
      const uint32_t index = n % 2 == 0 ? n / 2 : 7 - n / 2;
      const Vec3 unit_point = n < 8 ? corner({splat(-1), splat(1)}, index) : evenly(n);
      const Vec3 half = shape.half;
      return {to_world(shape.pose,
                       Vec3{unit_point.x * half.x, unit_point.y * half.y, unit_point.z * half.z})};
    }

    const uint32_t rim_count = count <= 6 ? count : 6 + (count - 6) / 12 * 2;
    if (n >= rim_count) {
      // A helix of golden angles about the axis leaves no large gap from any side.
      const auto step = static_cast<float>(n - rim_count);
      const SinCos side = sincos_degrees(137.5F * step + 45);
      const float along = (2 * step + 1) / static_cast<float>(count - rim_count) - 1;
      const float radius = 0.6F * shape.radius;
      return {shape.pose.position + axis * along, radius * side.cos, radius * side.sin};
    }
    // Clockwise from the top. Points above the middle go to a capsule's upper end.
    const SinCos side = sincos_degrees(360 * static_cast<float>(n) / static_cast<float>(rim_count));
    const Vec3 on_axis = shape.pose.position + axis * clamp(1.5F * side.cos, -1, 1);
    return {on_axis, shape.radius * side.sin, shape.radius * side.cos};
  }

  /// A point just inside one of a mesh part's triangles.
  [[nodiscard]] SALVO_HD Vec3 on_mesh(uint32_t part, uint32_t n, uint32_t count) const {
    const MeshView& mesh = *target_.body().parts[part].mesh;
    Vec3 point = part_center(target_, part);
    if (mesh.triangle_count > 0) {
      const auto index = static_cast<uint32_t>(uint64_t{n} * mesh.triangle_count / count);
      const auto [a, b, c] = triangle_of(mesh, index);
      // Small meshes get each triangle several times, near each of its corners in turn.
      const Vec3 near = n % 3 == 0 ? a : (n % 3 == 1 ? b : c);
      const Vec3 on_triangle = lerp(near, (a + b + c) / 3, 0.05F);
      point = lerp(to_world(mesh_pose(target_, part), on_triangle), point, 0.01F);
    }
    return to_world(target_.pose, point);
  }

  const PosedEntity& target_;
  Vec3 up_;
  float total_weight_ = 0;
};

/// The bounds' centre and corners, and with a margin the corners of the bounds grown by it.
[[nodiscard]] SALVO_HD inline uint32_t corner_count(float margin) { return margin > 0 ? 17 : 9; }

/// The line to one of those from the centre of the nearest visible part. It goes a little farther,
/// to find a surface that the corner lies on.
[[nodiscard]] SALVO_HD inline Ray line_to_corner(const PosedEntity& target, float margin,
                                                 uint32_t n) {
  const Aabb& bounds = target.body().bounds;
  const Vec3 to = n == 0 ? center(bounds) : corner(n > 8 ? grown(bounds, margin) : bounds, n % 8);
  Vec3 from = center(bounds);
  float least = kInfinity;
  const PartSpheres spheres(target);
  for (uint32_t part = 0; part < target.body().parts.size; ++part) {
    const Vec3 middle = spheres[part].center;
    if (dot(middle - to, middle - to) < least && has_part(target, part, kVisibleRoles)) {
      least = dot(middle - to, middle - to);
      from = middle;
    }
  }
  Ray line = segment_between(to_world(target.pose, from), to_world(target.pose, to));
  line.end += clearance_on(line);
  return line;
}

/// A corner's line passes everything but the level and other entities' obstacles.
[[nodiscard]] SALVO_HD inline QueryFilter corner_filter(const SceneView& scene, Moment moment,
                                                        uint32_t target) {
  QueryFilter filter{&scene, moment, kObstacles};
  filter.source = target;
  return filter;
}

/// The corner, or the point just before the first surface on the way to it.
[[nodiscard]] SALVO_HD inline SightPoint stopped_corner(CrossingList& line) {
  return {point_just_before(line.ray(), line.next(before_everything()).distance)};
}

}  // namespace salvo
