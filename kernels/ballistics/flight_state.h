// All that a projectile carries from one step to the next.
#pragma once

#include "kernels/ballistics/damage.h"
#include "kernels/ballistics/free_flight.h"
#include "kernels/scene/query_filter.h"
#include "kernels/scene/timeline.h"

namespace salvo {

/// A flight may have this many steps, from its launch to the end of its lifetime.
inline constexpr uint32_t kMaxFlightSteps = 1U << 20U;
/// After this many contacts in one step, a projectile spends the rest of the step where it is.
inline constexpr uint32_t kMaxStepContacts = 32;
/// A flight expires once it has had this many hits, or has harmed this many things.
inline constexpr uint32_t kMaxFlightHits = 1024;
inline constexpr uint32_t kMaxHarmed = 32;
/// It reports no more volumes and cosmetic parts than this that it is in at once.
inline constexpr uint32_t kMaxEnclosing = 8;
/// No surface throws a projectile faster than this along any axis.
inline constexpr double kMaxThrownSpeed = 1e9;

enum class FlightStatus : uint32_t { kMoving, kResting, kHit, kExpired, kCancelled };

struct PartRef {
  uint32_t entity;  ///< 0 for the level.
  uint32_t part;
};

/// While a projectile is inside a solid it keeps to the ray on which it entered, and every step
/// traces that ray again from the open. So it has the hits of one ray, wherever its steps end.
struct Passing {
  Vec3 origin;
  Vec3 direction;
  float distance;  ///< To the projectile.
  float traced;    ///< How far the last step looked. 0 in the open.
};

/// It is compared and hashed as bytes, so it has no padding.
struct FlightState {
  Motion motion;
  double lifetime_seconds;
  // Its shot's two clocks, at the launch.
  double view_time;
  double time;

  uint64_t shot;
  uint32_t shooter;
  uint32_t ray;
  uint32_t team;
  uint32_t weapon;
  IndexRange ignore;
  IndexRange present;
  PartRef favoured;  ///< As a Bullet's.
  float min_distance;

  FlightStatus status;
  float penetration;
  float damage_scale;  ///< From its bounces.
  uint32_t pierced;
  uint32_t bounces;
  uint32_t hits;
  uint32_t stalled_steps;  ///< Those that reached kMaxStepContacts.
  Passing passing;

  /// What it rests on, or what stopped it.
  PartRef anchor;
  /// At rest on an entity, its position in that part's frame. Once stopped, where a blast lies.
  Vec3 anchor_point;

  /// A part of kNone stands for all of an entity's hitboxes. The first `harmed_before_bounce` stand
  /// for their whole entities.
  uint32_t harmed_count;
  uint32_t harmed_before_bounce;
  uint32_t enclosing_count;
  PartRef harmed[kMaxHarmed];
  PartRef enclosing[kMaxEnclosing];  ///< Volumes and cosmetic parts that the last step reported.

  [[nodiscard]] SALVO_HD bool goes_on() const { return status <= FlightStatus::kResting; }
};

static_assert(std::has_unique_object_representations_v<PartRef> && sizeof(FlightState) == 552);

/// One thing that a projectile hit.
struct FlightHit {
  Hit hit;
  double time;
  uint32_t flight;    ///< Its index in a task.
  uint32_t ordinal;   ///< Among the hits of its whole flight.
  uint32_t interval;  ///< In which the entity was seen.
  uint32_t bounced;
};

[[nodiscard]] SALVO_HD inline uint64_t order_of(const FlightHit& hit) {
  return uint64_t{hit.flight} << 32U | hit.ordinal;
}

/// The world as a projectile sees it at some age.
[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene,
                                                    const FlightState& flight, double age_seconds) {
  QueryFilter filter{&scene, place_of(scene, flight.view_time + age_seconds).moment};
  filter.present = ids_of(scene, flight.present);
  filter.present_moment =
      flight.present.count > 0 ? place_of(scene, flight.time + age_seconds).moment : filter.moment;
  filter.ignore = ids_of(scene, flight.ignore);
  filter.source = flight.shooter;
  filter.team = flight.team;
  return filter;
}

/// The time at which it saw an entity at its launch.
[[nodiscard]] SALVO_HD inline double clock_of(const SceneView& scene, const FlightState& flight,
                                              uint32_t entity) {
  return contains(ids_of(scene, flight.present), entity) ? flight.time : flight.view_time;
}

[[nodiscard]] SALVO_HD inline double end_of_step(const Projectile& projectile,
                                                 const FlightState& flight, double age_seconds) {
  return end_of_step(projectile.step_seconds, flight.lifetime_seconds, age_seconds);
}

/// How far one batch may take a flight. A flight has the same bits wherever it is cut.
struct FlightLimit {
  double until;  ///< On its clocks. The second counts only if it has entities in `present`.
  double most_age_seconds;

  [[nodiscard]] SALVO_HD static FlightLimit of(const Projectile& projectile,
                                               const FlightState& flight, double until,
                                               uint32_t most_steps) {
    return {until, flight.motion.age_seconds + (most_steps + 0.5) * projectile.step_seconds};
  }

  [[nodiscard]] SALVO_HD static double later_clock(const FlightState& flight) {
    return flight.present.count > 0 ? max(flight.view_time, flight.time) : flight.view_time;
  }

  [[nodiscard]] SALVO_HD bool allows(const FlightState& flight, double age_seconds) const {
    return later_clock(flight) + age_seconds <= until && age_seconds <= most_age_seconds;
  }
};

}  // namespace salvo
