// The touch check and true hits, for games where the player picks a target (after Underrail:
// Infusion).
#pragma once

#include "kernels/ballistics/flight.h"
#include "kernels/ballistics/voxel_path.h"

namespace salvo {

/// An overlap thinner than this share of a voxel is rounding, not volume.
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

/// Whether a weapon can get from the origin of `from` to a point, through the level and obstacles.
[[nodiscard]] SALVO_HD inline bool can_penetrate_to(QueryFilter filter, const WeaponView& weapon,
                                                    const Ray& from, Vec3 point) {
  filter.roles = kObstacles;
  filter.destination = filter.target;
  Ray line = segment_between(from.origin, point);
  line.start = from.start;
  HitLog no_log{};
  const Bullet bullet{&weapon, 0, 0, weapon.penetration, 0, 0};
  return Flight(filter, line, bullet, no_log).fly(first_crossings(filter, line)).stopped == 0;
}

/// The touch check: whether there is a path from the muzzle to any voxel that the target occupies.
[[nodiscard]] SALVO_HD_CALLED inline bool has_path(const QueryFilter& filter,
                                                   const WeaponView& weapon, const Ray& muzzle) {
  const SceneView& scene = *filter.scene;
  const float size = scene.rules.voxel_size;
  const PosedEntity target = find_entity(filter, filter.target);
  const Aabb& bounds = target.body().bounds;
  const Aabb around = to_world(target.pose, bounds);

  const auto reaches = [&](VoxelIndex index, const Aabb& voxel) {
    if (!scene.voxels.empty()) {
      return VoxelPath(scene.voxels, voxel_of(muzzle.origin, size), index).is_open();
    }
    const Vec3 middle = center({max(voxel.low, around.low), min(voxel.high, around.high)});
    const Vec3 inside = clamp(to_local(target.pose, middle), bounds.low, bounds.high);
    return can_penetrate_to(filter, weapon, muzzle, to_world(target.pose, inside));
  };

  const VoxelIndex low = voxel_of(around.low, size);
  const VoxelIndex high = voxel_of(around.high, size);
  // The voxel at the centre always counts, so that a flat target on a boundary has one.
  const VoxelIndex middle = voxel_of(center(around), size);
  for (int32_t x = low.along[0]; x <= high.along[0]; ++x) {
    for (int32_t y = low.along[1]; y <= high.along[1]; ++y) {
      for (int32_t z = low.along[2]; z <= high.along[2]; ++z) {
        const VoxelIndex index{{x, y, z}};
        const Aabb voxel = voxel_box(index, size);
        const bool is_middle = !(index < middle) && !(middle < index);
        if ((is_middle || occupies(target, voxel)) && reaches(index, voxel)) return true;
      }
    }
  }
  return false;
}

/// Where a ray enters the target's full box, if it goes on to meet the inner one within its length.
[[nodiscard]] SALVO_HD inline Crossing true_hit(const QueryFilter& filter, const Tactical& tactical,
                                                const Ray& ray) {
  ClosestPart closest{before_everything(), no_crossing(ray.end)};
  const PosedEntity target = find_entity(filter, filter.target);
  const Exposure exposure = exposure_of(filter, target.state());
  if (is_ignored(filter, filter.target) || !exposure.as_bounds) return closest.best;
  const Ray inner_ray = to_local(target.pose, ray);
  const RayInterval inner =
      intersect_shape(bounds_shape(target.body(), tactical.inner_fraction), inner_ray);
  if (first_inside(inner, ray) < kInfinity) {
    closest.enter_shape(target, kBoundsPart, bounds_shape(target.body(), 1), inner_ray,
                        exposure.only_blocks);
  }
  return closest.best;
}

}  // namespace salvo
