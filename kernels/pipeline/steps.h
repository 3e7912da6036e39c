// The steps of a shot, in the order in which every backend runs them.
#pragma once

#include "kernels/aim/inertia.h"
#include "kernels/aim/spread.h"
#include "kernels/aim/tilt.h"
#include "kernels/ballistics/tactical.h"
#include "kernels/pipeline/shot.h"

namespace salvo {

/// A shot's outcome once it is known whether it has a path.
[[nodiscard]] SALVO_HD inline ShotOutcome first_outcome(const SceneView& scene, const Shot& shot,
                                                        bool no_path) {
  ShotOutcome outcome{};
  outcome.look_scale = 1;
  outcome.no_path = no_path ? 1 : 0;
  outcome.ray_count = no_path ? 0 : most_rays(scene, shot);
  return outcome;
}

/// Step 1, for each shot: the touch check. It starts the outcome.
[[nodiscard]] SALVO_HD inline ShotOutcome begin_shot(const SceneView& scene, const Shot& shot,
                                                     MeshSearch search) {
  const Ray muzzle{shot.origin, shot.min_distance, shot.aim, shot.length};
  const bool no_path = needs_touch_check(scene, shot) &&
                       !has_path(filter_of(scene, shot, search), weapon_of(scene, shot), muzzle);
  return first_outcome(scene, shot, no_path);
}

/// Step 2, for each shot that heads a chain: recoil, for the whole chain. `shot` and `outcome`
/// point into arrays that hold the rest of it.
SALVO_HD inline void run_recoil_chain(const SceneView& scene, const Shot* shot,
                                      ShotOutcome* outcome) {
  const Recoil& recoil = weapon_of(scene, *shot).recoil;
  if (!recoil.enabled || shot->to_previous != 0) return;
  RecoilState carried = shot->state;
  while (true) {
    if (shot->state_given) carried = shot->state;
    const RecoilState found = shot->state_given || shot->continues ? carried : RecoilState{};
    const RecoilNow now = recoil_at(recoil, found, shot->time);
    const bool fires = outcome->ray_count > 0 && !shot->is_segment;
    if (fires) {
      const RngCounter rng{scene.rules.recoil_seed, shot->id, shot->shooter, 0};
      carried = kicked(recoil, found, now, shot->time, shot->aim, rng);
      outcome->rest_direction =
          without_negative_zero(rest_direction(scene.rules.space, shot->aim, carried));
    }
    outcome->state = carried;
    // A stream forgets a state that is at rest, so one that was only inherited is not echoed.
    outcome->reports_state = fires || shot->state_given || now.in_burst ? 1 : 0;
    outcome->recoil_offset = now.offset;
    outcome->bloom = now.bloom;
    if (shot->to_next == 0) return;
    outcome += shot->to_next;
    shot += shot->to_next;
  }
}

/// Step 3, for each shot: inertia, reticle and recoil turn the aim, and the target sets the tilt.
SALVO_HD inline void aim_shot(const SceneView& scene, const Shot& shot, ShotOutcome& outcome) {
  outcome.direction = shot.aim;
  if (shot.is_segment) return;
  const WeaponView& weapon = weapon_of(scene, shot);
  if (weapon.inertia.enabled && shot.look.count > 0) {
    const Span<const Quat> look = scene.looks.slice(shot.look.first, shot.look.count);
    outcome.weapon_rotation = weapon_rotation(weapon.inertia, look, shot.look_interval_seconds);
    outcome.direction =
        apply_inertia(weapon.inertia, shot.aim, outcome.weapon_rotation, look[look.size - 1]);
  }
  outcome.direction = without_negative_zero(
      turn(scene.rules.space, outcome.direction, weapon.reticle + outcome.recoil_offset));

  if (weapon.tilt.max_degrees == 0) return;
  float defense = weapon.tilt.base_defense;
  if (shot.target != 0) {
    const PosedEntity target = find_entity(filter_of(scene, shot, nullptr), shot.target);
    defense = defense_of(weapon.tilt, length(bounds_center(target) - shot.origin),
                         target.state().speed, target.state().evasion);
  }
  outcome.max_tilt_degrees = max_tilt_degrees(weapon.tilt, shot.attack, defense);
}

/// Step 4, for each shot: stickiness and magnetism. It stands apart so that a batch without assist
/// never pays for its registers.
SALVO_HD inline void assist_shot(const SceneView& scene, const Shot& shot, MeshSearch search,
                                 ShotOutcome& outcome) {
  if (!is_assisted(scene, shot) || outcome.no_path != 0) return;
  const WeaponView& weapon = weapon_of(scene, shot);
  const QueryFilter filter = filter_of(scene, shot, search);
  Ray aim{shot.origin, shot.min_distance, outcome.direction, weapon.range};
  if (shot.controller) outcome.look_scale = sticky_look_scale(filter, weapon.assist, aim);
  if (weapon.assist.per_ray) return;
  outcome.assist = magnetize(filter, weapon, aim);
  outcome.direction = aim.direction;
}

[[nodiscard]] SALVO_HD inline float spread_scale_of(const Shot& shot, const ShotOutcome& outcome) {
  return shot.is_segment ? 0 : shot.spread_scale * (1 + outcome.bloom);
}

[[nodiscard]] SALVO_HD inline RngCounter rng_of(const SceneView& scene, const Shot& shot,
                                                uint32_t ray) {
  return {scene.rules.seed, shot.id, shot.shooter, ray};
}

/// Step 5, for each ray: tilt and spread.
[[nodiscard]] SALVO_HD inline Ray expand_ray(const SceneView& scene, const Shot& shot,
                                             const ShotOutcome& outcome, uint32_t ray) {
  const Space space = scene.rules.space;
  const RngCounter rng = rng_of(scene, shot, ray);
  const Vec3 tilted = apply_tilt(space, outcome.direction, outcome.max_tilt_degrees, rng);
  const Vec3 direction = apply_spread(space, tilted, weapon_of(scene, shot).spread,
                                      spread_scale_of(shot, outcome), rng);
  return {shot.origin, shot.min_distance, without_negative_zero(direction), shot.length};
}

/// Step 6, for each ray: magnetism, if it acts per ray. Returns what assist did for this ray.
[[nodiscard]] SALVO_HD inline Assisted assist_ray(const SceneView& scene, const Shot& shot,
                                                  const ShotOutcome& outcome, MeshSearch search,
                                                  Ray& ray) {
  if (!is_assisted_per_ray(scene, shot)) return outcome.assist;
  const WeaponView& weapon = weapon_of(scene, shot);
  Ray aim = ray;
  aim.end = weapon.range;
  const Assisted assisted = magnetize(filter_of(scene, shot, search), weapon, aim);
  ray.direction = aim.direction;
  return assisted;
}

/// Step 7 is each backend's own search for a ray's first crossings. Step 8 flies on from them.
[[nodiscard]] SALVO_HD inline RayOutcome fly_ray(const QueryFilter& filter, const Shot& shot,
                                                 uint32_t ray_index, const Ray& ray,
                                                 const Assisted& assisted,
                                                 const FirstCrossings& first, HitLog& log) {
  const WeaponView& weapon = weapon_of(*filter.scene, shot);
  const uint32_t favoured = assisted.kind == AssistKind::kCritical ? assisted.entity : 0;
  const Bullet bullet{&weapon,          ray_index, shot.travelled,
                      shot.penetration, favoured,  assisted.part};
  Flight flight(filter, ray, bullet, log);
  if (needs_touch_check(*filter.scene, shot)) {
    const Crossing target = true_hit(filter, weapon.tactical, ray);
    if (target.exists()) return flight.strike(target);
  }
  return flight.fly(first);
}

/// A shot reports the strongest help that any of its rays had, and the first ray's among equals.
[[nodiscard]] SALVO_HD inline Assisted stronger(const Assisted& earlier, const Assisted& later) {
  if (later.kind == AssistKind::kNoAssist) return earlier;
  return earlier.kind == AssistKind::kNoAssist || later.kind < earlier.kind ? later : earlier;
}

/// Step 9, for each shot: damage by entity. `totals` has room for one entry a hit.
SALVO_HD inline void finish_shot(Span<const Hit> hits, Detail detail, Damage* totals,
                                 ShotOutcome& outcome) {
  outcome.damage_count = sum_damage(hits, totals);
  outcome.hit_count = detail == Detail::kHits ? hits.size : 0;
}

}  // namespace salvo
