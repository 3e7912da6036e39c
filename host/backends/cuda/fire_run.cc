#include "host/backends/cuda/fire_run.h"

#include <algorithm>

namespace salvo {

FireRun::FireRun(const std::vector<FireTask>& tasks, ScenePacker& packer, Workspace& workspace)
    : workspace_(&workspace) {
  size_t shot_count = 0;
  for (const FireTask& task : tasks) {
    if (task.shots.empty()) {
      *task.output = {};
      continue;
    }
    tasks_.push_back(&task);
    shot_count += task.shots.size;
    const SceneView scene = task.scene->view();
    for (const Shot& shot : task.shots) survey(scene, shot);
  }
  if (tasks_.empty()) return;
  check_batch_size("shots or their rays", std::max(shot_count, most_rays_), kMaxDeviceFireRays);
  std::sort(tasks_.begin(), tasks_.end(), [](const FireTask* a, const FireTask* b) {
    return a->detail != b->detail ? a->detail > b->detail : a->trials.rounds < b->trials.rounds;
  });

  Upload& upload = workspace.upload();
  const auto shots = upload.reserve<Shot>(shot_count);
  const auto views = upload.reserve<FireTaskView>(tasks_.size());
  const auto searches = upload.reserve<LevelSearch>(tasks_.size());
  work_.shots.data = shots.on_device;
  work_.tasks.data = views.on_device;
  for (const FireTask* task : tasks_) {
    std::copy(task->shots.begin(), task->shots.end(), shots.staged + work_.shots.size);
    views.staged[work_.tasks.size] = {packer.pack(*task->scene), work_.shots.size, task->detail,
                                      task->trials, trial_count_};
    searches.staged[work_.tasks.size++] = {packer.level_of(*task->scene), false};
    work_.shots.size += task->shots.size;
    if (task->trials.rounds > 0) {
      trial_count_ += task->shots.size / task->trials.rounds;
    } else {
      plain_tasks_ = work_.tasks.size;
      plain_shots_ = work_.shots.size;
    }
  }
  take_memory(searches.on_device);
}

void FireRun::survey(const SceneView& scene, const Shot& shot) {
  most_rays_ += most_rays(scene, shot);
  has_touch_check_ = has_touch_check_ || needs_touch_check(scene, shot);
  has_recoil_ = has_recoil_ || weapon_of(scene, shot).recoil.enabled;
  has_assist_ = has_assist_ || is_assisted(scene, shot);
  has_assist_per_ray_ = has_assist_per_ray_ || is_assisted_per_ray(scene, shot);
}

void FireRun::take_memory(const LevelSearch* searches) {
  Workspace& space = *workspace_;
  const size_t shot_count = work_.shots.size;
  work_.task_starts = space.take<FireTaskStart>(tasks_.size() + 1);
  work_.outcomes = space.take<ShotOutcome>(shot_count);
  work_.ray_starts = space.take<uint32_t>(shot_count + 1);
  work_.damage_starts = space.take<uint32_t>(shot_count);
  work_.queue = space.take_queue(searches, work_.ray_starts + shot_count, most_rays_);
  work_.ray_shots = space.take<uint32_t>(most_rays_);
  work_.ray_assists = space.take<Assisted>(has_assist_per_ray_ ? most_rays_ : 0);
  work_.ray_outcomes = space.take<RayOutcome>(most_rays_);
  work_.kept_hits = space.take<Hit>(kKeptHits * most_rays_);
  work_.hit_starts = space.take<uint32_t>(most_rays_ + 1);
}

void FireRun::fire() {
  if (tasks_.empty()) return;
  Workspace& space = *workspace_;
  const uint32_t shots = work_.shots.size;
  const auto rays = static_cast<uint32_t>(most_rays_);
  space.launch(
      has_touch_check_ ? DeviceStep{BeginTacticalShots{work_}} : DeviceStep{BeginShots{work_}},
      shots);
  if (has_recoil_) space.launch(RunRecoilChains{work_}, shots);
  space.launch(AimShots{work_}, shots);
  if (has_assist_) space.launch(AssistShots{work_}, shots);
  space.stream().exclusive_scan(work_.ray_starts, shots + 1);

  space.launch(ExpandRays{work_}, rays + 1);
  if (has_assist_per_ray_) space.launch(AssistRays{work_}, rays);
  space.launch(TraceRays{work_.queue}, rays);
  space.launch(FlyRays{work_, false}, rays);
  space.stream().exclusive_scan(work_.hit_starts, rays + 1);
  space.launch(FindTaskStarts{work_}, work_.tasks.size + 1);
  task_starts_ = space.download(work_.task_starts, work_.tasks.size + 1);
}

FireTaskStart FireRun::end_of(Detail detail) const {
  const auto is_detailed = [&](uint32_t task) { return tasks_[task]->detail >= detail; };
  return task_starts_[partition_point(work_.tasks.size, is_detailed)];
}

void FireRun::gather() {
  if (tasks_.empty()) return;
  Workspace& space = *workspace_;
  space.stream().wait();
  const FireTaskStart total = end_of(Detail::kDamage);
  const uint32_t plain_hits = task_starts_[plain_tasks_].hit;
  work_.hits = space.take<Hit>(total.hit);
  work_.loose_damage = space.take<Damage>(plain_hits);
  work_.damage = space.take<Damage>(plain_hits);
  work_.trials = space.take<TrialOutcome>(trial_count_);

  if (total.hit > 0) space.launch(FlyRays{work_, true}, total.ray);
  space.launch(FinishShots{work_}, plain_shots_);
  if (plain_hits > 0) {
    space.stream().exclusive_scan(work_.damage_starts, plain_shots_);
    space.launch(GatherDamage{work_}, plain_shots_);
  }
  space.launch(TallyTrials{work_, plain_tasks_}, trial_count_);
  outcomes_ = space.download(work_.outcomes, plain_shots_);
  rays_ = space.download(work_.ray_outcomes, end_of(Detail::kRays).ray);
  hits_ = space.download(work_.hits, end_of(Detail::kHits).hit);
  // There may be fewer entries than hits, but finding out how many would cost another wait.
  damage_ = space.download(work_.damage, plain_hits);
  trials_ = space.download(work_.trials, trial_count_);
}

void FireRun::write_outputs() const {
  const ShotOutcome* outcomes = outcomes_;
  const Damage* damage = damage_;
  for (size_t index = 0; index < plain_tasks_; ++index) {
    const FireTask& task = *tasks_[index];
    FireOutput& output = *task.output;
    output.shots.assign(outcomes, outcomes + task.shots.size);
    outcomes += task.shots.size;

    size_t damage_count = 0;
    for (const ShotOutcome& outcome : output.shots) damage_count += outcome.damage_count;
    output.damage.assign(damage, damage + damage_count);
    damage += damage_count;

    const FireTaskStart start = task_starts_[index];
    const FireTaskStart end = task_starts_[index + 1];
    output.rays.clear();
    output.hits.clear();
    output.trials.clear();
    if (task.detail >= Detail::kRays) output.rays.assign(rays_ + start.ray, rays_ + end.ray);
    if (task.detail >= Detail::kHits) output.hits.assign(hits_ + start.hit, hits_ + end.hit);
  }
  const TrialOutcome* trials = trials_;
  for (const FireTask* task : std::span(tasks_).subspan(plain_tasks_)) {
    const TrialOutcome* end = trials + task->shots.size / task->trials.rounds;
    *task->output = {.trials = {trials, end}};
    trials = end;
  }
}

}  // namespace salvo
