#include "host/backends/reference/reference_backend.h"

#include <algorithm>

#include "host/backends/reference/plain_assist.h"
#include "host/backends/reference/plain_blast.h"
#include "host/threads/float_mode.h"
#include "kernels/ballistics/impact.h"
#include "kernels/pipeline/shot_steps.h"

namespace salvo {

void ReferenceBackend::run(const Batch& batch) {
  const StandardFloatMode mode;
  for (const FireTask& task : batch.fires) fire(task);
  for (const CastTask& task : batch.casts) cast(task);
  for (const SightTask& task : batch.sights) sight(task);
  for (const FlightTask& task : batch.flights) fly(task);
  for (const BlastTask& task : batch.blasts) explode(task);
}

void ReferenceBackend::fire(const FireTask& task) const {
  const SceneView scene = task.scene->view();
  FireOutput& output = *task.output;
  output = {};
  for (const Shot& shot : task.shots) {
    Vec3 origin = shot.origin;
    if (shot.has_eye) {
      origin = tracer_.trace(filter_of(scene, shot), segment_between(shot.eye, origin),
                             [&](CrossingList& line) { return unobstructed_origin(line, origin); });
    }
    const bool no_path = needs_touch_check(scene, shot) && !has_path(scene, shot, origin);
    output.shots.emplace_back(first_outcome(scene, shot, no_path)).origin = origin;
  }
  for (uint32_t i = 0; i < task.shots.size; ++i) {
    run_recoil_chain(scene, &task.shots[i], &output.shots[i]);
  }

  const uint32_t rounds = task.trials.rounds;
  for (uint32_t i = 0; i < task.shots.size; ++i) {
    ShotOutcome& outcome = output.shots[i];
    const std::vector<Hit> hits = fire_shot(scene, task.shots[i], task.detail, outcome, output);
    if (rounds > 0) {
      output.trials.resize(i / rounds + 1);
      add_round(
          task.trials, i % rounds, outcome.no_path != 0,
          [&](auto visit) { std::ranges::for_each(hits, visit); }, output.trials.back());
      continue;
    }

    std::vector<Damage> totals(kMostDamagePerHit * hits.size());
    for (const Hit& hit : hits) {
      outcome.damage_count =
          add_damage(weapon_of(scene, task.shots[i]), hit, totals.data(), outcome.damage_count);
    }
    output.damage.insert(output.damage.end(), totals.begin(),
                         totals.begin() + outcome.damage_count);
    if (task.detail != Detail::kHits) continue;
    outcome.hit_count = static_cast<uint32_t>(hits.size());
    output.hits.insert(output.hits.end(), hits.begin(), hits.end());
  }
  if (rounds > 0) output.shots.clear();
}

/// The touch check.
bool ReferenceBackend::has_path(const SceneView& scene, const Shot& shot, Vec3 origin) const {
  const QueryFilter filter = filter_of(scene, shot);
  const TargetVoxels voxels(find_entity(filter, shot.target), scene.rules.voxel_size);
  const auto gets_through = [&](CrossingList& crossings) {
    return !dry_run(crossings, weapon_of(scene, shot)).stopped;
  };
  for (uint32_t n = 0; n < voxels.count(); ++n) {
    if (!voxels.is_occupied(voxels[n])) continue;
    const Ray line = voxels.line_to(origin, shot.min_distance, voxels[n]);
    if (scene.voxels.empty() ? tracer_.trace(touch_filter(filter), line, gets_through)
                             : voxels.has_voxel_path(scene, origin, voxels[n])) {
      return true;
    }
  }
  return false;
}

std::vector<Hit> ReferenceBackend::fire_shot(const SceneView& scene, const Shot& shot,
                                             Detail detail, ShotOutcome& outcome,
                                             FireOutput& output) const {
  const QueryFilter filter = filter_of(scene, shot);
  const auto assist_along = [&](Vec3 direction) {
    return PlainAssist(tracer_, filter, weapon_of(scene, shot),
                       aim_line(scene, shot, outcome, direction));
  };
  const bool per_ray = is_assisted_per_ray(scene, shot);

  aim_shot(scene, shot, outcome);
  if (is_assisted(scene, shot) && outcome.no_path == 0) {
    const PlainAssist assist = assist_along(outcome.direction);
    if (shot.controller) outcome.look_scale = assist.look_scale();
    if (!per_ray) outcome.assist = assist.magnetize(outcome.direction);
  }

  std::vector<Hit> hits;
  const auto reserve = [&](uint32_t count) {
    hits.resize(hits.size() + count);
    return hits.data() + (hits.size() - count);
  };
  for (uint32_t index = 0; index < outcome.ray_count; ++index) {
    Ray ray = spawn_ray(scene, shot, outcome, index);
    const Assisted assisted =
        per_ray ? assist_along(ray.direction).magnetize(ray.direction) : outcome.assist;
    outcome.assist = stronger(outcome.assist, assisted);

    const RayOutcome flown = tracer_.trace(
        ray_filter(filter, weapon_of(scene, shot)), ray, [&](CrossingList& crossings) {
          return fly_ray(crossings, shot, index, assisted, detail == Detail::kHits, reserve);
        });
    if (detail != Detail::kDamage) output.rays.push_back(flown);
  }
  return hits;
}

void ReferenceBackend::fly(const FlightTask& task) const {
  const SceneView scene = task.scene->view();
  FlightOutput& output = *task.output;
  output = {{task.flights.begin(), task.flights.end()}};
  for (uint32_t index = 0; index < task.flights.size; ++index) {
    FlightState& flight = output.flights[index];
    const FlightLimit limit = FlightLimit::of(scene.weapons[flight.weapon].projectile, flight,
                                              task.until, task.most_steps);
    const auto report = [&](const FlightHit& hit) { output.hits.emplace_back(hit).flight = index; };
    Step step;
    resume_flight(scene, flight, step);
    while (has_next_leg(scene, limit, flight, step)) {
      const Ray ray = next_leg(scene, flight, step).ray;
      tracer_.trace(leg_filter(scene, flight, ray.origin, step.middle_seconds), ray,
                    [&](CrossingList& crossings) {
                      Impact(crossings, flight, step).fly(task.detail == Detail::kHits, report);
                      return true;
                    });
    }
  }
}

void ReferenceBackend::explode(const BlastTask& task) const {
  task.victims->clear();
  for (uint32_t index = 0; index < task.detonations.size; ++index) {
    for (const BlastVictim& victim :
         blast_victims(tracer_, task.scene->view(), task.detonations[index])) {
      task.victims->emplace_back(victim).detonation = index;
    }
  }
}

void ReferenceBackend::cast(const CastTask& task) const {
  const SceneView scene = task.scene->view();
  const QueryFilter filter = filter_of(scene, task.query);
  for (uint32_t row = 0; row < task.ray_count; ++row) {
    const Ray ray = cast_ray(task.query, task.columns, row);
    tracer_.trace(filter, ray, [&](CrossingList& crossings) {
      const Crossing hit = crossings.next(before_everything());
      if (task.query.any_hit) {
        write_any_hit(hit.exists(), task.columns, row);
      } else {
        write_closest_hit(filter, ray, hit, task.columns, row);
      }
      return hit.exists();
    });
  }
}

std::vector<SightPoint> ReferenceBackend::sight_points(const SceneView& scene,
                                                       const SightQuery& query,
                                                       const PosedEntity& target) const {
  std::vector<SightPoint> points;
  points.reserve(corner_count(query.margin));
  const QueryFilter filter = corner_filter(scene, query.moment, target.state().id);
  for (uint32_t n = 0; n < corner_count(query.margin); ++n) {
    points.push_back(
        tracer_.trace(filter, line_to_corner(target, query.margin, n), stopped_corner));
  }
  PartPoints(target, scene.rules.space)
      .for_each([&](const SightPoint& point) { points.push_back(point); }, [](const Shape&) {});
  return points;
}

void ReferenceBackend::sight(const SightTask& task) const {
  const SceneView scene = task.scene->view();
  const SightQuery& query = task.query;
  const Span<const uint32_t> viewers = ids_of(scene, query.viewers);
  const Span<const uint32_t> targets = ids_of(scene, query.targets);
  const auto pose = [&](uint32_t id) { return find_entity(filter_of(scene, query, 0, 0), id); };
  const auto is_clear_between = [&](uint32_t viewer, uint32_t target, Vec3 from, Vec3 to) {
    return tracer_.trace(filter_of(scene, query, viewer, target), segment_between(from, to),
                         is_clear);
  };

  std::vector<SightSubject> subjects;
  std::vector<std::vector<Vec3>> eyes;
  for (const uint32_t viewer : viewers) {
    std::vector<Vec3>& own =
        eyes.emplace_back(1, subjects.emplace_back(as_viewer(pose(viewer))).position);
    for (uint32_t n = 1; n < eye_count(query); ++n) {
      const Vec3 eye = nth_eye(query, own[0], n);
      if (is_clear_between(viewer, 0, own[0], eye)) own.push_back(eye);
    }
  }

  uint8_t* seen = task.seen;
  for (const uint32_t id : targets) {
    const SightSubject target = as_target(pose(id));
    const std::vector<SightPoint> points = sight_points(scene, query, pose(id));
    for (uint32_t n = 0; n < viewers.size; ++n) {
      const auto sees_from = [&](Vec3 eye) {
        const AimFrame view = view_frame(scene.rules.space, eye, target.position);
        return std::ranges::any_of(points, [&](const SightPoint& point) {
          return is_clear_between(viewers[n], id, eye, seen_in(view, point));
        });
      };
      const bool is_seen =
          is_tested(query, subjects[n], target) && std::ranges::any_of(eyes[n], sees_from);
      *seen++ = is_seen ? 1 : 0;
    }
  }
}

}  // namespace salvo
