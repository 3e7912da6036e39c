// Runs the jobs of all clients on one backend, and never makes a tick wait for a slow job.
#pragma once

#include <list>

#include "host/schedule/job.h"
#include "host/threads/task_queue.h"

namespace salvo {

enum class Ending : uint8_t {
  kDone,
  kCancelled,
  kDeadlinePassed,
  kQueueFull,
  kOutOfMemory,
  kOverLimit,  ///< Of memory or of time, as the text says.
  kFailed
};

struct Submission {
  Job* job = nullptr;  ///< The submitter keeps it alive until `done` is called.
  bool is_tick = false;
  Interest interest;
  /// Called exactly once, on any thread, perhaps before `submit` returns. The text is the cause of
  /// a failure.
  std::function<void(Ending, const std::string&)> done;
  Reservation* memory = nullptr;  ///< If it is not null, it grows by the job's results.
  bool owns_thread = false;       ///< Whether the submitter's thread has nothing else to do.
};

/// Lanes of jobs that stay within their allowances, and of those that have outrun them.
enum class LaneKind : uint8_t { kUrgent, kBulk, kSlowTicks, kSlowCalls };

struct BatcherOptions {
  uint32_t cores = 1;
  size_t max_waiting = 4096;  ///< In each lane.
  size_t small_cost = 8192;   ///< A job up to this cost counts as urgent, as ticks do.
  size_t slice_cost = 0;      ///< 0 picks one that suits the backend.
  uint32_t gpus = 1;          ///< How many GPUs an offloaded backend has.
  /// Called on any thread with how long each job waited for its first slice.
  std::function<void(bool is_urgent, std::chrono::steady_clock::duration)> on_wait;
  /// Called on any thread for each job that enters a slow lane.
  std::function<void(bool is_tick)> on_slow;
  CpuTime longest_job = CpuTime::max();
};

/// A job's cost picks its first lane, and the CPU time that it takes moves it on:
///
///   the submitter's thread (2 ms) -> urgent (10 ms) -> slow
///                         bulk (250 ms for a slice) -> slow
///
/// A slice that outruns its allowance is stopped, and begun again in the next lane. Slow jobs have
/// a thread each, at low priority, so the system shares the cores among them. The destructor
/// finishes what was submitted.
class Batcher {
 public:
  Batcher(Backend& backend, const BatcherOptions& options);
  ~Batcher();
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  /// A small job that the CPU would run anyway starts on the calling thread, since waking another
  /// would take longer.
  void submit(Submission submission);

 private:
  struct Running {
    Submission submission;
    size_t request_bytes = 0;  ///< What its reservation held before any results.
    /// Set while it waits for its first slice.
    std::optional<std::chrono::steady_clock::time_point> queued_at;
    Batch slice;  ///< Not empty if it has been taken, and is yet to be run.
    bool has_outrun = false;
    std::optional<Ending> ending;
    std::string failure;

    [[nodiscard]] Job& job() const { return *submission.job; }
  };

  /// Jobs are spliced from list to list, so that a failed allocation cannot lose one.
  using Jobs = std::list<Running>;

  struct Lane {
    LaneKind kind;
    TaskQueue queue;
    Jobs waiting;
    size_t runners = 0;  ///< Tasks posted to `queue` that have not ended.
  };

  // These follow the backend, which may lose its GPUs and get them back.
  [[nodiscard]] size_t slice_cost_in(LaneKind kind) const;
  [[nodiscard]] size_t most_runners_in(LaneKind kind) const;

  [[nodiscard]] CpuTime allowance_in(LaneKind kind, const Job& job) const;
  [[nodiscard]] Lane& slow_lane_for(const Running& job);
  [[nodiscard]] Lane* next_lane(Lane& lane, Running& job);

  void try_run_here(Running& job);
  /// Moves the first of `jobs` to the lane, or else ends it.
  void enqueue(Lane& lane, Jobs& jobs, size_t max_waiting = SIZE_MAX);
  void run_until_empty(Lane& lane);
  [[nodiscard]] Jobs take_waiting(Lane& lane);
  void run_together(Jobs& jobs, LaneKind kind);
  void take_slice(Running& job, LaneKind kind, size_t slice_cost);
  void run_slice(Running& job, CpuTime allowance);
  void end_slice(Running& job);

  /// Ends the job if `step` throws, unless it has only outrun its allowance.
  template <class Step>
  static void attempt(Running& job, Step step);

  Backend& backend_;
  BatcherOptions options_;
  std::atomic<uint32_t> callers_running_ = 0;
  std::mutex mutex_;
  std::condition_variable runner_ended_;
  Lane urgent_;
  Lane bulk_;
  Lane slow_ticks_;
  Lane slow_calls_;
};

}  // namespace salvo
