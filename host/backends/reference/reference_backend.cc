#include "host/backends/reference/reference_backend.h"

#include <algorithm>

#include "host/backends/reference/plain_assist.h"
#include "host/threads/float_mode.h"
#include "kernels/pipeline/shot_steps.h"

namespace salvo {

void ReferenceBackend::run(const Batch& batch) {
  const StandardFloatMode mode;
  for (const FireTask& task : batch.fires) fire(task);
  for (const CastTask& task : batch.casts) cast(task);
  for (const SightTask& task : batch.sights) sight(task);
}

void ReferenceBackend::fire(const FireTask& task) const {
  const SceneView scene = task.scene->view();
  FireOutput& output = *task.output;
  output = {};
  for (const Shot& shot : task.shots) {
    const bool no_path = needs_touch_check(scene, shot) && !has_path(scene, shot);
    output.shots.push_back(first_outcome(scene, shot, no_path));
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

    std::vector<Damage> totals(hits.size());
    for (const Hit& hit : hits) {
      outcome.damage_count = add_damage(hit, totals.data(), outcome.damage_count);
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
bool ReferenceBackend::has_path(const SceneView& scene, const Shot& shot) const {
  const QueryFilter filter = filter_of(scene, shot);
  const TargetVoxels voxels(find_entity(filter, shot.target), scene.rules.voxel_size);
  const auto gets_through = [&](CrossingList& crossings) {
    return !dry_run(crossings, weapon_of(scene, shot)).stopped;
  };
  for (uint32_t n = 0; n < voxels.count(); ++n) {
    if (!voxels.is_occupied(voxels[n])) continue;
    const Ray line = voxels.line_to(shot.origin, shot.min_distance, voxels[n]);
    if (scene.voxels.empty() ? tracer_.trace(touch_filter(filter), line, gets_through)
                             : voxels.has_voxel_path(scene, shot.origin, voxels[n])) {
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
    return PlainAssist(tracer_, filter, weapon_of(scene, shot), aim_line(scene, shot, direction));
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

    const RayOutcome flown = tracer_.trace(filter, ray, [&](CrossingList& crossings) {
      return fly_ray(crossings, shot, index, assisted, detail == Detail::kHits, reserve);
    });
    if (detail != Detail::kDamage) output.rays.push_back(flown);
  }
  return hits;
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
        write_closest_hit(scene, ray, hit, task.columns, row);
      }
      return hit.exists();
    });
  }
}

void ReferenceBackend::sight(const SightTask& task) const {
  const SceneView scene = task.scene->view();
  const SightQuery& query = task.query;
  uint8_t* seen = task.seen;
  for (const uint32_t viewer : ids_of(scene, query.viewers)) {
    const auto sees = [&](Vec3 from, Vec3 to, uint32_t target) {
      return tracer_.trace(filter_of(scene, query, viewer, target), segment_between(from, to),
                           is_clear);
    };
    const QueryFilter filter = filter_of(scene, query, viewer, 0);
    std::vector<Vec3> eyes{own_eye(find_entity(filter, viewer))};
    for (uint32_t n = 1; n < eye_count(query); ++n) {
      const Vec3 eye = nth_eye(query, eyes[0], n);
      if (sees(eyes[0], eye, 0)) eyes.push_back(eye);
    }

    for (const uint32_t id : ids_of(scene, query.targets)) {
      const PosedEntity target = find_entity(filter, id);
      bool is_seen = false;
      if (id != viewer && is_in_range(query, eyes[0], bounds_center(target))) {
        for_each_sight_point(target, query.margin, [&](Vec3 point) {
          for (const Vec3 eye : eyes) is_seen = is_seen || sees(eye, point, id);
        });
      }
      *seen++ = is_seen ? 1 : 0;
    }
  }
}

}  // namespace salvo
