#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "host/backends/reference/reference_backend.h"
#include "host/budget/work_meter.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"

namespace salvo {

/// The reference, with a hook that sees each batch first and may block or throw.
class SpyBackend final : public Backend {
 public:
  explicit SpyBackend(std::function<void(const Batch&)> hook, bool offloaded = false)
      : hook_(std::move(hook)), offloaded_(offloaded) {}

  [[nodiscard]] std::string name() const override { return "spy"; }
  [[nodiscard]] std::string device() const override { return "spy"; }
  [[nodiscard]] bool is_offloaded() const override { return offloaded_; }

  void run(const Batch& batch) override {
    hook_(batch);
    // Or else a job's lane would depend on how fast this machine is.
    const WorkMeter untimed(WorkMeter::untimed_terms());
    ReferenceBackend().run(batch);
  }

  void lose_gpu() { offloaded_ = false; }

 private:
  std::function<void(const Batch&)> hook_;
  std::atomic<bool> offloaded_;
};

/// Holds threads until it is opened.
class Gate {
 public:
  void pass() {
    std::unique_lock lock(mutex_);
    ++arrivals_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return open_; });
  }

  void wait_for_arrivals(int count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return arrivals_ >= count; });
  }

  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int arrivals_ = 0;
  bool open_ = false;
};

inline ConformanceScene arena_scene(uint64_t seed, const ConformanceSize& size) {
  static const auto arena = std::make_shared<const Mesh>(make_arena());
  return make_conformance_scene(arena, seed, size);
}

/// Where `run` differs from the same scene run unsliced on the reference, or "".
inline std::string difference_from_reference(const ConformanceRun& run,
                                             const ConformanceScene& scene) {
  ReferenceBackend reference;
  ConformanceRun expected(scene);
  expected.job().run(reference);
  return run.first_difference(expected).value_or("");
}

}  // namespace salvo
