#include "host/backends/reference/reference_backend.h"

#include "host/span.h"
#include "host/threads/float_mode.h"
#include "kernels/pipeline/steps.h"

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
  for (const Shot& shot : task.shots) output.shots.push_back(begin_shot(scene, shot, search_));
  for (uint32_t i = 0; i < task.shots.size; ++i)
    run_recoil_chain(scene, &task.shots[i], &output.shots[i]);

  for (uint32_t i = 0; i < task.shots.size; ++i) {
    const Shot& shot = task.shots[i];
    ShotOutcome& outcome = output.shots[i];
    aim_shot(scene, shot, outcome);
    assist_shot(scene, shot, search_, outcome);

    const QueryFilter filter = filter_of(scene, shot, search_);
    std::vector<Hit> hits;
    Assisted strongest = outcome.assist;
    for (uint32_t index = 0; index < outcome.ray_count; ++index) {
      Ray ray = expand_ray(scene, shot, outcome, index);
      const Assisted assisted = assist_ray(scene, shot, outcome, search_, ray);
      strongest = stronger(strongest, assisted);

      Hit room[kMaxCrossings];
      HitLog log{{room, kMaxCrossings}, task.detail == Detail::kHits, 0};
      const RayOutcome flown =
          fly_ray(filter, shot, index, ray, assisted, first_crossings(filter, ray), log);
      if (task.detail != Detail::kDamage) output.rays.push_back(flown);
      hits.insert(hits.end(), room, room + log.count);
    }
    outcome.assist = strongest;

    if (const uint32_t rounds = task.trials.rounds; rounds > 0) {
      output.trials.resize(i / rounds + 1);
      add_round(task.trials, i % rounds, outcome.no_path != 0, span_of(hits), output.trials.back());
      continue;
    }
    std::vector<Damage> totals(hits.size());
    finish_shot(span_of(hits), task.detail, totals.data(), outcome);
    output.damage.insert(output.damage.end(), totals.begin(),
                         totals.begin() + outcome.damage_count);
    output.hits.insert(output.hits.end(), hits.begin(), hits.begin() + outcome.hit_count);
  }
  if (task.trials.rounds > 0) output.shots.clear();
}

void ReferenceBackend::cast(const CastTask& task) const {
  const SceneView scene = task.scene->view();
  const QueryFilter filter = filter_of(scene, task.query, search_);
  for (uint32_t i = 0; i < task.ray_count; ++i) {
    const Ray ray = cast_ray(task.query, task.columns, i);
    const TriangleHit level = search_level(filter, {ray, 0, task.query.any_hit});
    finish_cast(filter, task.query, ray, level, task.columns, i);
  }
}

void ReferenceBackend::sight(const SightTask& task) const {
  const SceneView scene = task.scene->view();
  uint8_t* seen = task.seen;
  for (const uint32_t viewer : ids_of(scene, task.query.viewers)) {
    const Eyes eyes = eyes_of(scene, task.query, search_, viewer);
    for (const uint32_t target : ids_of(scene, task.query.targets)) {
      *seen++ = sees(scene, task.query, search_, viewer, eyes, target) ? 1 : 0;
    }
  }
}

}  // namespace salvo
