// The steps of a shot as functors over an index, for all of a batch's Fire tasks at once.
#pragma once

#include "kernels/ballistics/trial.h"
#include "kernels/pipeline/steps.h"
#include "kernels/pipeline/trace_step.h"

namespace salvo {

/// A ray with more hits than this flies a second time, once there is room for them all.
inline constexpr uint32_t kKeptHits = 3;

struct FireTaskView {
  const SceneView* scene;
  uint32_t first_shot;
  Detail detail;
  Trials trials;
  uint32_t first_trial;
};

/// Where a task's results begin.
struct FireTaskStart {
  uint32_t ray, hit;
};

/// `ray_starts`, `hit_starts` and `damage_starts` first hold counts, which a scan turns into
/// running totals. The first two have an extra entry at the end, for the whole.
struct DeviceFires {
  Span<const FireTaskView> tasks;
  Span<const Shot> shots;
  FireTaskStart* task_starts;  ///< One more than there are tasks.

  // For each shot.
  ShotOutcome* outcomes;
  uint32_t* ray_starts;
  uint32_t* damage_starts;

  // For each ray.
  RayQueue queue;
  uint32_t* ray_shots;
  Assisted* ray_assists;  ///< Null unless some shot is assisted per ray.
  RayOutcome* ray_outcomes;
  Hit* kept_hits;  ///< kKeptHits each.
  uint32_t* hit_starts;

  // For each hit.
  Hit* hits;
  Damage* loose_damage;  ///< A shot's entries begin where its hits do.
  Damage* damage;

  TrialOutcome* trials;

  [[nodiscard]] SALVO_HD uint32_t task_of(uint32_t shot) const {
    return owner_of(shot, tasks.size, [&](uint32_t task) { return tasks[task].first_shot; });
  }
  [[nodiscard]] SALVO_HD const SceneView& scene_of(uint32_t shot) const {
    return *tasks[task_of(shot)].scene;
  }
  [[nodiscard]] SALVO_HD uint32_t first_hit_of(uint32_t shot) const {
    return hit_starts[ray_starts[shot]];
  }
};

/// For each shot, in a batch where none needs a touch check.
struct BeginShots {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    work.outcomes[shot] = first_outcome(work.scene_of(shot), work.shots[shot], false);
  }
};

/// For each shot, in any other batch.
struct BeginTacticalShots {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    work.outcomes[shot] = begin_shot(work.scene_of(shot), work.shots[shot], compact_search());
  }
};

/// For each shot.
struct RunRecoilChains {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    run_recoil_chain(work.scene_of(shot), &work.shots[shot], &work.outcomes[shot]);
  }
};

/// For each shot.
struct AimShots {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    aim_shot(work.scene_of(shot), work.shots[shot], work.outcomes[shot]);
    work.ray_starts[shot] = work.outcomes[shot].ray_count;
    if (shot == 0) work.ray_starts[work.shots.size] = 0;
  }
};

/// For each shot.
struct AssistShots {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    assist_shot(work.scene_of(shot), work.shots[shot], compact_search(), work.outcomes[shot]);
  }
};

/// For each ray that there may be, and one more.
struct ExpandRays {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t ray) const {
    work.hit_starts[ray] = 0;
    if (ray >= *work.queue.count) return;
    const uint32_t shot =
        owner_of(ray, work.shots.size, [&](uint32_t other) { return work.ray_starts[other]; });
    const uint32_t task = work.task_of(shot);
    work.ray_shots[ray] = shot;
    work.queue.tasks[ray] = task;
    work.queue.rays[ray] = expand_ray(*work.tasks[task].scene, work.shots[shot],
                                      work.outcomes[shot], ray - work.ray_starts[shot]);
  }
};

/// For each ray that there may be.
struct AssistRays {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t ray) const {
    if (ray >= *work.queue.count) return;
    const uint32_t shot = work.ray_shots[ray];
    work.ray_assists[ray] = assist_ray(*work.tasks[work.queue.tasks[ray]].scene, work.shots[shot],
                                       work.outcomes[shot], compact_search(), work.queue.rays[ray]);
  }
};

/// For each ray that there may be, twice. The first pass counts a ray's hits and keeps the first
/// few. The second puts them in their places.
struct FlyRays {
  DeviceFires work;
  bool is_second_pass;

  SALVO_HD void operator()(uint32_t index) const {
    if (index >= *work.queue.count) return;
    Hit* const kept = work.kept_hits + kKeptHits * index;
    Span<Hit> room{kept, kKeptHits};
    if (is_second_pass) {
      const uint32_t start = work.hit_starts[index];
      room = {work.hits + start, work.hit_starts[index + 1] - start};
      if (room.size <= kKeptHits) {
        for (uint32_t n = 0; n < room.size; ++n) room[n] = kept[n];
        return;
      }
    }
    const FireTaskView task = work.tasks[work.queue.tasks[index]];
    const uint32_t shot = work.ray_shots[index];
    const QueryFilter filter = filter_of(*task.scene, work.shots[shot], compact_search());
    const Ray ray = work.queue.rays[index];
    const Assisted assisted =
        work.ray_assists != nullptr ? work.ray_assists[index] : work.outcomes[shot].assist;
    HitLog log{room, task.detail == Detail::kHits, 0};
    const RayOutcome outcome =
        fly_ray(filter, work.shots[shot], index - work.ray_starts[shot], ray, assisted,
                first_crossings(filter, ray, work.queue.level_hits[index]), log);
    if (is_second_pass) return;
    work.ray_outcomes[index] = outcome;
    work.hit_starts[index] = log.count;
  }
};

/// For each task, and one more.
struct FindTaskStarts {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t task) const {
    const uint32_t shot = task < work.tasks.size ? work.tasks[task].first_shot : work.shots.size;
    work.task_starts[task] = {work.ray_starts[shot], work.first_hit_of(shot)};
  }
};

/// For each shot.
struct FinishShots {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    ShotOutcome& outcome = work.outcomes[shot];
    if (work.ray_assists != nullptr) {
      for (uint32_t ray = work.ray_starts[shot]; ray < work.ray_starts[shot + 1]; ++ray) {
        outcome.assist = stronger(outcome.assist, work.ray_assists[ray]);
      }
    }
    const uint32_t first = work.first_hit_of(shot);
    finish_shot({work.hits + first, work.first_hit_of(shot + 1) - first},
                work.tasks[work.task_of(shot)].detail, work.loose_damage + first, outcome);
    work.damage_starts[shot] = outcome.damage_count;
  }
};

/// For each shot.
struct GatherDamage {
  DeviceFires work;

  SALVO_HD void operator()(uint32_t shot) const {
    const Damage* from = work.loose_damage + work.first_hit_of(shot);
    Damage* to = work.damage + work.damage_starts[shot];
    for (uint32_t n = 0; n < work.outcomes[shot].damage_count; ++n) to[n] = from[n];
  }
};

/// For each trial. Tasks of trials come after all others.
struct TallyTrials {
  DeviceFires work;
  uint32_t first_task;

  SALVO_HD void operator()(uint32_t trial) const {
    const FireTaskView* tasks = work.tasks.data + first_task;
    const FireTaskView task = tasks[owner_of(trial, work.tasks.size - first_task,
                                             [&](uint32_t at) { return tasks[at].first_trial; })];
    TrialOutcome outcome;
    for (uint32_t round = 0; round < task.trials.rounds; ++round) {
      const uint32_t shot =
          task.first_shot + (trial - task.first_trial) * task.trials.rounds + round;
      const uint32_t first = work.first_hit_of(shot);
      add_round(task.trials, round, work.outcomes[shot].no_path != 0,
                {work.hits + first, work.first_hit_of(shot + 1) - first}, outcome);
    }
    work.trials[trial] = outcome;
  }
};

}  // namespace salvo
