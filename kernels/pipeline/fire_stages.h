// The stages of a shot, from its aim to its damage.
#pragma once

#include "kernels/ballistics/trial.h"
#include "kernels/pipeline/shot_steps.h"
#include "kernels/pipeline/wave.h"

namespace salvo {

/// Consecutive shots of one task. Recoil chains may lead out of them, to the task's others.
struct FireSlice {
  const SceneView* scene;
  const Shot* shots;
  ShotOutcome* outcomes;
  uint32_t first;  ///< Among the shots of all slices.
  Detail detail;
  Trials trials;
  uint32_t first_trial;
};

/// One of them.
struct ShotRef {
  const SceneView* scene;
  const Shot* shot;
  ShotOutcome* outcome;
  Detail detail;
};

[[nodiscard]] SALVO_HD inline ShotRef find_shot(Span<const FireSlice> slices, uint32_t shot) {
  const FireSlice& slice = slices[slice_holding(shot, slices)];
  const uint32_t own = shot - slice.first;
  return {slice.scene, slice.shots + own, slice.outcomes + own, slice.detail};
}

/// For each shot. One that needs a touch check has no path until the check finds one.
struct BeginShots {
  Span<const FireSlice> slices;

  SALVO_HD void operator()(uint32_t index) const {
    const auto [scene, shot, outcome, detail] = find_shot(slices, index);
    *outcome = first_outcome(*scene, *shot, needs_touch_check(*scene, *shot));
  }
};

/// For each shot: queues the line from its eye to its muzzle, if it has an eye.
struct QueueMuzzleLines {
  Span<const FireSlice> slices;
  RayQueue lines;
  // For each line.
  QueryFilter* filters;
  ShotOutcome** outcomes;

  SALVO_HD void operator()(uint32_t index) const {
    const auto [scene, shot, outcome, detail] = find_shot(slices, index);
    if (!shot->has_eye) return;
    const uint32_t line = lines.reserve();
    lines.set(line, segment_between(shot->eye, shot->origin), line);
    filters[line] = filter_of(*scene, *shot);
    outcomes[line] = outcome;
  }
};

/// The responder of such a line.
struct PlaceMuzzle {
  ShotOutcome* const* outcomes;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    const Vec3 origin = unobstructed_origin(crossings, outcomes[line]->origin);
    if (!crossings.ran_out()) outcomes[line]->origin = origin;
  }
};

/// For each shot.
struct RunRecoilChains {
  Span<const FireSlice> slices;

  SALVO_HD void operator()(uint32_t index) const {
    const auto [scene, shot, outcome, detail] = find_shot(slices, index);
    run_recoil_chain(*scene, shot, outcome);
  }
};

/// The state of some shots and of their paths: one for each ray fired.
struct Paths {
  // For each shot.
  Span<ShotRef> shots;
  QueryFilter* filters;
  QueryFilter* thick_filters;  ///< For the rays themselves. Null unless some are thick.
  uint32_t* first_rays;        ///< With one more, for the total. A scan makes them from counts.

  // For each path. A ray's filter index is its shot's index.
  Rays rays;
  Assisted* assists;     ///< Null unless some shot is assisted per ray.
  RayOutcome* outcomes;  ///< Null unless some shot asks for them.
  IndexRange* hit_ranges;

  Queue<Hit> hits;

  /// Calls `visit(hit)` for each of a shot's hits, in the order of its rays.
  template <class Visit>
  SALVO_HD void for_each_hit(uint32_t shot, Visit visit) const {
    for (uint32_t ray = first_rays[shot], end = first_rays[shot + 1]; ray < end; ++ray) {
      const IndexRange range = hit_ranges[ray];
      for (uint32_t n = 0; n < range.count; ++n) visit(hits[range.first + n]);
    }
  }
};

/// For each shot.
struct AimShots {
  Span<const FireSlice> slices;
  Paths paths;

  SALVO_HD void operator()(uint32_t index) const {
    const ShotRef ref = paths.shots[index] = find_shot(slices, index);
    aim_shot(*ref.scene, *ref.shot, *ref.outcome);
    QueryFilter filter = filter_of(*ref.scene, *ref.shot);
    // A ray that starts behind its bullet passes the walls there, so its first says nothing.
    filter.entities_only = ref.detail == Detail::kDamage && ref.shot->inside == 0 &&
                           cannot_turn_or_explode(*ref.scene, *ref.shot);
    // A projectile's rays only give directions.
    if (weapon_of(*ref.scene, *ref.shot).projectile.enabled) filter.roles = 0;
    paths.filters[index] = filter;
    if (paths.thick_filters != nullptr) {
      filter.entities_only = false;
      paths.thick_filters[index] = ray_filter(filter, weapon_of(*ref.scene, *ref.shot));
    }
    paths.first_rays[index] = ref.outcome->ray_count;
    if (index == 0) paths.first_rays[paths.shots.size] = 0;
  }
};

/// For each path.
struct SpawnRays {
  Paths paths;

  SALVO_HD void operator()(uint32_t ray) const {
    spawn(slice_holding(ray, paths.shots.size, [&](uint32_t n) { return paths.first_rays[n]; }),
          ray);
  }

  SALVO_HD void spawn(uint32_t shot, uint32_t ray) const {
    const ShotRef ref = paths.shots[shot];
    paths.rays.set(
        ray, spawn_ray(*ref.scene, *ref.shot, *ref.outcome, ray - paths.first_rays[shot]), shot);
  }
};

/// The responder of a path.
struct FlyPath {
  Paths paths;

  SALVO_HD void operator()(uint32_t ray, TriangleHit /*level*/, CrossingList& crossings) const {
    const uint32_t shot = paths.rays.filter_indices[ray];
    const ShotRef ref = paths.shots[shot];
    const bool per_ray = paths.assists != nullptr && is_assisted_per_ray(*ref.scene, *ref.shot);
    const auto reserve = [&](uint32_t count) -> Hit* {
      const uint32_t first = count > 0 ? paths.hits.reserve(count) : 0;
      paths.hit_ranges[ray] = {first, count};
      return first != kNone ? paths.hits.items + first : nullptr;
    };
    const RayOutcome outcome = fly_ray(crossings, *ref.shot, ray - paths.first_rays[shot],
                                       per_ray ? paths.assists[ray] : ref.outcome->assist,
                                       ref.detail == Detail::kHits, reserve);
    if (paths.outcomes != nullptr && !crossings.ran_out()) paths.outcomes[ray] = outcome;
  }
};

/// For each shot: sums its damage by entity, and puts its hits in order.
struct ReduceShots {
  Paths paths;
  Slots places;       ///< As many as there are hits.
  uint32_t* firsts;   ///< For each shot, its place among the hits.
  Damage* damage;     ///< kMostDamagePerHit for each place.
  Hit* ordered_hits;  ///< Null unless some shot asks for them.

  SALVO_HD void operator()(uint32_t shot) const {
    const ShotRef ref = paths.shots[shot];
    const uint32_t first_ray = paths.first_rays[shot];
    const uint32_t end_ray = paths.first_rays[shot + 1];
    if (paths.assists != nullptr && is_assisted_per_ray(*ref.scene, *ref.shot)) {
      Assisted strongest{};
      for (uint32_t ray = first_ray; ray < end_ray; ++ray) {
        strongest = stronger(strongest, paths.assists[ray]);
      }
      ref.outcome->assist = strongest;
    }

    uint32_t room = 0;
    for (uint32_t ray = first_ray; ray < end_ray; ++ray) room += paths.hit_ranges[ray].count;
    const uint32_t first = firsts[shot] = room > 0 ? places.reserve(room) : 0;
    uint32_t damage_count = 0;
    uint32_t hit_count = 0;
    if (room > 0) {
      paths.for_each_hit(shot, [&](const Hit& hit) {
        damage_count = add_damage(weapon_of(*ref.scene, *ref.shot), hit,
                                  damage + uint64_t{kMostDamagePerHit} * first, damage_count);
        if (ref.detail == Detail::kHits) ordered_hits[first + hit_count++] = hit;
      });
    }
    ref.outcome->damage_count = damage_count;
    ref.outcome->hit_count = hit_count;
  }
};

/// For each trial of an estimate.
struct ReduceTrials {
  Span<const FireSlice> slices;
  Paths paths;
  TrialOutcome* trials;

  SALVO_HD void operator()(uint32_t trial) const {
    const FireSlice slice = slices[slice_holding(
        trial, slices.size, [&](uint32_t n) { return slices[n].first_trial; })];
    TrialOutcome outcome;
    for (uint32_t round = 0; round < slice.trials.rounds; ++round) {
      const uint32_t shot = slice.first + (trial - slice.first_trial) * slice.trials.rounds + round;
      add_round(
          slice.trials, round, paths.shots[shot].outcome->no_path != 0,
          [&](auto visit) { paths.for_each_hit(shot, visit); }, outcome);
    }
    trials[trial] = outcome;
  }
};

}  // namespace salvo
