// What the crossings of one leg do to a projectile: it bounces, penetrates, sticks or ends.
#pragma once

#include "kernels/ballistics/hit.h"
#include "kernels/ballistics/rest.h"

namespace salvo {

class Impact {
 public:
  SALVO_HD Impact(CrossingList& crossings, FlightState& flight, Step& step)
      : crossings_(crossings),
        scene_(crossings.scene()),
        weapon_(scene_.weapons[flight.weapon]),
        flight_(flight),
        step_(step),
        leg_(next_leg(scene_, flight, step)) {}

  /// Flies the leg, unless the crossings run out. Calls `report(hit)` for each hit, or without
  /// `detailed` for those that harm.
  template <class Report>
  SALVO_HD void fly(bool detailed, Report report) {
    const float range_left = weapon_.range - static_cast<float>(flight_.motion.travelled);
    const Bullet bullet{.penetration = flight_.penetration,
                        .most_pierced = weapon_.pierce.count,
                        .range = max(leg_.offset + range_left, leg_.ray.end),
                        .pierced = flight_.pierced,
                        .replay_to = leg_.offset,
                        .reported_to = flight_.passing.traced,
                        .favoured_entity = flight_.favoured.entity,
                        .favoured_part = flight_.favoured.part,
                        .is_blunt = weapon_.thickness.radius > 0};
    ContactRoom room;
    RayFlight ray(crossings_, bullet, room);
    const RayOutcome outcome = ray.fly([&](const Crossing& at) { return bounces_off(at); });
    if (crossings_.ran_out()) return;

    flight_.penetration = outcome.penetration_left;
    flight_.pierced = outcome.pierced;
    const bool is_stopped = outcome.stopped != 0;
    Arrival arrival{};
    if (is_stopped) arrival = arrive(ray.last_crossing(), ray.was_deflected());
    report_hits(ray, outcome, arrival.slides, detailed, report);

    if (!is_stopped) {
      pass_on(ray.contacts());
    } else if (ray.was_deflected()) {
      rebound(ray.last_crossing(), arrival);
    } else {
      stop(ray.last_crossing(), arrival);
    }
    if (flight_.goes_on() && (flight_.hits >= kMaxFlightHits || flight_.harmed_count == kMaxHarmed))
      flight_.status = FlightStatus::kExpired;
  }

 private:
  /// A projectile at a surface that it does not pass.
  struct Arrival {
    Motion motion;  ///< A little short of the surface.
    Vec3d normal;
    Vec3d surface_velocity;
    double missing_gap;  ///< How much nearer to the surface it is than it should be.
    bool slides;
  };

  [[nodiscard]] SALVO_HD bool bounces_off(const Crossing& at) const {
    const Bounce& bounce = weapon_.projectile.bounce;
    if (!has_bounces_left(bounce, flight_) || (at.role() == Role::kHitbox && !bounce.off_hitboxes))
      return false;
    if (bounce.max_degrees >= 90) return true;
    const Vec3 normal = touch_at(crossings_.filter(), at, leg_.ray).normal;
    return -dot(normal, leg_.ray.direction) <= sincos_degrees(bounce.max_degrees).sin;
  }

  [[nodiscard]] SALVO_HD double share_of_leg(float distance) const {
    return leg_.length > 0 ? clamp((distance - leg_.offset) / leg_.length, 0, 1) : 0;
  }

  [[nodiscard]] SALVO_HD double age_at(float distance) const {
    const double start = flight_.motion.age_seconds;
    return start + (leg_.end.age_seconds - start) * share_of_leg(distance);
  }

  [[nodiscard]] SALVO_HD Motion motion_at(float distance) const {
    const Motion& from = flight_.motion;
    const double share = share_of_leg(distance);
    const double age = age_at(distance);
    return {from.position + (leg_.end.position - from.position) * share,
            next_move(scene_, flight_, step_, age - from.age_seconds).velocity, age,
            from.travelled + (leg_.end.travelled - from.travelled) * share};
  }

  [[nodiscard]] SALVO_HD Arrival arrive(const Crossing& at, bool is_deflected) const {
    const Projectile& projectile = weapon_.projectile;
    const float gap = contact_gap(scene_, projectile, leg_.ray.origin);
    const Touch touch = touch_at(crossings_.filter(), at, leg_.ray, gap / 4);
    const float distance =
        max(distance_short_of(leg_.ray, at.distance, touch.normal, is_deflected ? gap : 4 * gap),
            leg_.offset);
    const float kept_gap = touch.gap - radius_at(crossings_.filter(), at) -
                           (at.distance - distance) * dot(touch.normal, leg_.ray.direction);
    const Vec3d normal = to_double(touch.normal);
    Arrival arrival{
        motion_at(distance), normal / length(normal), {}, max(1.5F * gap - kept_gap, 0.5F * gap)};
    if (!is_deflected) return arrival;

    if (!at.is_level()) {
      const TimelinePlace place =
          place_of(scene_, clock_of(scene_, flight_, at.entity) + step_.middle_seconds);
      arrival.surface_velocity =
          velocity_of(at.owner(), at.part,
                      to_local(part_in_world(at.owner(), at.part), touch.position), place.seconds);
    }
    // Falling through the gap that it was given is no bounce, whatever `rest_speed` is.
    const double speed = -dot(arrival.motion.velocity - arrival.surface_velocity, arrival.normal);
    arrival.slides = speed < projectile.bounce.rest_speed ||
                     speed <= square_root(8.0 * projectile.gravity * gap);
    return arrival;
  }

  /// Notes what a contact harms, and returns whether the flight had not harmed that yet.
  [[nodiscard]] SALVO_HD bool note_harm(const Crossing& at) {
    const PartRef harmed{at.entity, at.role() == Role::kHitbox ? kNone : at.part};
    for (uint32_t n = 0; n < flight_.harmed_count; ++n) {
      const PartRef earlier = flight_.harmed[n];
      if (earlier.entity == at.entity &&
          (n < flight_.harmed_before_bounce || earlier.part == harmed.part))
        return false;
    }
    if (flight_.harmed_count == kMaxHarmed) return false;
    flight_.harmed[flight_.harmed_count++] = harmed;
    return true;
  }

  template <class Report>
  SALVO_HD void report_hits(const RayFlight& ray, const RayOutcome& outcome, bool slides,
                            bool detailed, Report report) {
    PartRef enclosing[kMaxEnclosing];
    uint32_t enclosing_count = 0;
    for (const Contact& met : ray.contacts()) {
      const Crossing& at = met.at;
      const bool is_bounce = ray.was_deflected() && &met + 1 == ray.contacts().end();
      if (at.role() == Role::kVolume || at.role() == Role::kCosmetic) {
        if (enclosing_count == kMaxEnclosing) continue;
        enclosing[enclosing_count++] = {at.entity, at.part};
        if (was_enclosed_by(at)) continue;
      }
      if (met.is_replayed || (is_bounce && slides)) continue;

      Contact contact = met;
      if (contact.harm != Harm::kHarmless && !note_harm(at)) contact.harm = Harm::kHarmless;
      const uint32_t ordinal = flight_.hits++;
      if (!detailed && contact.harm == Harm::kHarmless) continue;
      const auto travelled = static_cast<float>(flight_.motion.travelled);
      Hit hit = hit_of(crossings_.filter(), weapon_, leg_.ray, contact, {leg_.offset, travelled},
                       detailed);
      if (hit.kind == HitKind::kVolume) {
        const float end =
            outcome.stopped != 0 ? outcome.distance - leg_.offset : weapon_.range - travelled;
        hit.exit_distance = min(hit.exit_distance, end);
      }
      hit.ray = flight_.ray;
      hit.distance += travelled;
      if (hit.exit_distance != kNoExit) hit.exit_distance += travelled;
      hit.damage *= flight_.damage_scale;
      const QueryFilter& filter = crossings_.filter();
      const Moment moment =
          contains(filter.present, at.entity) ? filter.present_moment : filter.moment;
      report(FlightHit{hit, flight_.view_time + age_at(at.distance), 0, ordinal, moment.interval,
                       is_bounce ? 1U : 0U});
    }
    flight_.enclosing_count = enclosing_count;
    for (uint32_t n = 0; n < enclosing_count; ++n) flight_.enclosing[n] = enclosing[n];
  }

  [[nodiscard]] SALVO_HD bool was_enclosed_by(const Crossing& at) const {
    for (uint32_t n = 0; n < flight_.enclosing_count; ++n) {
      if (flight_.enclosing[n].entity == at.entity && flight_.enclosing[n].part == at.part)
        return true;
    }
    return false;
  }

  SALVO_HD void pass_on(const Contacts& contacts) {
    const float end = leg_.offset + leg_.length;
    const bool is_inside = contacts.is_passing_at(end - overlap_of(leg_)) && leg_.ray.end > 0;
    flight_.passing =
        is_inside ? Passing{leg_.ray.origin, leg_.ray.direction, end, leg_.ray.end} : Passing{};
    end_step(weapon_.projectile, leg_.end, leg_.is_out_of_range, flight_, step_);
  }

  SALVO_HD void stop(const Crossing& at, const Arrival& arrival) {
    if (weapon_.projectile.sticks) return come_to_rest(at, arrival);
    flight_.motion = motion_at(at.distance);
    flight_.status = FlightStatus::kHit;
    flight_.anchor = {at.entity, at.part};
    flight_.anchor_point = to_float(arrival.motion.position);
  }

  SALVO_HD void come_to_rest(const Crossing& at, const Arrival& arrival) {
    flight_.motion = arrival.motion;
    flight_.motion.velocity = {};
    flight_.passing = {};
    flight_.status = FlightStatus::kResting;
    flight_.anchor = {at.entity, at.part};
    flight_.anchor_point = {};
    if (!at.is_level())
      flight_.anchor_point =
          to_local(part_in_world(at.owner(), at.part), to_float(arrival.motion.position));
    // The part was seen at the middle of this step, so it is there.
    (void)ride(scene_, step_.middle_seconds, step_.end_seconds, flight_);
  }

  SALVO_HD void rebound(const Crossing& at, const Arrival& arrival) {
    const Projectile& projectile = weapon_.projectile;
    const Bounce& bounce = projectile.bounce;
    const Vec3d up = to_double(up_of(scene_.rules.space));
    Vec3d velocity = arrival.motion.velocity - arrival.surface_velocity;
    step_.planes.add(arrival.normal);
    step_.way_out = step_.planes.way_out(arrival.missing_gap);
    if (arrival.slides) {
      velocity = step_.planes.rubbed(velocity, bounce.friction);
    } else {
      velocity = bounced(bounce, velocity, arrival.normal);
      // The way out is paid for with speed, so that it adds no energy.
      const double squared = dot(velocity, velocity);
      const double lift = 2 * projectile.gravity * max(dot(step_.way_out, up), 0.0);
      if (lift > 0)
        velocity = squared > lift ? velocity * square_root(1 - lift / squared) : Vec3d{};
      flight_.bounces += 1;
      flight_.damage_scale *= bounce.damage_scale;
      flight_.harmed_before_bounce = flight_.harmed_count;
      flight_.favoured = {};
    }
    if (length(velocity) < bounce.rest_speed && dot(arrival.normal, up) >= kLeastRestingCosine)
      return come_to_rest(at, arrival);

    velocity = velocity + arrival.surface_velocity;
    flight_.motion = arrival.motion;
    flight_.motion.velocity = velocity / max(max_abs(velocity) / kMaxThrownSpeed, 1.0);
    flight_.passing = {};
    step_.slides = arrival.slides;
    step_.surface_velocity = arrival.surface_velocity;
    if (++step_.contacts < kMaxStepContacts) return;
    flight_.stalled_steps += 1;
    Motion stalled = flight_.motion;
    stalled.age_seconds = step_.end_seconds;
    end_step(projectile, stalled, false, flight_, step_);
  }

  CrossingList& crossings_;
  const SceneView& scene_;
  const WeaponView& weapon_;
  FlightState& flight_;
  Step& step_;
  Leg leg_;
};

}  // namespace salvo
