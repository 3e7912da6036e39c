// Measures a thread's work as it runs, and stops it by an exception from `count_steps`.
#pragma once

#include <atomic>
#include <chrono>

#include "host/budget/memory_budget.h"
#include "kernels/math/steps.h"

namespace salvo {

using CpuTime = std::chrono::nanoseconds;

/// For a peak of CPU time that is remembered from tick to tick.
[[nodiscard]] inline CpuTime faded(CpuTime peak) { return peak / 4 * 3; }

/// The work has taken all the CPU time that it may have on this thread.
class Outrun : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the work took too long"; }
};

/// Nobody waits for the work any more.
class Lapsed : public std::exception {
 public:
  explicit Lapsed(bool by_deadline) : is_late(by_deadline) {}

  [[nodiscard]] const char* what() const noexcept override {
    return is_late ? "the deadline passed before the call was answered"
                   : "the client cancelled the call";
  }

  bool is_late;
};

/// Whether the client still wants an answer.
struct Interest {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  const std::atomic<bool>* cancelled = nullptr;

  /// Throws Lapsed.
  void check(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now()) const;
};

struct WorkTerms {
  CpuTime allowance = CpuTime::max();
  Interest interest;
  Reservation* memory = nullptr;  ///< What `take_bytes` grows.
};

/// Meters its thread for as long as it lives, in place of any other meter.
class WorkMeter {
 public:
  explicit WorkMeter(const WorkTerms& terms);
  ~WorkMeter();
  WorkMeter(const WorkMeter&) = delete;
  WorkMeter& operator=(const WorkMeter&) = delete;

  /// It leaves out the time of meters that were made within it.
  [[nodiscard]] CpuTime used() const;

  /// Those of this thread's meter, if it has one, for a helper to work under.
  [[nodiscard]] static WorkTerms current_terms();
  /// The same with no limit on time, for work that is no client's or runs on a GPU.
  [[nodiscard]] static WorkTerms untimed_terms() { return {.memory = current_terms().memory}; }

  /// It comes before any allocation whose size is found only by doing the work. Throws
  /// MemoryRefused.
  static void take_bytes(size_t bytes);

 private:
  static void check_current();

  WorkTerms terms_;
  WorkMeter* outer_;
  std::chrono::steady_clock::time_point start_;
  CpuTime cpu_start_;
  CpuTime inner_{};
  /// The thread's own clock takes a system call, so it is read only once this much has passed.
  CpuTime next_reading_;
};

}  // namespace salvo
