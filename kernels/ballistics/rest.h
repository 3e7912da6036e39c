// A projectile that rests or sticks, and moves with the part that it touched.
#pragma once

#include "kernels/ballistics/leg.h"

namespace salvo {

/// A surface that is steeper than 60 degrees holds nothing but what sticks.
inline constexpr float kLeastRestingCosine = 0.5F;

[[nodiscard]] SALVO_HD inline Pose part_in_world(const PosedEntity& entity, uint32_t part) {
  return entity.pose * part_shape(entity, part).pose;
}

/// Of a point that is fixed in a part's frame. `seconds` are those of the entity's interval.
[[nodiscard]] SALVO_HD inline Vec3d velocity_of(const PosedEntity& entity, uint32_t part,
                                                Vec3 point, float seconds) {
  const Track track = entity.track;
  if (track.from == track.to) return {};
  // The entity's own position moves in a line. Only the rest needs a finite difference.
  const auto turned_at = [&](float fraction) {
    const PosedEntity then = posed(track, fraction);
    return rotate(then.pose.rotation, to_world(part_shape(then, part).pose, point));
  };
  const float before = max(entity.fraction - 0.0625F, 0);
  const float after = min(entity.fraction + 0.0625F, 1);
  const Vec3d moved = to_double(track.to->pose.position) - to_double(track.from->pose.position) +
                      to_double((turned_at(after) - turned_at(before)) / (after - before));
  const double fastest = max_abs(moved) / kMaxThrownSpeed;
  return moved / max(max(fastest, double{seconds}), 1e-30);
}

/// Takes a resting flight to the end of a step. Returns false, and changes nothing, if its part is
/// gone by the step's middle.
[[nodiscard]] SALVO_HD inline bool ride(const SceneView& scene, double middle_seconds,
                                        double end_seconds, FlightState& flight) {
  const auto [id, part] = flight.anchor;
  if (id != 0) {
    const double clock = clock_of(scene, flight, id);
    const auto find = [&](const TimelinePlace& place, PosedEntity& entity) {
      const Track* track = find_track(scene.intervals[place.moment.interval], flight.anchor.entity);
      if (track == nullptr || flight.anchor.part >= track->from->body->parts.size) return false;
      entity = posed(*track, place.moment.fraction);
      return has_part(entity, flight.anchor.part, kAllRoles);
    };
    const TimelinePlace middle = place_of(scene, clock + middle_seconds);
    PosedEntity entity;
    if (!find(middle, entity)) return false;
    flight.motion.velocity = velocity_of(entity, part, flight.anchor_point, middle.seconds);
    if (PosedEntity later; find(place_of(scene, clock + end_seconds), later)) entity = later;
    const Vec3 position = to_world(part_in_world(entity, part), flight.anchor_point);
    flight.motion.position =
        to_double(clamp(position, splat(-kMaxCoordinate), splat(kMaxCoordinate)));
  }
  flight.motion.age_seconds = end_seconds;
  if (end_seconds >= flight.lifetime_seconds) flight.status = FlightStatus::kExpired;
  return true;
}

/// Takes a resting flight as far as it may go, or until it falls.
SALVO_HD inline void rest_on(const SceneView& scene, const FlightLimit& limit,
                             FlightState& flight) {
  const Projectile& projectile = scene.weapons[flight.weapon].projectile;
  const double step = projectile.step_seconds;
  while (flight.status == FlightStatus::kResting) {
    double start = flight.motion.age_seconds;
    if (!limit.allows(flight, end_of_step(projectile, flight, start))) return;
    // A step leaves no trace on the next, so all but the last few of an interval can be skipped.
    double reach = min(min(limit.until - FlightLimit::later_clock(flight), limit.most_age_seconds),
                       flight.lifetime_seconds);
    if (flight.anchor.entity != 0) {
      const double clock = clock_of(scene, flight, flight.anchor.entity);
      reach = min(reach, place_of(scene, clock + start).to_time - clock);
    }
    start = max(start, (floor(reach / step) - 2) * step);
    const double end = end_of_step(projectile, flight, start);
    if (!ride(scene, 0.5 * (start + end), end, flight)) flight.status = FlightStatus::kMoving;
  }
}

/// Before a flight's first leg of a batch.
SALVO_HD inline void resume_flight(const SceneView& scene, FlightState& flight, Step& step) {
  if (flight.goes_on() && flight.motion.age_seconds >= flight.lifetime_seconds)
    flight.status = FlightStatus::kExpired;
  begin_step(scene.weapons[flight.weapon].projectile, flight, step);
}

/// Lets a flight rest for as long as it does. Returns whether it then has a leg to fly.
[[nodiscard]] SALVO_HD inline bool has_next_leg(const SceneView& scene, const FlightLimit& limit,
                                                FlightState& flight, Step& step) {
  if (flight.status == FlightStatus::kResting) {
    rest_on(scene, limit, flight);
    begin_step(scene.weapons[flight.weapon].projectile, flight, step);
  }
  return flight.status == FlightStatus::kMoving && limit.allows(flight, step.end_seconds);
}

}  // namespace salvo
