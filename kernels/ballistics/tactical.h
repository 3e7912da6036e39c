// The touch check and true hits, for games where the player picks a target (after Underrail:
// Infusion).
#pragma once

#include "kernels/ballistics/voxel_path.h"
#include "kernels/query/ray_part.h"

namespace salvo {

/// An overlap thinner than this fraction of a voxel is rounding, not volume.
inline constexpr float kLeastVoxelOverlap = 1e-4F;

/// The host refuses a shot whose voxels lie beyond what a float counts exactly.
inline constexpr float kMaxVoxelIndex = 0x1p22F;

[[nodiscard]] SALVO_HD inline VoxelIndex voxel_of(Vec3 point, float voxel_size) {
  const auto index = [&](float x) { return static_cast<int32_t>(floorf(x / voxel_size)); };
  return {{index(point.x), index(point.y), index(point.z)}};
}

[[nodiscard]] SALVO_HD inline Aabb voxel_box(VoxelIndex index, float voxel_size) {
  const Vec3 low{static_cast<float>(index.along[0]), static_cast<float>(index.along[1]),
                 static_cast<float>(index.along[2])};
  return {low * voxel_size, (low + splat(1)) * voxel_size};
}

/// Whether an entity's bounds overlap a voxel with some volume, by the separating axis test.
[[nodiscard]] SALVO_HD inline bool occupies(const PosedEntity& entity, const Aabb& voxel) {
  const Vec3 half = half_extents(entity.body().bounds);
  const Vec3 apart = bounds_center(entity) - center(voxel);
  const float voxel_half = half_extents(voxel).x * (1 - 2 * kLeastVoxelOverlap);
  Vec3 axes[3];
  for (uint32_t n = 0; n < 3; ++n) axes[n] = rotate(entity.pose.rotation, along_axis(n, 1));

  const auto separates = [&](Vec3 axis) {
    const Vec3 size = abs(axis);
    if (max_abs(axis) < 1e-3F) return false;  // The cross product of parallel edges.
    float reach = voxel_half * (size.x + size.y + size.z);
    for (uint32_t n = 0; n < 3; ++n) reach += half[n] * abs(dot(axes[n], axis));
    return abs(dot(apart, axis)) >= reach;
  };
  for (uint32_t n = 0; n < 3; ++n) {
    if (separates(along_axis(n, 1)) || separates(axes[n])) return false;
    for (const Vec3& axis : axes) {
      if (separates(cross(along_axis(n, 1), axis))) return false;
    }
  }
  return true;
}

/// The touch check's lines pass everything but the level and obstacles other than the target.
[[nodiscard]] SALVO_HD inline QueryFilter touch_filter(QueryFilter filter) {
  filter.roles = kObstacles;
  filter.destination = filter.target;
  return filter;
}

/// The voxels round a target. The touch check passes if there is a path to any that it occupies.
class TargetVoxels {
 public:
  TargetVoxels() = default;

  /// The target's AABB must lie within kMaxVoxelIndex voxels of zero.
  SALVO_HD TargetVoxels(const PosedEntity& target, float voxel_size)
      : target_(target),
        around_(to_world(target.pose, target.body().bounds)),
        voxel_size_(voxel_size),
        low_(voxel_of(around_.low, voxel_size)) {
    const VoxelIndex high = voxel_of(around_.high, voxel_size);
    for (uint32_t axis = 0; axis < 3; ++axis)
      sizes_[axis] = high.along[axis] - low_.along[axis] + 1;
  }

  [[nodiscard]] SALVO_HD const Aabb& around() const { return around_; }

  /// How many voxels the target's AABB spans along an axis.
  [[nodiscard]] SALVO_HD uint32_t size(uint32_t axis) const { return sizes_[axis]; }
  [[nodiscard]] SALVO_HD uint32_t count() const { return sizes_[0] * sizes_[1] * sizes_[2]; }

  [[nodiscard]] SALVO_HD VoxelIndex operator[](uint32_t n) const {
    const auto from_low = [&](uint32_t axis, uint32_t steps) {
      return low_.along[axis] + static_cast<int32_t>(steps % sizes_[axis]);
    };
    return {{from_low(0, n), from_low(1, n / sizes_[0]), from_low(2, n / sizes_[0] / sizes_[1])}};
  }

  /// It always counts as occupied, so that a flat target on a boundary has a voxel.
  [[nodiscard]] SALVO_HD VoxelIndex middle() const {
    return voxel_of(center(around_), voxel_size_);
  }

  [[nodiscard]] SALVO_HD bool is_occupied(VoxelIndex index) const {
    return index == middle() || occupies(target_, voxel_box(index, voxel_size_));
  }

  /// For a setup that lists voxels.
  [[nodiscard]] SALVO_HD bool has_voxel_path(const SceneView& scene, Vec3 muzzle,
                                             VoxelIndex index) const {
    return VoxelPath(scene.voxels, voxel_of(muzzle, voxel_size_), index).is_open();
  }

  /// For one that does not: the line that the weapon must be able to penetrate. It leads to the
  /// middle of the target's part of the voxel.
  [[nodiscard]] SALVO_HD Ray line_to(Vec3 muzzle, float min_distance, VoxelIndex index) const {
    const Aabb voxel = voxel_box(index, voxel_size_);
    const Aabb& bounds = target_.body().bounds;
    const Vec3 middle = center({max(voxel.low, around_.low), min(voxel.high, around_.high)});
    const Vec3 inside = clamp(to_local(target_.pose, middle), bounds.low, bounds.high);
    Ray line = segment_between(muzzle, to_world(target_.pose, inside));
    line.start = min_distance;
    return line;
  }

 private:
  PosedEntity target_;
  Aabb around_;
  float voxel_size_;
  VoxelIndex low_;
  uint32_t sizes_[3];
};

/// A ray against the target's full box. It hits only if it goes on to the inner box within its
/// length.
[[nodiscard]] SALVO_HD inline RayPart true_hit(const QueryFilter& filter, const Tactical& tactical,
                                               const PosedEntity& target, const Ray& ray) {
  const Exposure exposure = exposure_of(filter, target.state());
  const Ray local_ray = to_local(target.pose, ray);
  const Shape inner = bounds_shape(target.body(), tactical.inner_fraction);
  if (is_ignored(filter, filter.target) || !exposure.as_bounds ||
      first_inside(intersect_shape(inner, local_ray), ray) == kInfinity) {
    return {kInfinity};
  }
  return intersect_part(target, exposure, kBoundsPart, bounds_shape(target.body(), 1), local_ray);
}

/// Whether a ray's line misses an entity's inner box.
[[nodiscard]] SALVO_HD inline bool only_grazes(const Tactical& tactical, const PosedEntity& entity,
                                               const Ray& ray) {
  const RayInterval inner = intersect_shape(bounds_shape(entity.body(), tactical.inner_fraction),
                                            to_local(entity.pose, ray));
  return !(inner.entry <= inner.exit);
}

}  // namespace salvo
