// What a shot does, step by step. The reference calls these in a loop, and the pipeline from its
// stages.
#pragma once

#include "kernels/aim/inertia.h"
#include "kernels/aim/spread.h"
#include "kernels/aim/tilt.h"
#include "kernels/ballistics/blast.h"
#include "kernels/ballistics/flight_state.h"
#include "kernels/ballistics/hit.h"
#include "kernels/pipeline/shot.h"

namespace salvo {

/// A shot's outcome once it is known whether it has a path.
[[nodiscard]] SALVO_HD inline ShotOutcome first_outcome(const SceneView& scene, const Shot& shot,
                                                        bool no_path) {
  ShotOutcome outcome{};
  outcome.look_scale = 1;
  outcome.origin = shot.origin;
  outcome.no_path = no_path ? 1 : 0;
  outcome.ray_count = no_path ? 0 : most_rays(scene, shot);
  return outcome;
}

/// Where a shot starts, given the line from its eye to its muzzle: at the muzzle, or just before
/// the first thing there that would stop or slow it. A teammate in the way moves nothing.
[[nodiscard]] SALVO_HD inline Vec3 unobstructed_origin(CrossingList& crossings, Vec3 muzzle) {
  const Ray& line = crossings.ray();
  const Crossing at = first_crossing(crossings, [&](const Crossing& each) {
    return !each.only_blocks() && hinders(crossings.scene(), each);
  });
  return at.exists() ? without_negative_zero(point_just_before(line, at.distance)) : muzzle;
}

/// Recoil for the whole chain that a shot heads, if it heads one. `shot` and `outcome`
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

/// Inertia, reticle and recoil turn the aim, and the target sets the tilt.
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
      turn_by_recoil(scene.rules.space, outcome.direction, weapon.reticle, outcome.recoil_offset));

  if (weapon.tilt.max_degrees == 0) return;
  float defense = weapon.tilt.base_defense;
  if (shot.target != 0) {
    const PosedEntity target = find_entity(filter_of(scene, shot), shot.target);
    defense = defense_of(weapon.tilt, length(bounds_center(target) - outcome.origin),
                         target.state().speed, target.state().evasion);
  }
  outcome.max_tilt_degrees = max_tilt_degrees(weapon.tilt, shot.attack, defense);
}

/// The line that assist looks along. It is as long as the weapon's range, however far the ray goes.
[[nodiscard]] SALVO_HD inline Ray aim_line(const SceneView& scene, const Shot& shot,
                                           const ShotOutcome& outcome, Vec3 direction) {
  return {outcome.origin, shot.min_distance, direction, weapon_of(scene, shot).range};
}

[[nodiscard]] SALVO_HD inline float spread_scale_of(const Shot& shot, const ShotOutcome& outcome) {
  return shot.is_segment ? 0 : shot.spread_scale * (1 + outcome.bloom);
}

[[nodiscard]] SALVO_HD inline RngCounter rng_of(const SceneView& scene, const Shot& shot,
                                                uint32_t ray) {
  return {scene.rules.seed, shot.id, shot.shooter, ray};
}

/// One of a shot's rays, after tilt and spread.
[[nodiscard]] SALVO_HD inline Ray spawn_ray(const SceneView& scene, const Shot& shot,
                                            const ShotOutcome& outcome, uint32_t ray) {
  const Space space = scene.rules.space;
  const RngCounter rng = rng_of(scene, shot, ray);
  const Vec3 tilted = apply_tilt(space, outcome.direction, outcome.max_tilt_degrees, rng);
  const Vec3 direction = apply_spread(space, tilted, weapon_of(scene, shot).spread,
                                      spread_scale_of(shot, outcome), rng);
  const Ray own{outcome.origin, shot.min_distance, without_negative_zero(direction), shot.length};
  if (shot.inside == 0) return own;
  return {point_at(own, -shot.inside), 0, own.direction, shot.inside + own.end};
}

/// The projectile that one of a shot's rays leaves as. `view_time` is the one that the shot used.
[[nodiscard]] SALVO_HD inline FlightState launch(const SceneView& scene, const Shot& shot,
                                                 const ShotOutcome& outcome, double view_time,
                                                 uint32_t ray, Vec3 direction) {
  const bool is_favoured = outcome.assist.kind == AssistKind::kCritical;
  return {
      .motion = launch_motion(outcome.origin, direction, weapon_of(scene, shot).projectile.speed,
                              shot.speed_scale, shot.velocity),
      .lifetime_seconds = shot.lifetime_seconds,
      .view_time = view_time,
      .time = shot.time,
      .shot = shot.id,
      .shooter = shot.shooter,
      .ray = ray,
      .team = shot.team,
      .weapon = shot.weapon,
      .ignore = shot.ignore,
      .present = shot.present,
      .favoured = is_favoured ? PartRef{outcome.assist.entity, outcome.assist.part} : PartRef{},
      .min_distance = shot.min_distance,
      .penetration = shot.penetration,
      .damage_scale = 1};
}

[[nodiscard]] SALVO_HD inline Detonation detonation_of(const Shot& shot, Vec3 position,
                                                       uint32_t direct_hit) {
  return {position,    shot.weapon,         shot.shooter, shot.team,   direct_hit,
          shot.moment, shot.present_moment, shot.ignore,  shot.present};
}

/// For a flight that has just ended.
[[nodiscard]] SALVO_HD inline Detonation detonation_of(const SceneView& scene,
                                                       const FlightState& flight) {
  const QueryFilter filter = filter_of(scene, flight, flight.motion.age_seconds);
  const bool was_stopped = flight.status == FlightStatus::kHit;
  return {
      without_negative_zero(was_stopped ? flight.anchor_point : to_float(flight.motion.position)),
      flight.weapon,
      flight.shooter,
      flight.team,
      was_stopped ? flight.anchor.entity : 0,
      filter.moment,
      filter.present_moment,
      flight.ignore,
      flight.present};
}

/// Flies ray `index` of a shot. Unless the crossings ran out, it then calls `reserve(count)` for
/// room for the hits, and writes them there if that is not null. Harmless ones are left out unless
/// `detailed`.
template <class Reserve>
SALVO_HD inline RayOutcome fly_ray(CrossingList& crossings, const Shot& shot, uint32_t index,
                                   const Assisted& assisted, bool detailed, Reserve reserve) {
  const SceneView& scene = crossings.scene();
  const Ray& ray = crossings.ray();
  const WeaponView& weapon = weapon_of(scene, shot);
  if (weapon.projectile.enabled) {
    (void)reserve(0);
    return {ray.direction, 0, shot.penetration};
  }
  const float replay_to = shot.inside > 0 ? shot.inside + shot.min_distance : 0;
  const Bullet bullet{
      .penetration = shot.penetration,
      .most_pierced = weapon.pierce.count,
      .range = shot.inside + range_left(scene, shot),
      .pierced = shot.pierced,
      .replay_to = replay_to,
      .reported_to = replay_to > 0 ? with_rounding(ray, replay_to) : 0,
      .favoured_entity = assisted.kind == AssistKind::kCritical ? assisted.entity : 0,
      .favoured_part = assisted.part,
      .is_blunt = weapon.thickness.radius > 0};
  ContactRoom room;
  RayFlight flight(crossings, bullet, room);

  RayEntity target;
  RayPart bounds;
  bool is_true_hit = false;
  if (needs_touch_check(scene, shot)) {
    target = {find_entity(crossings.filter(), shot.target)};
    bounds = true_hit(crossings.filter(), weapon.tactical, target, ray);
    bounds.owner = &target;
    is_true_hit = may_be_hit(bounds);
  }
  RayOutcome outcome = is_true_hit ? flight.strike(shape_crossing(bounds)) : flight.fly();
  if (crossings.ran_out()) return outcome;
  outcome.distance = max(outcome.stopped != 0 ? outcome.distance - shot.inside : shot.length, 0);
  if (weapon.blast.enabled && outcome.stopped != 0) {
    outcome.blast_position = blast_position(crossings.filter(), flight.last_crossing(), ray);
    outcome.stopped_by = flight.last_crossing().entity;
  }

  const auto is_reported = [&](const Contact& contact) {
    return detailed ? !contact.is_replayed : contact.harm != Harm::kHarmless;
  };
  uint32_t count = 0;
  for (const Contact& contact : flight.contacts()) count += is_reported(contact) ? 1 : 0;
  Hit* const hits = reserve(count);
  const Contact* contact = flight.contacts().begin();
  for (uint32_t n = 0; n < count && hits != nullptr; ++n, ++contact) {
    while (!is_reported(*contact)) ++contact;
    Hit hit =
        hit_of(crossings.filter(), weapon, ray, *contact, {shot.inside, shot.travelled}, detailed);
    hit.ray = index;
    if (hit.kind == HitKind::kVolume) hit.exit_distance = min(hit.exit_distance, outcome.distance);
    hits[n] = hit;
  }
  return outcome;
}

}  // namespace salvo
