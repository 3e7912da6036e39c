#include "host/pipeline/fire_driver.h"

#include <algorithm>
#include <span>

#include "host/budget/work_meter.h"
#include "host/pipeline/assist_driver.h"
#include "host/pipeline/cost.h"

namespace salvo {
namespace {

constexpr size_t kVoxelsPerCheck = 32;
constexpr size_t kHitsPerRay = 3;
/// Buffers larger than this in all are freed after a batch.
constexpr size_t kMaxKeptResultBytes = size_t{8} << 20U;

void probe_voxels(Wavefront& wavefront, const TouchCheck* checks, const QueryFilter* filters,
                  const VoxelProbe* probes, Count count) {
  const RayQueue lines = wavefront.ray_queue(filters, count.most);
  wavefront.for_each(ProbeVoxels{checks, probes, lines}, count);
  wavefront.trace(lines, RayKind::kClosestHit, kObstacles,
                  TryTouchLine{checks, lines.filter_indices});
}

void place_muzzles(Wavefront& wavefront, const FirePiece& piece) {
  const uint32_t count = piece.survey.eyes;
  if (count == 0) return;
  auto* const filters = wavefront.take<QueryFilter>(count);
  auto* const outcomes = wavefront.take<ShotOutcome*>(count);
  const RayQueue lines = wavefront.ray_queue(filters, count);
  wavefront.for_each(QueueMuzzleLines{piece.slices, lines, filters, outcomes},
                     {piece.survey.shots});
  wavefront.trace(lines, RayKind::kClosestHit, kAllRoles, PlaceMuzzle{outcomes});
}

void check_touches(Wavefront& wavefront, const FirePiece& piece) {
  const uint32_t count = piece.survey.touch_checks;
  if (count == 0) return;

  const auto checks = wavefront.queue<TouchCheck>(count);
  auto* const filters = wavefront.take<QueryFilter>(count);
  auto* const middles = wavefront.take<VoxelProbe>(count);
  wavefront.for_each(BeginTouchChecks{piece.slices, checks, filters, middles},
                     {piece.survey.shots});
  probe_voxels(wavefront, checks.items, filters, middles, {count});

  const uint32_t window = wavefront.executor().sizes().searches;
  wavefront.for_each_window(Pool::kProbes, count, window, [&](uint32_t first, uint32_t size) {
    const auto others = wavefront.queue<VoxelProbe>(Pool::kProbes, size * kVoxelsPerCheck);
    wavefront.for_each(QueueOtherVoxels{checks.items, first, others}, {size});
    probe_voxels(wavefront, checks.items, filters, others.items, others.count());
  });
}

/// Finds out where shots start, and which of them fire.
void begin_shots(Wavefront& wavefront, FirePiece& piece) {
  wavefront.for_each(BeginShots{piece.slices}, {piece.survey.shots});
  place_muzzles(wavefront, piece);
  check_touches(wavefront, piece);
}

void run_recoil(Wavefront& wavefront, FirePiece& piece) {
  if (piece.survey.has_recoil) {
    wavefront.for_each(RunRecoilChains{piece.slices}, {piece.survey.shots});
  }
}

Paths take_paths(Wavefront& wavefront, const FirePiece::Survey& survey) {
  auto* const filters = wavefront.take<QueryFilter>(survey.shots);
  const size_t rays = survey.rays;
  return {{wavefront.take<ShotRef>(survey.shots), survey.shots},
          filters,
          wavefront.take<QueryFilter>(survey.has_thick_rays ? survey.shots : 0),
          wavefront.take<uint32_t>(survey.shots + 1),
          wavefront.rays(filters, rays),
          wavefront.take<Assisted>(survey.ray_aims > 0 ? rays : 0),
          wavefront.take<RayOutcome>(survey.detail >= Detail::kRays ? rays : 0),
          wavefront.take<IndexRange>(rays),
          wavefront.queue<Hit>(Pool::kHits, rays * kHitsPerRay, rays * kMaxCrossings)};
}

void reduce_shots(Wavefront& wavefront, FirePiece& piece, const Paths& paths) {
  const FirePiece::Survey& survey = piece.survey;
  const uint32_t hits = wavefront.read(paths.hits);
  // Here, and in the task's output, which doubles as it grows.
  WorkMeter::take_bytes(hits * (kMostDamagePerHit * sizeof(Damage) +
                                (survey.detail == Detail::kHits ? 4 * sizeof(Hit) : 0)));
  piece.firsts.resize(survey.shots);
  // There may be far fewer entries of damage, but finding out how many would cost another wait.
  piece.damage.resize(size_t{kMostDamagePerHit} * hits);
  piece.hits.resize(survey.detail == Detail::kHits ? hits : 0);
  piece.rays.resize(survey.detail >= Detail::kRays ? survey.rays : 0);

  Executor& executor = wavefront.executor();
  const auto writable = [&](auto& items) { return executor.writable(items.data(), items.size()); };
  const ReduceShots reduce{paths, wavefront.slots(hits), writable(piece.firsts),
                           writable(piece.damage), writable(piece.hits)};
  wavefront.for_each(reduce, {survey.shots});

  const auto copy_out = [&](auto& items, const auto* from) {
    executor.copy_out(items.data(), from, items.size());
  };
  copy_out(piece.firsts, reduce.firsts);
  copy_out(piece.damage, reduce.damage);
  copy_out(piece.hits, reduce.ordered_hits);
  copy_out(piece.rays, paths.outcomes);
  for (const FirePiece::Part& part : piece.parts) {
    executor.copy_out(&part.task->output->shots[part.shots.first], part.slice.outcomes,
                      part.shots.count);
  }
}

void reduce_trials(Wavefront& wavefront, const FirePiece& piece, const Paths& paths) {
  auto* const trials = wavefront.take<TrialOutcome>(piece.survey.trials);
  wavefront.for_each(ReduceTrials{piece.slices, paths, trials}, {piece.survey.trials});
  for (const FirePiece::Part& part : piece.parts) {
    const uint32_t rounds = part.slice.trials.rounds;
    wavefront.executor().copy_out(&part.task->output->trials[part.shots.first / rounds],
                                  trials + part.slice.first_trial, part.shots.count / rounds);
  }
}

/// From the aim to the damage: spawn, the loop, reduce.
void fire_shots(Wavefront& wavefront, FirePiece& piece) {
  const FirePiece::Survey& survey = piece.survey;
  const Paths paths = take_paths(wavefront, survey);
  const Count rays{survey.rays, paths.first_rays + survey.shots};

  wavefront.for_each(AimShots{piece.slices, paths}, {survey.shots});
  wavefront.executor().exclusive_scan(paths.first_rays, survey.shots + 1);
  assist_aims(wavefront, paths, AimsOf::kShots, {survey.shots}, survey.shot_aims);
  wavefront.for_each(SpawnRays{paths}, rays);
  assist_aims(wavefront, paths, AimsOf::kRays, rays, survey.ray_aims);

  Rays fired = paths.rays;
  if (survey.has_thick_rays) fired = {paths.thick_filters, fired.rays, fired.filter_indices, true};
  wavefront.trace(fired, rays, RayKind::kClosestHit, kAllRoles, FlyPath{paths});

  if (survey.trials > 0) {
    reduce_trials(wavefront, piece, paths);
  } else {
    reduce_shots(wavefront, piece, paths);
  }
}

void add_to_survey(const SceneView& scene, const Shot& shot, FirePiece::Survey& survey) {
  const uint32_t rays = most_rays(scene, shot);
  survey.cost += cost_of(scene, shot);
  survey.shots += 1;
  survey.rays += rays;
  survey.shot_aims += is_assisted(scene, shot) ? 1 : 0;
  survey.ray_aims += is_assisted_per_ray(scene, shot) ? rays : 0;
  survey.touch_checks += needs_touch_check(scene, shot) ? 1 : 0;
  survey.eyes += shot.has_eye ? 1 : 0;
  const WeaponView& weapon = weapon_of(scene, shot);
  survey.has_recoil = survey.has_recoil || weapon.recoil.enabled;
  if (weapon.projectile.enabled) return;
  if (shot.length < range_left(scene, shot) || shot.inside > 0) survey.traits.has_segments = true;
  if (is_thick(weapon.thickness)) survey.has_thick_rays = true;
}

}  // namespace

void FireDriver::run(Executor& executor, Headroom& headroom, const std::vector<FireTask>& tasks) {
  piece_count_ = 0;
  for (const bool trials : {false, true}) {
    for (const FireTask& task : tasks) {
      if ((task.trials.rounds > 0) == trials) plan(executor, task);
    }
  }
  size_t cost = 0;
  for (FirePiece& piece : std::span(pieces_).first(piece_count_)) {
    const Executor::Input<FireSlice> slices = executor.input<FireSlice>(piece.parts.size());
    std::ranges::transform(piece.parts, slices.on_host, &FirePiece::Part::slice);
    piece.slices = {slices.for_stages, static_cast<uint32_t>(piece.parts.size())};
    cost += piece.survey.cost;
  }

  const auto for_each_piece = [&](auto... steps) {
    executor.for_each_piece(piece_count_, cost, [&](size_t index, Executor& own) {
      FirePiece& piece = pieces_[index];
      Wavefront::run(own, headroom, piece.survey.traits,
                     [&](Wavefront& wavefront) { (steps(wavefront, piece), ...); });
    });
  };
  if (piece_count_ == 1) {
    for_each_piece(begin_shots, run_recoil, fire_shots);
  } else {
    // A recoil chain may lead through several pieces, and depends on which of its shots fire.
    for_each_piece(begin_shots);
    for_each_piece(run_recoil);
    for_each_piece(fire_shots);
  }
  write_outputs();
}

void FireDriver::plan(Executor& executor, const FireTask& task) {
  const uint32_t rounds = task.trials.rounds;
  const uint32_t count = task.shots.size;
  FireOutput& output = *task.output;
  output.shots.resize(rounds == 0 ? count : 0);
  output.trials.resize(rounds == 0 ? 0 : count / rounds);
  output.rays.clear();
  output.hits.clear();
  output.damage.clear();
  if (count == 0) return;

  const WorkSizes sizes = executor.sizes();
  const SceneView view = task.scene->view();
  const SceneView* const scene = executor.place(*task.scene);
  const Shot* const shots = executor.readable(task.shots.data, count);
  ShotOutcome* const outcomes = rounds == 0 ? executor.writable(output.shots.data(), count)
                                            : executor.scratch().take<ShotOutcome>(count);
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    FirePiece& piece = piece_for(sizes, task);
    FirePiece::Survey& survey = piece.survey;
    const FireSlice slice{scene,       shots + first, outcomes + first, survey.shots,
                          task.detail, task.trials,   survey.trials};
    // A trial is never cut.
    while (end < count && (survey.cost < sizes.piece_cost || (rounds > 0 && end % rounds != 0))) {
      add_to_survey(view, task.shots[end++], survey);
    }
    survey.traits.add(*task.scene);
    survey.detail = std::max(survey.detail, task.detail);
    if (rounds > 0) survey.trials += (end - first) / rounds;
    piece.parts.push_back({&task, {first, end - first}, slice});
  }
}

FirePiece& FireDriver::piece_for(const WorkSizes& sizes, const FireTask& task) {
  if (piece_count_ > 0 && sizes.mixes_tasks) {
    FirePiece& last = pieces_[piece_count_ - 1];
    const bool is_alike = (last.survey.trials > 0) == (task.trials.rounds > 0);
    if (is_alike && last.survey.cost < sizes.piece_cost) return last;
  }
  if (piece_count_ == pieces_.size()) pieces_.emplace_back();
  FirePiece& piece = pieces_[piece_count_++];
  piece.parts.clear();
  piece.survey = {};
  return piece;
}

void FireDriver::write_outputs() {
  const auto append = [](auto& to, const auto& from, uint32_t first, uint32_t count) {
    if (count > 0) to.insert(to.end(), from.begin() + first, from.begin() + first + count);
  };
  for (const FirePiece& piece : std::span(pieces_).first(piece_count_)) {
    if (piece.survey.trials > 0) continue;
    uint32_t next_ray = 0;
    for (const FirePiece::Part& part : piece.parts) {
      FireOutput& output = *part.task->output;
      const uint32_t first_ray = next_ray;
      for (uint32_t n = 0; n < part.shots.count; ++n) {
        const ShotOutcome& outcome = output.shots[part.shots.first + n];
        const uint32_t first = piece.firsts[part.slice.first + n];
        append(output.damage, piece.damage, kMostDamagePerHit * first, outcome.damage_count);
        append(output.hits, piece.hits, first, outcome.hit_count);
        next_ray += outcome.ray_count;
      }
      if (part.task->detail >= Detail::kRays) {
        append(output.rays, piece.rays, first_ray, next_ray - first_ray);
      }
    }
  }

  size_t bytes = 0;
  for (const FirePiece& piece : pieces_) {
    bytes += piece.hits.capacity() * sizeof(Hit) + piece.damage.capacity() * sizeof(Damage) +
             piece.rays.capacity() * sizeof(RayOutcome);
  }
  if (bytes > kMaxKeptResultBytes) pieces_.clear();
}

}  // namespace salvo
