// Projectiles as a wavefront. In free flight the next steps are known beforehand, so each round
// scouts several at once with occlusion queries, skips those that are clear, and then flies the
// first that is not.
#pragma once

#include "kernels/ballistics/corridor.h"
#include "kernels/ballistics/impact.h"
#include "kernels/pipeline/wave.h"

namespace salvo {

/// Consecutive flights of one task.
struct FlightSlice {
  const SceneView* scene;
  const FlightState* before;
  FlightState* after;
  double until;
  uint32_t most_steps;
  uint32_t first;  ///< Among the flights of all slices.
  bool detailed;
};

/// A flight during one batch.
struct FlightPath {
  static constexpr uint32_t kMaxScouts = 32;
  static constexpr uint64_t kAllClear = ~uint64_t{0};

  const SceneView* scene;
  FlightState* state;
  FlightLimit limit;
  Step step;
  bool detailed;

  /// How many legs to scout. It follows how far the flight got last time.
  uint32_t scouts;
  /// The first leg that is not clear: its place in the flight's scouts, above its index in the
  /// queue.
  uint64_t blocked;
  Motion scouted_end;
  bool ends_out_of_range;

  [[nodiscard]] SALVO_HD const WeaponView& weapon() const { return scene->weapons[state->weapon]; }

  /// In a solid, or in smoke, the next leg is surely not clear.
  [[nodiscard]] SALVO_HD bool is_enclosed() const {
    return state->passing.traced > 0 || state->enclosing_count > 0;
  }
};

/// Legs, with room for a filter for each.
struct LegQueue {
  RayQueue rays;
  QueryFilter* filters;
  uint32_t* paths;

  SALVO_HD void push(const FlightPath& path, uint32_t index, const Ray& ray) const {
    const uint32_t leg = rays.reserve();
    rays.rays[leg] = ray;
    paths[leg] = index;
    set_filter(path, leg, path.step.middle_seconds);
  }

  SALVO_HD void set_filter(const FlightPath& path, uint32_t leg, double middle_seconds) const {
    filters[leg] = leg_filter(*path.scene, *path.state, rays.rays[leg].origin, middle_seconds);
    rays.filter_indices[leg] = leg;
  }
};

/// What a scout needs besides.
struct Scout {
  Motion start;
  double middle_seconds;
  uint32_t place;     ///< In its flight's scouts.
  uint32_t previous;  ///< The one before it there, or kNone.
};

struct ScoutQueue : LegQueue {
  Scout* scouts;
};

/// Thin and thick legs take different trace kernels.
template <class AnyQueue>
struct ByThickness {
  AnyQueue thin, thick;

  [[nodiscard]] SALVO_HD const AnyQueue& of(const FlightPath& path) const {
    return is_thick(path.weapon(), *path.state) ? thick : thin;
  }
};

/// The flights that have a leg to fly in the next round.
struct LiveFlights : Queue<uint32_t> {
  SALVO_HD void offer(FlightPath& path, uint32_t index) const {
    if (has_next_leg(*path.scene, path.limit, *path.state, path.step)) push(index);
  }
};

/// For each flight.
struct BeginFlights {
  Span<const FlightSlice> slices;
  FlightPath* paths;
  LiveFlights live;

  SALVO_HD void operator()(uint32_t index) const {
    const FlightSlice& slice = slices[slice_holding(index, slices)];
    FlightState& flight = slice.after[index - slice.first] = slice.before[index - slice.first];
    FlightPath& path = paths[index];
    path.scene = slice.scene;
    path.state = &flight;
    path.limit = FlightLimit::of(path.weapon().projectile, flight, slice.until, slice.most_steps);
    path.detailed = slice.detailed;
    path.scouts = FlightPath::kMaxScouts;
    resume_flight(*slice.scene, flight, path.step);
    live.offer(path, index);
  }
};

/// For each live flight: the pipeline's advance.
struct ScoutLegs {
  const uint32_t* live;
  FlightPath* paths;
  ByThickness<ScoutQueue> queues;
  uint32_t most_scouts;

  SALVO_HD void operator()(uint32_t item) const {
    const FlightPath& path = paths[live[item]];
    scout(live[item], [&](uint32_t place, const Motion& start, double end_seconds) {
      if (place == 0) return next_leg(*path.scene, *path.state, path.step);
      return free_leg(*path.scene, *path.state, start, end_seconds);
    });
  }

  /// `leg_at(place, start, end_seconds)` gives each of the flight's legs in turn.
  template <class LegAt>
  SALVO_HD void scout(uint32_t index, LegAt leg_at) const {
    FlightPath& path = paths[index];
    const FlightState& flight = *path.state;
    path.blocked = path.is_enclosed() ? 0 : FlightPath::kAllClear;
    if (path.is_enclosed()) return;

    const ScoutQueue& queue = queues.of(path);
    Motion start = flight.motion;
    double middle = path.step.middle_seconds;
    Leg leg = leg_at(0, start, path.step.end_seconds);
    const uint32_t first = queue.rays.reserve();
    uint32_t last = first;
    for (uint32_t place = 0, previous = kNone;; previous = last, last = queue.rays.reserve()) {
      queue.rays.set(last, leg.ray, first);
      queue.paths[last] = index;
      queue.scouts[last] = {start, middle, place, previous};
      start = leg.end;
      if (++place == fewer(path.scouts, most_scouts) || leg.is_out_of_range ||
          start.age_seconds >= flight.lifetime_seconds)
        break;
      const double end = end_of_step(path.weapon().projectile, flight, start.age_seconds);
      if (!path.limit.allows(flight, end)) break;
      middle = 0.5 * (start.age_seconds + end);
      leg = leg_at(place, start, end);
    }
    path.scouted_end = start;
    path.ends_out_of_range = leg.is_out_of_range;

    if (may_meet_entities(path, queue.scouts, first, last)) {
      for (uint32_t n = last; n != kNone; n = queue.scouts[n].previous)
        queue.set_filter(path, n, queue.scouts[n].middle_seconds);
    } else {
      queue.filters[first] = {
          .scene = path.scene, .roles = 0, .thickness = path.weapon().thickness};
    }
  }

  [[nodiscard]] SALVO_HD static bool may_meet_entities(const FlightPath& path, const Scout* scouts,
                                                       uint32_t first, uint32_t last) {
    if (!suits_corridor(path.weapon(), *path.state)) return true;
    Corridor corridor(scouts[first].start.position, path.scouted_end.position,
                      scouts[last].place + 1);
    for (uint32_t n = last; n != first; n = scouts[n].previous)
      corridor.add(scouts[n].place, scouts[n].start.position);
    return corridor.may_meet_entities(*path.scene, *path.state, scouts[first].middle_seconds,
                                      scouts[last].middle_seconds);
  }
};

/// The responder of a scout.
struct MarkBlocked {
  FlightPath* paths;
  ScoutQueue queue;

  SALVO_HD void operator()(uint32_t leg, TriangleHit level, CrossingList& crossings) const {
    if (level.triangle == kNone && !crossings.next(before_everything()).exists()) return;
    lower_to(&paths[queue.paths[leg]].blocked, uint64_t{queue.scouts[leg].place} << 32U | leg);
  }
};

/// For each live flight.
struct SkipClearLegs {
  const uint32_t* live;
  FlightPath* paths;
  ByThickness<const Scout*> scouts;
  ByThickness<LegQueue> blocked_legs;
  LiveFlights next_round;

  SALVO_HD void operator()(uint32_t item) const {
    const uint32_t index = live[item];
    FlightPath& path = paths[index];
    FlightState& flight = *path.state;
    const Projectile& projectile = path.weapon().projectile;
    if (path.blocked == FlightPath::kAllClear) {
      end_step(projectile, path.scouted_end, path.ends_out_of_range, flight, path.step);
      path.scouts = fewer(2 * path.scouts, FlightPath::kMaxScouts);
      if (flight.goes_on() && path.limit.allows(flight, path.step.end_seconds))
        next_round.push(index);
      return;
    }
    const auto clear_legs = static_cast<uint32_t>(path.blocked >> 32U);
    if (clear_legs > 0)
      end_step(projectile, scouts.of(path)[static_cast<uint32_t>(path.blocked)].start, false,
               flight, path.step);
    path.scouts = fewer(2 * clear_legs + 4, FlightPath::kMaxScouts);
    blocked_legs.of(path).push(path, index, next_leg(*path.scene, flight, path.step).ray);
  }
};

/// The responder of a leg that is not clear.
struct FlyLeg {
  FlightPath* paths;
  const uint32_t* leg_paths;
  Queue<FlightHit> hits;
  LiveFlights next_round;

  SALVO_HD void operator()(uint32_t leg, TriangleHit /*level*/, CrossingList& crossings) const {
    const uint32_t index = leg_paths[leg];
    FlightPath& path = paths[index];
    Impact(crossings, *path.state, path.step).fly(path.detailed, [&](FlightHit hit) {
      hit.flight = index;
      hits.push(hit);
    });
    if (!crossings.ran_out()) next_round.offer(path, index);
  }
};

}  // namespace salvo
