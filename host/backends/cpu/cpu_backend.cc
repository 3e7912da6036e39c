#include "host/backends/cpu/cpu_backend.h"

#include <sched.h>

#include <algorithm>

#include "host/backends/cpu/cpu_executor.h"
#include "host/backends/cpu/worker_kind.h"
#include "host/pipeline/driver.h"
#include "host/threads/float_mode.h"

namespace salvo {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(WorkerKind kind, uint32_t threads)
      : kind_(kind),
        threads_(threads),
        urgent_helpers_(threads - 1, Priority::kNormal),
        bulk_helpers_(threads - 1, Priority::kBackground) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }

  [[nodiscard]] std::string device() const override {
    return kind_.title + (", " + std::to_string(threads_)) +
           (threads_ == 1 ? " thread" : " threads");
  }

  void run(const Batch& batch) override {
    const StandardFloatMode mode;
    std::unique_ptr<BatchRun> batch_run = take_batch_run();
    batch_run->executor.share_with(batch.is_urgent ? urgent_helpers_ : bulk_helpers_);
    batch_run->driver.run(batch_run->executor, batch);
    batch_run->executor.reset();
    const std::lock_guard lock(mutex_);
    if (idle_runs_.size() < 2 * size_t{threads_} + 2) idle_runs_.push_back(std::move(batch_run));
  }

 private:
  /// What a calling thread needs. It is kept from batch to batch, with its memory.
  struct BatchRun {
    CpuExecutor executor;
    Driver driver;
  };

  std::unique_ptr<BatchRun> take_batch_run() {
    if (const std::lock_guard lock(mutex_); !idle_runs_.empty()) {
      std::unique_ptr<BatchRun> idle = std::move(idle_runs_.back());
      idle_runs_.pop_back();
      return idle;
    }
    return std::unique_ptr<BatchRun>(
        new BatchRun{CpuExecutor([this] { return kind_.make_worker(); })});
  }

  WorkerKind kind_;
  uint32_t threads_;
  CpuExecutor::Helpers urgent_helpers_;
  CpuExecutor::Helpers bulk_helpers_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<BatchRun>> idle_runs_;
};

}  // namespace

uint32_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string_view name_of(InstructionSet set) {
  constexpr std::string_view kNames[] = {"scalar", "neon", "avx2", "avx512"};
  return kNames[static_cast<size_t>(set)];
}

std::vector<InstructionSet> usable_instruction_sets() {
  std::vector<InstructionSet> sets;
  for (const WorkerKind& kind : usable_worker_kinds()) sets.push_back(kind.set);
  return sets;
}

std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options) {
  const std::vector<WorkerKind> kinds = usable_worker_kinds();
  const InstructionSet set = options.instruction_set.value_or(kinds.back().set);
  const auto kind = std::ranges::find(kinds, set, &WorkerKind::set);
  if (kind == kinds.end()) {
    throw BackendError("this CPU has no " + std::string(name_of(set)) + " instructions");
  }
  return std::make_unique<CpuBackend>(*kind,
                                      options.threads != 0 ? options.threads : usable_cores());
}

}  // namespace salvo
