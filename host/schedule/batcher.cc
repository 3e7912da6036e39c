#include "host/schedule/batcher.h"

#include <algorithm>

namespace salvo {
namespace {

using namespace std::chrono_literals;

// A slice is a millisecond or a few of work: long enough to hide the cost of starting it.
constexpr size_t kUrgentSliceCost = 8192;
constexpr size_t kBulkSliceCostPerCore = 65536;
constexpr size_t kOffloadedSliceCost = size_t{1} << 20U;

constexpr CpuTime kCallerAllowance = 2ms;
constexpr CpuTime kUrgentAllowance = 10ms;
constexpr CpuTime kBulkSliceAllowance = 250ms;

/// A response with more takes milliseconds to write, which cannot be stopped.
constexpr size_t kMostUrgentResults = 16384;

/// While one batch computes on a device, the other copies.
constexpr uint32_t kOffloadedBatchesInFlight = 2;
/// Others wait their turn. Slow ticks never do, and there are no more of them than streams.
constexpr size_t kMostSlowCalls = 16;
/// For a slow job's own stack, worker and first queues.
constexpr size_t kBytesPerThread = size_t{2} << 20U;

void append_tasks(Batch& all, const Batch& more) {
  all.fires.insert(all.fires.end(), more.fires.begin(), more.fires.end());
  all.casts.insert(all.casts.end(), more.casts.begin(), more.casts.end());
  all.sights.insert(all.sights.end(), more.sights.begin(), more.sights.end());
  all.flights.insert(all.flights.end(), more.flights.begin(), more.flights.end());
  all.blasts.insert(all.blasts.end(), more.blasts.begin(), more.blasts.end());
}

bool is_slow(LaneKind kind) { return kind >= LaneKind::kSlowTicks; }

}  // namespace

Batcher::Batcher(Backend& backend, const BatcherOptions& options)
    : backend_(backend),
      options_(options),
      urgent_{LaneKind::kUrgent,
              TaskQueue(std::max(options.cores,
                                 static_cast<uint32_t>(most_runners_in(LaneKind::kUrgent))))},
      bulk_{LaneKind::kBulk, TaskQueue(1, Priority::kBackground, SIZE_MAX)},
      slow_ticks_{LaneKind::kSlowTicks, TaskQueue(1, Priority::kBackground, SIZE_MAX)},
      slow_calls_{LaneKind::kSlowCalls, TaskQueue(1, Priority::kBackground, SIZE_MAX)} {}

Batcher::~Batcher() {
  std::unique_lock lock(mutex_);
  runner_ended_.wait(lock, [this] {
    return urgent_.runners + bulk_.runners + slow_ticks_.runners + slow_calls_.runners == 0;
  });
}

size_t Batcher::slice_cost_in(LaneKind kind) const {
  if (options_.slice_cost > 0) return options_.slice_cost;
  if (!is_slow(kind) && backend_.is_offloaded()) return kOffloadedSliceCost;
  return kind == LaneKind::kUrgent ? kUrgentSliceCost : kBulkSliceCostPerCore * options_.cores;
}

/// On the CPU one bulk thread is enough, since the backend spreads a large batch over all cores.
size_t Batcher::most_runners_in(LaneKind kind) const {
  if (is_slow(kind)) return kind == LaneKind::kSlowTicks ? SIZE_MAX : kMostSlowCalls;
  if (backend_.is_offloaded())
    return size_t{kOffloadedBatchesInFlight} * std::max(options_.gpus, 1U);
  return kind == LaneKind::kUrgent ? options_.cores : 1;
}

CpuTime Batcher::allowance_in(LaneKind kind, const Job& job) const {
  if (kind == LaneKind::kBulk) return kBulkSliceAllowance;
  return (is_slow(kind) ? options_.longest_job : kUrgentAllowance) - job.used_time;
}

Batcher::Lane& Batcher::slow_lane_for(const Running& job) {
  if (options_.on_slow) options_.on_slow(job.submission.is_tick);
  return job.submission.is_tick ? slow_ticks_ : slow_calls_;
}

void Batcher::submit(Submission submission) {
  Jobs alone(1);
  Running& running = alone.front();
  running.submission = std::move(submission);
  const Job& job = running.job();
  if (running.submission.memory != nullptr)
    running.request_bytes = running.submission.memory->bytes();
  end_slice(running);
  if (running.ending) return running.submission.done(*running.ending, running.failure);

  if (options_.on_wait) running.queued_at = std::chrono::steady_clock::now();
  const bool is_small = job.cost_left() <= options_.small_cost;
  if (!is_small && !running.submission.is_tick) return enqueue(bulk_, alone, options_.max_waiting);
  if (is_small && backend_.stays_on_host(job.cost_left())) try_run_here(running);
  if (running.ending &&
      (running.submission.owns_thread || job.result_count() <= kMostUrgentResults))
    return running.submission.done(*running.ending, running.failure);
  const bool is_urgent = !running.ending && job.expected_time < kUrgentAllowance;
  enqueue(is_urgent ? urgent_ : slow_lane_for(running), alone, options_.max_waiting);
}

void Batcher::try_run_here(Running& job) {
  const CpuTime allowance = job.submission.owns_thread ? options_.longest_job : kCallerAllowance;
  if (job.job().expected_time >= allowance) return;
  if (++callers_running_ <= options_.cores) {
    while (!job.ending && !job.has_outrun) {
      take_slice(job, LaneKind::kUrgent, options_.small_cost);
      run_slice(job, allowance - job.job().used_time);
    }
    job.has_outrun = false;
  }
  --callers_running_;
}

void Batcher::enqueue(Lane& lane, Jobs& jobs, size_t max_waiting) {
  std::unique_lock lock(mutex_);
  const bool is_full = lane.waiting.size() >= max_waiting;
  bool can_run = lane.runners > 0;
  if (!is_full && lane.runners < most_runners_in(lane.kind)) {
    try {
      lane.queue.post([this, &lane] { run_until_empty(lane); });
      ++lane.runners;
      can_run = true;
    } catch (const std::bad_alloc&) {
      can_run = lane.runners > 0;
    }
  }
  if (!is_full && can_run) return lane.waiting.splice(lane.waiting.end(), jobs, jobs.begin());
  lock.unlock();
  jobs.front().submission.done(is_full ? Ending::kQueueFull : Ending::kOutOfMemory, {});
  jobs.pop_front();
}

/// A runner that gets no jobs must end. Only a GPU gains from running several as one batch.
Batcher::Jobs Batcher::take_waiting(Lane& lane) {
  const bool shares = !is_slow(lane.kind) && backend_.is_offloaded();
  const size_t most_cost = shares ? slice_cost_in(lane.kind) : 0;
  const std::lock_guard lock(mutex_);
  Jobs taken;
  if (lane.waiting.empty() || lane.runners > most_runners_in(lane.kind)) {
    --lane.runners;
    runner_ended_.notify_all();
    return taken;
  }
  size_t cost = 0;
  do {
    cost += lane.waiting.front().job().cost_left();
    taken.splice(taken.end(), lane.waiting, lane.waiting.begin());
  } while (!lane.waiting.empty() && cost < most_cost);
  return taken;
}

/// Null if the job is over.
Batcher::Lane* Batcher::next_lane(Lane& lane, Running& job) {
  const bool has_outrun =
      std::exchange(job.has_outrun, false) || allowance_in(lane.kind, job.job()) <= CpuTime::zero();
  if (job.ending) {
    const bool is_long =
        *job.ending == Ending::kDone && job.job().result_count() > kMostUrgentResults;
    return lane.kind == LaneKind::kUrgent && is_long ? &slow_lane_for(job) : nullptr;
  }
  if (!has_outrun) return &lane;
  if (!is_slow(lane.kind)) return &slow_lane_for(job);
  attempt(job, [&] {
    job.ending = Ending::kOverLimit;
    job.failure = "the request has taken " + std::to_string(options_.longest_job / 1s) +
                  " s of CPU time, which is all that the limit on work allows: split it";
  });
  return nullptr;
}

void Batcher::run_until_empty(Lane& lane) {
  for (Jobs jobs = take_waiting(lane); !jobs.empty(); jobs = take_waiting(lane)) {
    for (Running& job : jobs) take_slice(job, lane.kind, slice_cost_in(lane.kind));
    if (jobs.size() > 1) run_together(jobs, lane.kind);
    while (!jobs.empty()) {
      Running& job = jobs.front();
      run_slice(job, allowance_in(lane.kind, job.job()));
      if (Lane* next = next_lane(lane, job)) {
        enqueue(*next, jobs);
      } else {
        job.submission.done(*job.ending, job.failure);
        jobs.pop_front();
      }
    }
  }
}

template <class Step>
void Batcher::attempt(Running& job, Step step) {
  try {
    try {
      step();
    } catch (const Outrun&) {
      job.has_outrun = job.slice.avoids_gpu = true;
    } catch (const Lapsed& lapse) {
      job.ending = lapse.is_late ? Ending::kDeadlinePassed : Ending::kCancelled;
    } catch (const MemoryRefused& refusal) {
      job.ending = Ending::kOverLimit;
      job.failure = refusal.what();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      job.ending = Ending::kFailed;
      job.failure = error.what();
    }
  } catch (const std::bad_alloc&) {
    job.ending = Ending::kOutOfMemory;
  }
}

void Batcher::take_slice(Running& job, LaneKind kind, size_t slice_cost) {
  if (job.ending) return;
  attempt(job, [&] {
    if (const auto since = std::exchange(job.queued_at, std::nullopt))
      options_.on_wait(kind != LaneKind::kBulk, std::chrono::steady_clock::now() - *since);
    job.submission.interest.check();
    job.slice.is_urgent = kind == LaneKind::kUrgent;
    if (is_slow(kind)) {
      job.slice.avoids_gpu = true;
      if (job.submission.memory != nullptr) job.submission.memory->grow_by(kBytesPerThread);
    }
    if (job.slice.empty()) job.job().take_slice(slice_cost, job.slice);
  });
}

/// One job can fail a shared batch, or make it slow. Each then keeps its slice, to be run alone.
void Batcher::run_together(Jobs& jobs, LaneKind kind) {
  const auto joins = [](const Running& job) { return !job.ending && !job.slice.avoids_gpu; };
  Running all{.slice = {.is_urgent = kind == LaneKind::kUrgent}};
  attempt(all, [&] {
    std::optional<Reservation> memory;
    for (const Running& job : jobs) {
      if (joins(job)) append_tasks(all.slice, job.slice);
      if (!memory && job.submission.memory != nullptr)
        memory.emplace(job.submission.memory->budget(), MemoryUse::kTick);
    }
    const WorkMeter meter(
        {.allowance = all.slice.is_urgent ? kUrgentAllowance : kBulkSliceAllowance,
         .memory = memory ? &*memory : nullptr});
    if (!all.slice.empty()) backend_.run(all.slice);
  });
  for (Running& job : jobs) {
    if (all.has_outrun) job.slice.avoids_gpu = true;
    if (joins(job) && !all.ending) job.slice = {};
  }
}

void Batcher::run_slice(Running& job, CpuTime allowance) {
  if (job.ending) return;
  if (!job.slice.empty()) {
    const WorkMeter meter({allowance, job.submission.interest, job.submission.memory});
    attempt(job, [&] { backend_.run(job.slice); });
    // Whichever thread noticed, the allowance is spent.
    job.job().used_time += job.has_outrun ? std::max(allowance, meter.used()) : meter.used();
  }
  if (!job.ending && !job.has_outrun) end_slice(job);
}

/// What the slice took while it ran is freed, but for its results.
void Batcher::end_slice(Running& job) {
  job.slice = {.avoids_gpu = job.slice.avoids_gpu};
  attempt(job, [&] {
    if (Reservation* memory = job.submission.memory) {
      const size_t bytes =
          job.request_bytes + job.job().result_bytes(slice_cost_in(LaneKind::kBulk));
      bytes < memory->bytes() ? memory->settle(bytes) : memory->grow_to(bytes);
    }
    if (job.job().cost_left() == 0) job.ending = Ending::kDone;
  });
}

}  // namespace salvo
