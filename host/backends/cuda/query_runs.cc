#include "host/backends/cuda/query_runs.h"

namespace salvo {
namespace {

/// Calls `visit(column, count)` for each column that a task's query writes.
template <class Columns, class Visit>
void for_each_result_column(const CastTask& task, Columns& columns, Visit visit) {
  const size_t rays = task.ray_count;
  visit(columns.distances, rays);
  if (task.query.any_hit) return;
  visit(columns.entities, rays);
  visit(columns.parts, rays);
  visit(columns.triangles, rays);
  visit(columns.normals, 3 * rays);
}

size_t pair_count_of(const SightTask& task) {
  return size_t{task.query.viewers.count} * task.query.targets.count;
}

}  // namespace

CastRun::CastRun(const std::vector<CastTask>& tasks, ScenePacker& packer, Workspace& workspace)
    : workspace_(&workspace) {
  size_t ray_count = 0;
  for (const CastTask& task : tasks) {
    if (task.ray_count == 0) continue;
    tasks_.push_back(&task);
    ray_count += task.ray_count;
    for_each_result_column(task, task.columns, [&](void*, size_t n) { result_count_ += n; });
  }
  if (tasks_.empty()) return;
  check_batch_size("rays to cast", ray_count);

  Upload& upload = workspace.upload();
  const auto views = upload.reserve<CastTaskView>(tasks_.size());
  const auto searches = upload.reserve<LevelSearch>(tasks_.size());
  work_.tasks.data = views.on_device;
  device_results_ = workspace.take<uint32_t>(result_count_);
  uint32_t* next_result = device_results_;
  for (const CastTask* task : tasks_) {
    CastColumns columns{upload.put(task->columns.rays, 6 * size_t{task->ray_count})};
    if (task->columns.ranges != nullptr) {
      columns.ranges = upload.put(task->columns.ranges, task->ray_count);
    }
    for_each_result_column(*task, columns, [&]<class T>(T*& column, size_t count) {
      column = reinterpret_cast<T*>(next_result);
      next_result += count;
    });
    views.staged[work_.tasks.size] = {packer.pack(*task->scene), task->query, columns, ray_count_};
    searches.staged[work_.tasks.size++] = {packer.level_of(*task->scene), task->query.any_hit};
    ray_count_ += task->ray_count;
  }
  work_.queue = workspace.take_queue(searches.on_device, upload.put_one(ray_count_), ray_count_);
}

void CastRun::launch() {
  workspace_->launch(ReadCastRays{work_}, ray_count_);
  workspace_->launch(TraceRays{work_.queue}, ray_count_);
  workspace_->launch(FinishCasts{work_}, ray_count_);
  results_ = workspace_->download(device_results_, result_count_);
}

void CastRun::write_outputs() const {
  const uint32_t* next = results_;
  for (const CastTask* task : tasks_) {
    for_each_result_column(*task, task->columns, [&](void* column, size_t count) {
      std::memcpy(column, next, count * sizeof(*next));
      next += count;
    });
  }
}

SightRun::SightRun(const std::vector<SightTask>& tasks, ScenePacker& packer, Workspace& workspace)
    : workspace_(&workspace) {
  size_t pair_count = 0;
  for (const SightTask& task : tasks) {
    if (pair_count_of(task) > 0) tasks_.push_back(&task);
    pair_count += pair_count_of(task);
    check_batch_size("pairs of viewers and targets", pair_count);
  }
  const auto views = workspace.upload().reserve<SightTaskView>(tasks_.size());
  work_.tasks.data = views.on_device;
  for (const SightTask* task : tasks_) {
    views.staged[work_.tasks.size++] = {packer.pack(*task->scene), task->query, viewer_count_,
                                        pair_count_};
    viewer_count_ += task->query.viewers.count;
    pair_count_ += static_cast<uint32_t>(pair_count_of(*task));
  }
  work_.eyes = workspace.take<Eyes>(viewer_count_);
  work_.seen = workspace.take<uint8_t>(pair_count_);
}

void SightRun::launch() {
  workspace_->launch(PlaceEyes{work_}, viewer_count_);
  workspace_->launch(LookAtTargets{work_}, pair_count_);
  seen_ = workspace_->download(work_.seen, pair_count_);
}

void SightRun::write_outputs() const {
  const uint8_t* next = seen_;
  for (const SightTask* task : tasks_) {
    std::memcpy(task->seen, next, pair_count_of(*task));
    next += pair_count_of(*task);
  }
}

}  // namespace salvo
