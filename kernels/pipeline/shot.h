// A shot as it goes to a backend, and what comes back for it.
#pragma once

#include "kernels/aim/assist.h"
#include "kernels/aim/recoil.h"

namespace salvo {

enum class Detail : uint8_t { kDamage, kRays, kHits };

struct Shot {
  uint64_t id;
  double time;
  /// The caller's own, if `state_given`; or else what earlier batches left, for a chain's head.
  RecoilState state;
  Vec3 origin;  ///< The muzzle. Rays leave from `ShotOutcome::origin`.
  Vec3 eye;
  Vec3 aim;  ///< Of unit length.
  uint32_t weapon;
  uint32_t shooter;
  uint32_t team;
  uint32_t target;
  Moment moment;
  Moment present_moment;
  IndexRange ignore;
  IndexRange present;
  IndexRange look;
  Vec3 velocity;  ///< What its projectiles inherit.
  float speed_scale;
  float lifetime_seconds;
  float look_interval_seconds;
  float spread_scale;
  float attack;
  float min_distance;
  float length;  ///< Of each ray.
  float travelled;
  float penetration;
  float inside;      ///< What the last segment's RayOutcome had.
  uint32_t pierced;  ///< Likewise.

  // Shots that may pass recoil on to each other form a chain. These count shots to the neighbours
  // in it, and are 0 at its ends.
  uint32_t to_previous;
  uint32_t to_next;

  bool state_given;
  bool continues;
  bool controller;
  bool dry;
  bool is_segment;
  bool has_eye;
  bool detonates;
};

struct ShotOutcome {
  RecoilState state;  ///< What the next shot that continues this one starts from.
  Offset recoil_offset;
  float bloom;
  uint32_t reports_state;
  uint32_t no_path;
  Vec3 direction;
  Assisted assist;
  float look_scale;
  float max_tilt_degrees;
  Vec3 rest_direction;   ///< Zero, unless the shot kicked.
  Quat weapon_rotation;  ///< All zero, unless inertia acted.
  uint32_t ray_count;
  uint32_t hit_count;
  uint32_t damage_count;
  Vec3 origin;  ///< The muzzle, or just before what lies between it and the shot's eye.
};

[[nodiscard]] SALVO_HD inline const WeaponView& weapon_of(const SceneView& scene,
                                                          const Shot& shot) {
  return scene.weapons[shot.weapon];
}

/// How many rays a shot fires, unless it has no path.
[[nodiscard]] SALVO_HD inline uint32_t most_rays(const SceneView& scene, const Shot& shot) {
  if (shot.dry || shot.detonates) return 0;
  return shot.is_segment ? 1 : weapon_of(scene, shot).pellets;
}

/// Of the weapon's range. It is more than `length` for a bullet that the game flies on.
[[nodiscard]] SALVO_HD inline float range_left(const SceneView& scene, const Shot& shot) {
  return weapon_of(scene, shot).range - shot.travelled;
}

[[nodiscard]] SALVO_HD inline bool needs_touch_check(const SceneView& scene, const Shot& shot) {
  return weapon_of(scene, shot).tactical.enabled && shot.target != 0 && !shot.is_segment &&
         !shot.detonates;
}

[[nodiscard]] SALVO_HD inline bool is_assisted(const SceneView& scene, const Shot& shot) {
  return weapon_of(scene, shot).assist.enabled && !shot.is_segment && !shot.detonates;
}

[[nodiscard]] SALVO_HD inline bool is_assisted_per_ray(const SceneView& scene, const Shot& shot) {
  return is_assisted(scene, shot) && weapon_of(scene, shot).assist.per_ray;
}

/// Whether a shot leaves projectiles or blasts, which later batches resolve.
[[nodiscard]] SALVO_HD inline bool has_follow_ups(const SceneView& scene, const Shot& shot) {
  const WeaponView& weapon = weapon_of(scene, shot);
  return weapon.projectile.enabled || weapon.blast.enabled;
}

/// Whether a shot's rays go straight on until they stop, and act on nothing that they do not cross.
/// Every shortcut that skips a ray for being near no entity must ask this.
[[nodiscard]] SALVO_HD inline bool cannot_turn_or_explode(const SceneView& scene,
                                                          const Shot& shot) {
  // A true hit lands whatever the ray crosses.
  return !needs_touch_check(scene, shot) && !has_follow_ups(scene, shot);
}

[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene, const Shot& shot) {
  QueryFilter filter{&scene, shot.moment};
  filter.present = ids_of(scene, shot.present);
  filter.present_moment = shot.present_moment;
  filter.ignore = ids_of(scene, shot.ignore);
  filter.source = shot.shooter;
  filter.team = shot.team;
  filter.tactical = weapon_of(scene, shot).tactical.enabled;
  filter.target = shot.target;
  return filter;
}

/// For its own rays. The lines that aim them are always thin.
[[nodiscard]] SALVO_HD inline QueryFilter ray_filter(QueryFilter filter, const WeaponView& weapon) {
  if (!weapon.projectile.enabled) filter.thickness = weapon.thickness;
  return filter;
}

}  // namespace salvo
