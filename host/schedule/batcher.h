// Runs the jobs of all clients on one backend, and never makes a tick wait for a large request.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <mutex>

#include "host/schedule/job.h"
#include "host/threads/task_queue.h"

namespace salvo {

enum class Ending : uint8_t {
  kDone,
  kCancelled,
  kDeadlinePassed,
  kQueueFull,
  kOutOfMemory,
  kFailed
};

/// Whether the client still wants an answer.
struct Interest {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  const std::atomic<bool>* cancelled = nullptr;

  /// Why the work should be dropped, if it should.
  [[nodiscard]] std::optional<Ending> lapsed() const;
};

struct Submission {
  Job* job = nullptr;  ///< The submitter keeps it alive until `done` is called.
  bool is_tick = false;
  Interest interest;
  /// Called exactly once, on any thread, perhaps before `submit` returns. The text is the cause of
  /// a failure.
  std::function<void(Ending, const std::string&)> done;
};

struct BatcherOptions {
  uint32_t cores = 1;
  size_t max_waiting = 4096;  ///< In each lane.
  size_t small_cost = 8192;   ///< A job up to this cost counts as urgent, as ticks do.
  size_t slice_cost = 0;      ///< 0 picks one that suits the backend.
  uint32_t gpus = 1;          ///< How many GPUs an offloaded backend has.
  /// Called on any thread with how long each job waited for its first slice.
  std::function<void(bool is_urgent, std::chrono::steady_clock::duration)> on_wait;
};

/// The default cost of one slice of a large job.
[[nodiscard]] size_t usual_bulk_slice_cost(bool is_offloaded, uint32_t cores);

/// There are two lanes, each with threads of its own: urgent, and bulk at a lower priority. A free
/// thread takes a slice of every job that waits in its lane, as one batch, and never waits for
/// more. The destructor finishes what was submitted.
class Batcher {
 public:
  Batcher(Backend& backend, const BatcherOptions& options);

  /// A small job that the CPU would run anyway is run on the calling thread, since waking
  /// another would take longer.
  void submit(Submission submission);

 private:
  struct Running {
    Submission submission;
    /// Set while it waits for its first slice.
    std::optional<std::chrono::steady_clock::time_point> queued_at;
    Batch slice;
    std::optional<Ending> ending;
    std::string failure;
  };

  /// Jobs are spliced from list to list, so that a failed allocation cannot lose one.
  using Jobs = std::list<Running>;

  struct Lane {
    size_t slice_cost = 0;
    Jobs waiting;
    size_t runners = 0;  ///< Tasks posted to `queue` that have not ended: at most one a thread.
    TaskQueue queue;     ///< Last, because its tasks use the other members.
  };

  [[nodiscard]] bool try_run_here(Jobs& alone);
  /// Moves the first of `jobs` to the lane. The caller holds the mutex. False if there is no memory
  /// to start the task that would run it.
  [[nodiscard]] bool enqueue(Lane& lane, Jobs& jobs);
  void run_until_empty(Lane& lane);
  [[nodiscard]] Jobs take_waiting(Lane& lane);
  void run_together(Jobs& jobs, size_t slice_cost, bool is_urgent);

  /// Ends the job if `step` throws.
  template <class Step>
  static void attempt(Running& job, Step step);

  Backend& backend_;
  BatcherOptions options_;
  std::atomic<uint32_t> callers_running_ = 0;
  std::mutex mutex_;
  Lane urgent_;
  Lane bulk_;
};

}  // namespace salvo
