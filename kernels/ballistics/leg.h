// A leg is one straight sweep of a projectile: a whole step, or what a contact left of it.
#pragma once

#include "kernels/ballistics/flight_state.h"
#include "kernels/ballistics/motion.h"
#include "kernels/query/touch.h"
#include "kernels/scene/frame.h"

namespace salvo {

/// The step that is under way. No flight is cut within one, so it is never stored.
struct Step {
  double middle_seconds;  ///< The age at which it sees the world.
  double end_seconds;
  uint32_t contacts;
  // What the last contact left for the next leg.
  bool slides;
  ContactPlanes planes;
  Vec3d surface_velocity;
  Vec3d way_out;
};

SALVO_HD inline void begin_step(const Projectile& projectile, const FlightState& flight,
                                Step& step) {
  step.end_seconds = end_of_step(projectile, flight, flight.motion.age_seconds);
  step.middle_seconds = 0.5 * (flight.motion.age_seconds + step.end_seconds);
  step.contacts = 0;
  step.planes.clear();
}

[[nodiscard]] SALVO_HD inline bool has_bounces_left(const Bounce& bounce,
                                                    const FlightState& flight) {
  return bounce.enabled && flight.bounces < bounce.max_count;
}

/// The gap that a projectile keeps from a surface after a contact: several times any rounding
/// there.
[[nodiscard]] SALVO_HD inline float contact_gap(const SceneView& scene,
                                                const Projectile& projectile, Vec3 position) {
  // An obstacle's mesh has rounding of its own, also at the origin of a world with no level.
  constexpr float kObstacleReach = 64;
  return 0x1p-21F * size_of_numbers(scene, position, max(projectile.speed, kObstacleReach));
}

/// A point can be rounded through a surface, and a sphere cannot. So a projectile that bounces off
/// every wall has at least a tiny radius against them.
[[nodiscard]] SALVO_HD inline bool needs_skin(const Bounce& bounce, const FlightState& flight) {
  return has_bounces_left(bounce, flight) && bounce.max_degrees >= 90;
}

[[nodiscard]] SALVO_HD inline bool is_thick(const WeaponView& weapon, const FlightState& flight) {
  return is_thick(weapon.thickness) || needs_skin(weapon.projectile.bounce, flight);
}

[[nodiscard]] SALVO_HD inline QueryFilter leg_filter(const SceneView& scene,
                                                     const FlightState& flight, Vec3 origin,
                                                     double middle_seconds) {
  const WeaponView& weapon = scene.weapons[flight.weapon];
  QueryFilter filter = filter_of(scene, flight, middle_seconds);
  filter.thickness = weapon.thickness;
  const Bounce& bounce = weapon.projectile.bounce;
  if (!needs_skin(bounce, flight)) return filter;
  const float skin = 4 * contact_gap(scene, weapon.projectile, origin);
  filter.thickness.radius = max(weapon.thickness.radius, skin);
  if (bounce.off_hitboxes)
    filter.thickness = {filter.thickness.radius, max(weapon.thickness.hitbox_radius, skin), true};
  return filter;
}

struct Leg {
  Ray ray;
  float offset;  ///< Along the ray to the projectile: 0 unless it is passing through a solid.
  float length;  ///< From there. The ray may look a little farther.
  Motion end;
  bool is_out_of_range;  ///< At its end.
};

[[nodiscard]] SALVO_HD inline Forces forces_on(const SceneView& scene,
                                               const Projectile& projectile) {
  return forces_on(scene.rules.space, scene.rules.wind, projectile);
}

[[nodiscard]] SALVO_HD inline Leg leg_to(float range, const Motion& from, const Move& move,
                                         double end_seconds) {
  Leg leg{};
  leg.is_out_of_range = move_within(range, from, move, end_seconds, leg.end);
  return leg;
}

/// A thin ray looks this far past its leg, so that rounding leaves no gap before the next one.
[[nodiscard]] SALVO_HD inline float overlap_of(const Leg& leg) {
  return 0x1p-12F * leg.length + 0x1p-20F * (max_abs(leg.ray.origin) + leg.offset);
}

/// The ray runs between the rounded ends, so the next leg starts where this one was checked to.
[[nodiscard]] SALVO_HD inline Leg leg_in_the_open(const WeaponView& weapon,
                                                  const FlightState& flight, const Motion& from,
                                                  const Move& move, double end_seconds) {
  Leg leg = leg_to(weapon.range, from, move, end_seconds);
  const Vec3 origin = to_float(from.position);
  const Vec3 apart = to_float(leg.end.position) - origin;
  leg.length = length(apart);
  leg.ray = {
      origin, max(flight.min_distance - static_cast<float>(from.travelled), 0),
      without_negative_zero(direction_along(is_zero(apart) ? to_float(move.displacement) : apart)),
      leg.length};
  if (weapon.thickness.radius == 0 && !needs_skin(weapon.projectile.bounce, flight))
    leg.ray.end += overlap_of(leg);
  return leg;
}

/// A whole step in the open.
[[nodiscard]] SALVO_HD inline Leg free_leg(const SceneView& scene, const FlightState& flight,
                                           const Motion& from, double end_seconds) {
  const WeaponView& weapon = scene.weapons[flight.weapon];
  return leg_in_the_open(
      weapon, flight, from,
      free_move(forces_on(scene, weapon.projectile), from.velocity, end_seconds - from.age_seconds),
      end_seconds);
}

/// The move of the next leg, had it only `seconds`.
[[nodiscard]] SALVO_HD inline Move next_move(const SceneView& scene, const FlightState& flight,
                                             const Step& step, double seconds) {
  const Projectile& projectile = scene.weapons[flight.weapon].projectile;
  Forces forces = forces_on(scene, projectile);
  if (flight.passing.traced > 0) forces.gravity = forces.wind = {};
  if (step.contacts == 0 || !step.slides) return free_move(forces, flight.motion.velocity, seconds);
  return sliding_move(forces, flight.motion.velocity, seconds, step.planes, step.surface_velocity,
                      projectile.bounce.friction);
}

[[nodiscard]] SALVO_HD inline Leg next_leg(const SceneView& scene, const FlightState& flight,
                                           const Step& step) {
  const WeaponView& weapon = scene.weapons[flight.weapon];
  const Motion& from = flight.motion;
  Move move = next_move(scene, flight, step, step.end_seconds - from.age_seconds);
  const Passing& passing = flight.passing;
  if (passing.traced == 0) {
    if (step.contacts > 0) move.displacement = move.displacement + step.way_out;
    return leg_in_the_open(weapon, flight, from, move, step.end_seconds);
  }
  move.displacement = to_double(passing.direction) * length(move.displacement);
  Leg leg = leg_to(weapon.range, from, move, step.end_seconds);
  leg.offset = passing.distance;
  leg.length = static_cast<float>(leg.end.travelled - from.travelled);
  leg.ray = {passing.origin,
             max(flight.min_distance - static_cast<float>(from.travelled - passing.distance), 0),
             passing.direction};
  leg.ray.end = max(leg.offset + leg.length + overlap_of(leg), passing.traced);
  return leg;
}

/// Takes a flight to the end of a step, and begins the next.
SALVO_HD inline void end_step(const Projectile& projectile, const Motion& end, bool is_out_of_range,
                              FlightState& flight, Step& step) {
  flight.motion = end;
  if (is_out_of_range || end.age_seconds >= flight.lifetime_seconds)
    flight.status = FlightStatus::kExpired;
  begin_step(projectile, flight, step);
}

}  // namespace salvo
