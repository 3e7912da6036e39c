#include "host/schedule/batcher.h"

#include <algorithm>

namespace salvo {
namespace {

// A slice is a millisecond or a few of work: long enough to hide the cost of starting it.
constexpr size_t kUrgentSliceCost = 8192;
constexpr size_t kBulkSliceCostPerCore = 65536;
constexpr size_t kOffloadedSliceCost = size_t{1} << 20U;

/// While one batch computes on a device, the other copies.
constexpr uint32_t kOffloadedBatchesInFlight = 2;

void append_tasks(Batch& all, const Batch& more) {
  all.fires.insert(all.fires.end(), more.fires.begin(), more.fires.end());
  all.casts.insert(all.casts.end(), more.casts.begin(), more.casts.end());
  all.sights.insert(all.sights.end(), more.sights.begin(), more.sights.end());
  all.flights.insert(all.flights.end(), more.flights.begin(), more.flights.end());
  all.blasts.insert(all.blasts.end(), more.blasts.begin(), more.blasts.end());
}

size_t slice_cost_of(bool is_urgent, const Backend& backend, const BatcherOptions& options) {
  if (options.slice_cost > 0) return options.slice_cost;
  if (is_urgent && !backend.is_offloaded()) return kUrgentSliceCost;
  return usual_bulk_slice_cost(backend.is_offloaded(), options.cores);
}

/// On the CPU one bulk thread is enough, since the backend spreads a large batch over all cores.
uint32_t thread_count_of(bool is_urgent, const Backend& backend, const BatcherOptions& options) {
  if (backend.is_offloaded()) return kOffloadedBatchesInFlight * std::max(options.gpus, 1U);
  return is_urgent ? options.cores : 1;
}

}  // namespace

size_t usual_bulk_slice_cost(bool is_offloaded, uint32_t cores) {
  return is_offloaded ? kOffloadedSliceCost : kBulkSliceCostPerCore * cores;
}

std::optional<Ending> Interest::lapsed() const {
  if (cancelled != nullptr && *cancelled) return Ending::kCancelled;
  if (std::chrono::steady_clock::now() > deadline) return Ending::kDeadlinePassed;
  return std::nullopt;
}

Batcher::Batcher(Backend& backend, const BatcherOptions& options)
    : backend_(backend),
      options_(options),
      urgent_{.slice_cost = slice_cost_of(true, backend, options),
              .queue = TaskQueue(thread_count_of(true, backend, options))},
      bulk_{.slice_cost = slice_cost_of(false, backend, options),
            .queue = TaskQueue(thread_count_of(false, backend, options), Priority::kBackground)} {}

void Batcher::submit(Submission submission) {
  const size_t cost = submission.job->cost_left();
  if (cost == 0) return submission.done(Ending::kDone, {});
  const bool is_small = cost <= options_.small_cost;
  Lane& lane = is_small || submission.is_tick ? urgent_ : bulk_;
  Jobs alone(1);
  Running& job = alone.front();
  job.submission = std::move(submission);
  if (is_small && backend_.stays_on_host(cost) && try_run_here(alone)) return;

  if (options_.on_wait) job.queued_at = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const bool is_full = lane.waiting.size() >= options_.max_waiting;
  if (!is_full && enqueue(lane, alone)) return;
  lock.unlock();
  job.submission.done(is_full ? Ending::kQueueFull : Ending::kOutOfMemory, {});
}

bool Batcher::enqueue(Lane& lane, Jobs& jobs) {
  if (lane.runners < lane.queue.thread_count()) {
    try {
      lane.queue.post([this, &lane] { run_until_empty(lane); });
      ++lane.runners;
    } catch (const std::bad_alloc&) {
      if (lane.runners == 0) return false;
    }
  }
  lane.waiting.splice(lane.waiting.end(), jobs, jobs.begin());
  return true;
}

bool Batcher::try_run_here(Jobs& alone) {
  if (++callers_running_ > options_.cores) {
    --callers_running_;
    return false;
  }
  if (options_.on_wait) options_.on_wait(true, {});
  const Running& job = alone.front();
  while (!job.ending) run_together(alone, options_.small_cost, true);
  --callers_running_;
  job.submission.done(*job.ending, job.failure);
  return true;
}

/// A runner that gets no jobs must end.
Batcher::Jobs Batcher::take_waiting(Lane& lane) {
  const std::lock_guard lock(mutex_);
  if (lane.waiting.empty()) --lane.runners;
  Jobs taken;
  for (size_t cost = 0; !lane.waiting.empty() && cost < lane.slice_cost;) {
    cost += lane.waiting.front().submission.job->cost_left();
    taken.splice(taken.end(), lane.waiting, lane.waiting.begin());
  }
  return taken;
}

void Batcher::run_until_empty(Lane& lane) {
  for (Jobs jobs = take_waiting(lane); !jobs.empty(); jobs = take_waiting(lane)) {
    for (Running& job : jobs) {
      if (const auto since = std::exchange(job.queued_at, std::nullopt))
        options_.on_wait(&lane == &urgent_, std::chrono::steady_clock::now() - *since);
    }
    run_together(jobs, lane.slice_cost, &lane == &urgent_);
    while (!jobs.empty()) {
      if (const Running& job = jobs.front(); job.ending) {
        job.submission.done(*job.ending, job.failure);
        jobs.pop_front();
      } else {
        const std::lock_guard lock(mutex_);
        (void)enqueue(lane, jobs);  // It cannot fail, since this runner is still there.
      }
    }
  }
}

template <class Step>
void Batcher::attempt(Running& job, Step step) {
  try {
    step();
  } catch (const std::bad_alloc&) {
    job.ending = Ending::kOutOfMemory;
  } catch (const std::exception& error) {
    job.ending = Ending::kFailed;
    job.failure = error.what();
  }
}

void Batcher::run_together(Jobs& jobs, size_t slice_cost, bool is_urgent) {
  Batch batch{.is_urgent = is_urgent};
  for (Running& job : jobs) {
    job.ending = job.submission.interest.lapsed();
    if (job.ending) continue;
    attempt(job, [&] {
      job.slice = {.is_urgent = is_urgent};
      job.submission.job->take_slice(slice_cost, job.slice);
      append_tasks(batch, job.slice);
    });
  }
  // One job can fail a shared batch (it may not fit on the GPU), so each is then retried alone.
  Running all;
  const bool is_shared = jobs.size() > 1;
  if (is_shared && !batch.empty()) attempt(all, [&] { backend_.run(batch); });
  for (Running& job : jobs) {
    if (!job.ending && (!is_shared || all.ending) && !job.slice.empty())
      attempt(job, [&] { backend_.run(job.slice); });
    if (!job.ending && job.submission.job->cost_left() == 0) job.ending = Ending::kDone;
  }
}

}  // namespace salvo
