#include "host/backends/cpu/batch_run.h"

#include <algorithm>

namespace salvo {
namespace {

/// A piece takes about a tenth of a millisecond. The size is a multiple of 8, 9 and 20, so that it
/// seldom parts rays that share an origin.
constexpr uint32_t kPieceRays = 1080;

/// Fewer rays than this are done before a sleeping thread could be of use.
constexpr uint32_t kLeastSharedRays = 2 * kPieceRays;

/// A shot's own steps cost about as much as this many rays, and a pair's segments as this many.
constexpr uint32_t kRaysPerShot = 3;
constexpr uint32_t kRaysPerPair = 9;

/// More room for hits than this is given back after a batch.
constexpr size_t kMaxKeptHitBytes = size_t{64} << 20U;

/// `outcome` is one of the task's.
void add_to_trial(const FireTask& task, const ShotOutcome& outcome, Span<const Hit> hits) {
  const auto shot = static_cast<uint32_t>(&outcome - task.output->shots.data());
  add_round(task.trials, shot % task.trials.rounds, outcome.no_path != 0, hits,
            task.output->trials[shot / task.trials.rounds]);
}

}  // namespace

void PieceHits::reset(const FireTask& task) {
  task_ = &task;
  finished_hits_ = 0;
  hits_.clear();
  damage_.clear();
}

void PieceHits::add(Span<const Hit> hits) { hits_.insert(hits_.end(), hits.begin(), hits.end()); }

void PieceHits::finish(ShotOutcome& outcome) {
  const Span<const Hit> hits{hits_.data() + finished_hits_,
                             static_cast<uint32_t>(hits_.size() - finished_hits_)};
  if (task_->trials.rounds > 0) {
    add_to_trial(*task_, outcome, hits);
    hits_.clear();
    return;
  }
  const size_t first_total = damage_.size();
  damage_.resize(first_total + hits.size);
  finish_shot(hits, task_->detail, damage_.data() + first_total, outcome);
  damage_.resize(first_total + outcome.damage_count);
  finished_hits_ += outcome.hit_count;
  hits_.resize(finished_hits_);
}

void PieceHits::append_to(FireOutput& output) const {
  output.hits.insert(output.hits.end(), hits_.begin(), hits_.end());
  output.damage.insert(output.damage.end(), damage_.begin(), damage_.end());
}

size_t PieceHits::bytes() const {
  return hits_.capacity() * sizeof(Hit) + damage_.capacity() * sizeof(Damage);
}

template <class Body>
void BatchRun::for_each(size_t count, const Body& body) {
  if (rays_ < kLeastSharedRays || helpers_.empty()) {
    for (size_t index = 0; index < count; ++index) body(index, *own_);
    return;
  }
  pool_.for_each(count, [&](size_t index, uint32_t thread) {
    body(index, thread == 0 ? *own_ : *helpers_[thread - 1]);
  });
}

void BatchRun::run(const Batch& batch) {
  rays_ = 0;
  scenes_.clear();
  fires_.clear();
  fire_tasks_.clear();
  casts_.clear();
  sights_.clear();
  // Pieces point at these.
  scenes_.reserve(batch.fires.size() + batch.casts.size() + batch.sights.size());
  for (const FireTask& task : batch.fires) plan_fire(task);
  for (const CastTask& task : batch.casts) plan_cast(task);
  for (const SightTask& task : batch.sights) plan_sight(task);

  start_shots();
  for_each(fires_.size() + sights_.size() + casts_.size(), [&](size_t index, Worker& worker) {
    if (index < fires_.size()) {
      worker.fire(fires_[index]);
    } else if (index -= fires_.size(); index < sights_.size()) {
      worker.sight(sights_[index]);
    } else {
      worker.cast(casts_[index - sights_.size()]);
    }
  });
  collect_hits();
}

void BatchRun::plan_fire(const FireTask& task) {
  const SceneView& scene = scenes_.emplace_back(task.scene->view());
  FireOutput& output = *task.output;
  output.shots.resize(task.shots.size);
  output.hits.clear();
  output.damage.clear();
  const uint32_t rounds = task.trials.rounds;
  output.trials.assign(rounds > 0 ? task.shots.size / rounds : 0, {});
  if (task.detail == Detail::kDamage || task.shots.empty()) output.rays.clear();
  for (uint32_t first = 0, end = 0; first < task.shots.size; first = end) {
    uint32_t rays = 0;
    while (end < task.shots.size && (rays < kPieceRays || (rounds > 0 && end % rounds != 0))) {
      rays += most_rays(scene, task.shots[end++]) + kRaysPerShot;
    }
    fires_.push_back(
        {&scene, task.shots.slice(first, end - first), &output.shots[first], task.detail});
    fire_tasks_.push_back(&task);
    rays_ += rays;
  }
}

void BatchRun::plan_cast(const CastTask& task) {
  const SceneView& scene = scenes_.emplace_back(task.scene->view());
  for (uint32_t first = 0, count = 0; first < task.ray_count; first += count) {
    count = std::min(kPieceRays, task.ray_count - first);
    casts_.push_back({&scene, task.query, task.columns, first, count});
  }
  rays_ += task.ray_count;
}

void BatchRun::plan_sight(const SightTask& task) {
  const SceneView& scene = scenes_.emplace_back(task.scene->view());
  const IndexRange viewers = task.query.viewers;
  const IndexRange targets = task.query.targets;
  SightQuery query = task.query;
  for (uint32_t viewer = 0; viewer < viewers.count; viewer += kMaxPieceViewers) {
    query.viewers = {viewers.first + viewer, std::min(kMaxPieceViewers, viewers.count - viewer)};
    for (uint32_t target = 0; target < targets.count; target += kMaxPieceTargets) {
      query.targets = {targets.first + target, std::min(kMaxPieceTargets, targets.count - target)};
      sights_.push_back(
          {&scene, query, task.seen + size_t{viewer} * targets.count + target, targets.count});
    }
  }
  rays_ += uint64_t{viewers.count} * targets.count * kRaysPerPair;
}

/// The steps that must be done for all shots before any flies: recoil chains cross pieces, and the
/// touch check decides how many rays there are.
void BatchRun::start_shots() {
  for_each(fires_.size(), [&](size_t index, const Worker& worker) {
    const FirePiece& piece = fires_[index];
    const MeshSearch search = worker.search();
    for (uint32_t at = 0; at < piece.shots.size; ++at) {
      piece.outcomes[at] = begin_shot(*piece.scene, piece.shots[at], search);
    }
  });
  for_each(fires_.size(), [&](size_t index, const Worker& /*worker*/) {
    const FirePiece& piece = fires_[index];
    for (uint32_t at = 0; at < piece.shots.size; ++at) {
      run_recoil_chain(*piece.scene, &piece.shots[at], &piece.outcomes[at]);
    }
  });

  if (fire_hits_.size() < fires_.size()) fire_hits_.resize(fires_.size());
  RayOutcome* next_ray = nullptr;
  for (size_t index = 0; index < fires_.size(); ++index) {
    FirePiece& piece = fires_[index];
    const FireTask& task = *fire_tasks_[index];
    FireOutput& output = *task.output;
    fire_hits_[index].reset(task);
    piece.sink = &fire_hits_[index];
    if (piece.detail == Detail::kDamage) continue;
    if (piece.outcomes == output.shots.data()) {
      size_t total = 0;
      for (const ShotOutcome& outcome : output.shots) total += outcome.ray_count;
      output.rays.resize(total);
      next_ray = output.rays.data();
    }
    piece.rays = next_ray;
    for (uint32_t at = 0; at < piece.shots.size; ++at) next_ray += piece.outcomes[at].ray_count;
  }
}

void BatchRun::collect_hits() {
  if (fires_.empty()) return;
  for (size_t index = 0; index < fires_.size(); ++index) {
    const FireTask& task = *fire_tasks_[index];
    fire_hits_[index].append_to(*task.output);
    if (task.trials.rounds == 0) continue;
    // A worker need not finish a shot that has no rays.
    for (const ShotOutcome& outcome : task.output->shots) {
      if (outcome.ray_count == 0) add_to_trial(task, outcome, {});
    }
    task.output->shots.clear();
  }
  size_t bytes = 0;
  for (const PieceHits& hits : fire_hits_) bytes += hits.bytes();
  if (bytes > kMaxKeptHitBytes) fire_hits_.clear();
}

}  // namespace salvo
