#include "host/schedule/batcher.h"

#include <algorithm>

#include "host/threads/background.h"

namespace salvo {
namespace {

// A slice is a millisecond or a few of work: long enough to hide the cost of starting it.
constexpr size_t kUrgentSliceCost = 4096;
constexpr size_t kBulkSliceCostPerCore = 65536;
constexpr size_t kOffloadedSliceCost = size_t{1} << 20U;

/// While one batch computes on a device, the other copies.
constexpr uint32_t kOffloadedBatchesInFlight = 2;

void append_tasks(Batch& all, const Batch& more) {
  all.fires.insert(all.fires.end(), more.fires.begin(), more.fires.end());
  all.casts.insert(all.casts.end(), more.casts.begin(), more.casts.end());
  all.sights.insert(all.sights.end(), more.sights.begin(), more.sights.end());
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
    : backend_(backend), options_(options) {
  const bool offloaded = backend.is_offloaded();
  urgent_.slice_cost = offloaded ? kOffloadedSliceCost : kUrgentSliceCost;
  bulk_.slice_cost = usual_bulk_slice_cost(offloaded, options.cores);
  if (options.slice_cost > 0) urgent_.slice_cost = bulk_.slice_cost = options.slice_cost;
  try {
    start_threads();
  } catch (...) {
    stop();
    throw;
  }
}

Batcher::~Batcher() { stop(); }

void Batcher::start_threads() {
  const bool offloaded = backend_.is_offloaded();
  const uint32_t in_flight = kOffloadedBatchesInFlight * std::max(options_.gpus, 1U);
  for (uint32_t i = 0; i < (offloaded ? in_flight : options_.cores); ++i) {
    urgent_.threads.emplace_back([this] { serve(urgent_); });
  }
  for (uint32_t i = 0; i < (offloaded ? in_flight : 1); ++i) {
    bulk_.threads.emplace_back([this] {
      become_background_thread();
      serve(bulk_);
    });
  }
}

void Batcher::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (Lane* lane : {&urgent_, &bulk_}) {
    lane->has_work.notify_all();
    for (std::thread& thread : lane->threads) thread.join();
  }
}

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
  if (lane.waiting.size() >= options_.max_waiting) {
    lock.unlock();
    return job.submission.done(Ending::kQueueFull, {});
  }
  lane.waiting.splice(lane.waiting.end(), alone);
  lock.unlock();
  lane.has_work.notify_one();
}

bool Batcher::try_run_here(Jobs& alone) {
  if (++callers_running_ > options_.cores) {
    --callers_running_;
    return false;
  }
  if (options_.on_wait) options_.on_wait(true, {});
  run_together(alone, options_.small_cost, true);
  --callers_running_;
  const Running& job = alone.front();
  job.submission.done(*job.ending, job.failure);
  return true;
}

Batcher::Jobs Batcher::take_waiting(Lane& lane) {
  std::unique_lock lock(mutex_);
  lane.has_work.wait(lock, [&] { return stopping_ || !lane.waiting.empty(); });
  Jobs taken;
  for (size_t cost = 0; !lane.waiting.empty() && cost < lane.slice_cost;) {
    cost += lane.waiting.front().submission.job->cost_left();
    taken.splice(taken.end(), lane.waiting, lane.waiting.begin());
  }
  return taken;
}

void Batcher::serve(Lane& lane) {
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
        lane.waiting.splice(lane.waiting.end(), jobs, jobs.begin());
        lane.has_work.notify_one();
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
  // A failure may be one job's alone (it may not fit in the device), so then each gets its own try.
  Running all;
  const bool is_shared = jobs.size() > 1;
  if (is_shared) attempt(all, [&] { backend_.run(batch); });
  for (Running& job : jobs) {
    if (!job.ending && (!is_shared || all.ending)) attempt(job, [&] { backend_.run(job.slice); });
    if (!job.ending && job.submission.job->cost_left() == 0) job.ending = Ending::kDone;
  }
}

}  // namespace salvo
