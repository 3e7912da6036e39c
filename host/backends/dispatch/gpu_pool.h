#pragma once

#include <atomic>
#include <deque>
#include <set>

#include "host/backends/dispatch/backend_events.h"
#include "host/threads/repeater.h"

namespace salvo {

/// No GPU can take the batch, or the one that had it has failed for good or for a while.
class GpuUnavailable : public BackendError {
 public:
  using BackendError::BackendError;
};

struct GpuPoolOptions {
  /// If it is not null, it runs a batch that has put a GPU out of use, and all batches while GPUs
  /// are only overdue. Otherwise that is left to the caller.
  std::unique_ptr<Backend> rescue;
  /// As the GPUs have it. An overdue one is lost after three times as long again.
  GpuDeadline deadline;
  std::chrono::steady_clock::duration between_checks = std::chrono::seconds(1);
};

/// One or more GPUs as one backend. Each batch goes to the least busy, and never on to a second,
/// since it may be what ruins them. After a failure a GPU reruns the self-check. One that fails
/// that is never used again, and one that is overdue is out of use until it passes.
class GpuPool final : public Backend {
 public:
  /// `gpus` is indexed by device number, with null for any that must not be used.
  GpuPool(std::vector<std::unique_ptr<Backend>> gpus, GpuPoolOptions options, BackendEvents events);

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override;
  /// False while no GPU is in use.
  [[nodiscard]] bool is_offloaded() const override { return count_of(State::kWorking) > 0; }
  void prepare(const SharedMesh& mesh) override;
  void run(const Batch& batch) override;

 private:
  using Clock = std::chrono::steady_clock;

  enum class State : uint8_t { kWorking, kOverdue, kLost };

  struct Gpu {
    std::unique_ptr<Backend> backend;
    size_t number = 0;
    std::atomic<uint32_t> batches_in_flight = 0;
    std::atomic<State> state = State::kWorking;
    std::mutex examining;  ///< Guards changes of state, and `overdue_since`.
    std::optional<Clock::time_point> overdue_since;  ///< Set while it may come back.
  };

  class InFlight;

  [[nodiscard]] static std::deque<Gpu> numbered(std::vector<std::unique_ptr<Backend>> backends);
  [[nodiscard]] uint32_t count_of(State state) const;
  /// Null if none works.
  [[nodiscard]] Gpu* least_busy();

  /// Throws GpuUnavailable if that puts it out of use, and the error itself if it does not.
  void run_on(Gpu& gpu, const std::function<void()>& work);
  void examine(Gpu& gpu, const BackendError& error);
  void lose(Gpu& gpu, const std::string& cause);
  void check_overdue_gpus();
  void check_for_stuck_calls();

  std::deque<Gpu> gpus_;
  GpuPoolOptions options_;
  BackendEvents events_;
  std::atomic<size_t> turn_ = 0;
  std::mutex mutex_;
  std::multiset<Clock::time_point> starts_;  ///< Of the calls in flight.
  bool has_reported_stuck_ = false;
  // Two threads, since a self-check may itself get stuck in the driver.
  Repeater healer_;
  Repeater watchdog_;
};

}  // namespace salvo
