#include "host/backends/dispatch/gpu_pool.h"

#include "host/budget/work_meter.h"
#include "host/conformance/conformance_run.h"

namespace salvo {
namespace {

// In deadlines.
constexpr int kOverdueUntilLost = 3;
/// A call into the driver that never returns can have no deadline. Only a restart ends it.
constexpr int kUntilStuck = 12;

enum class Verdict : uint8_t { kPasses, kLacksMemory, kOverdue, kFails };

/// Tried twice, since an error of the failed batch's may show only now.
Verdict self_check(Backend& gpu) {
  const WorkMeter unmetered({});
  Verdict verdict = Verdict::kFails;
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      check_backend(gpu);
      return Verdict::kPasses;
    } catch (const OutOfGpuMemory&) {
      verdict = Verdict::kLacksMemory;
    } catch (const GpuOverdue&) {
      return Verdict::kOverdue;
    } catch (const BackendError&) {
      verdict = Verdict::kFails;
    }
  }
  return verdict;
}

std::string name_of_gpu(size_t number) { return "GPU " + std::to_string(number); }

}  // namespace

class GpuPool::InFlight {
 public:
  InFlight(GpuPool& pool, Gpu& gpu) : pool_(pool), gpu_(gpu) {
    const std::lock_guard lock(pool_.mutex_);
    start_ = pool_.starts_.insert(Clock::now());
    ++gpu_.batches_in_flight;
  }

  ~InFlight() {
    const std::lock_guard lock(pool_.mutex_);
    pool_.starts_.erase(start_);
    --gpu_.batches_in_flight;
  }

  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

 private:
  GpuPool& pool_;
  Gpu& gpu_;
  std::multiset<Clock::time_point>::iterator start_;
};

std::deque<GpuPool::Gpu> GpuPool::numbered(std::vector<std::unique_ptr<Backend>> backends) {
  std::deque<Gpu> gpus;
  for (size_t number = 0; number < backends.size(); ++number) {
    if (!backends[number]) continue;
    gpus.emplace_back().backend = std::move(backends[number]);
    gpus.back().number = number;
  }
  return gpus;
}

GpuPool::GpuPool(std::vector<std::unique_ptr<Backend>> gpus, GpuPoolOptions options,
                 BackendEvents events)
    : gpus_(numbered(std::move(gpus))),
      options_(std::move(options)),
      events_(std::move(events)),
      healer_(options_.between_checks, [this] { check_overdue_gpus(); }),
      watchdog_(options_.between_checks, [this] { check_for_stuck_calls(); }) {}

std::string GpuPool::device() const {
  constexpr const char* kNotes[] = {"", " (overdue)", " (lost)"};
  std::string all;
  for (const Gpu& gpu : gpus_) {
    all += (all.empty() ? "" : ", ") + gpu.backend->device() +
           kNotes[static_cast<size_t>(gpu.state.load())];
  }
  return all;
}

uint32_t GpuPool::count_of(State state) const {
  return static_cast<uint32_t>(
      std::ranges::count_if(gpus_, [&](const Gpu& gpu) { return gpu.state == state; }));
}

GpuPool::Gpu* GpuPool::least_busy() {
  Gpu* best = nullptr;
  const size_t first = turn_++;
  for (size_t n = 0; n < gpus_.size(); ++n) {
    Gpu& gpu = gpus_[(first + n) % gpus_.size()];
    if (gpu.state != State::kWorking) continue;
    if (best == nullptr || gpu.batches_in_flight < best->batches_in_flight) best = &gpu;
  }
  return best;
}

void GpuPool::lose(Gpu& gpu, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  // Report first, so that health has changed before any request fails for lack of a GPU.
  events_.gpu_lost(cause, static_cast<uint32_t>(gpus_.size()) - count_of(State::kLost) - 1);
  gpu.state = State::kLost;
  events_.gpus_changed(count_of(State::kWorking));
}

void GpuPool::examine(Gpu& gpu, const BackendError& error) {
  const std::string cause = name_of_gpu(gpu.number) + ": " + error.what();
  events_.gpu_failed(cause);
  if (gpu.state != State::kWorking) return;
  const std::lock_guard lock(gpu.examining);
  if (gpu.state != State::kWorking) return;
  const InFlight counted(*this, gpu);
  const Verdict verdict = self_check(*gpu.backend);
  if (verdict == Verdict::kFails) lose(gpu, cause);
  if (verdict != Verdict::kOverdue) return;
  gpu.overdue_since = Clock::now();
  gpu.state = State::kOverdue;
  events_.gpus_changed(count_of(State::kWorking));
}

void GpuPool::check_overdue_gpus() {
  for (Gpu& gpu : gpus_) {
    if (gpu.state == State::kWorking) continue;
    const std::lock_guard lock(gpu.examining);
    if (!gpu.overdue_since) continue;
    const InFlight counted(*this, gpu);
    const Verdict verdict = self_check(*gpu.backend);
    const bool is_long_overdue = options_.deadline && Clock::now() - *gpu.overdue_since >
                                                          kOverdueUntilLost * *options_.deadline;
    if (verdict == Verdict::kPasses) {
      gpu.state = State::kWorking;
      events_.gpu_returned(name_of_gpu(gpu.number) + " passes the self-check, and is used again");
      events_.gpus_changed(count_of(State::kWorking));
    } else if (gpu.state == State::kOverdue && (verdict == Verdict::kFails || is_long_overdue)) {
      lose(gpu, name_of_gpu(gpu.number) + ": it has not recovered from an overdue batch");
    }
    if (verdict == Verdict::kPasses || verdict == Verdict::kFails) gpu.overdue_since.reset();
  }
}

void GpuPool::check_for_stuck_calls() {
  const std::lock_guard lock(mutex_);
  if (!options_.deadline || starts_.empty() ||
      Clock::now() - *starts_.begin() < kUntilStuck * *options_.deadline)
    return;
  if (!std::exchange(has_reported_stuck_, true))
    events_.stuck("a call into the GPU's driver does not return");
}

void GpuPool::run_on(Gpu& gpu, const std::function<void()>& work) {
  for (bool is_last = !options_.rescue;; is_last = true) {
    try {
      const InFlight counted(*this, gpu);
      const WorkMeter waiting(WorkMeter::untimed_terms());
      return work();
    } catch (const BackendError& error) {
      examine(gpu, error);
      // One that was slow and has just finished would be as slow again.
      if (gpu.state != State::kWorking || dynamic_cast<const GpuOverdue*>(&error) != nullptr)
        throw GpuUnavailable(name_of_gpu(gpu.number) + ": " + error.what());
      if (is_last) throw;
    }
  }
}

void GpuPool::prepare(const SharedMesh& mesh) {
  for (Gpu& gpu : gpus_) {
    try {
      if (gpu.state == State::kWorking) run_on(gpu, [&] { gpu.backend->prepare(mesh); });
    } catch (const GpuUnavailable&) {
      if (!options_.rescue || count_of(State::kLost) == gpus_.size()) throw;
    }
  }
}

void GpuPool::run(const Batch& batch) {
  if (options_.rescue && batch.avoids_gpu) return options_.rescue->run(batch);
  try {
    Gpu* const gpu = least_busy();
    if (gpu == nullptr) throw GpuUnavailable("no GPU is working");
    run_on(*gpu, [&] { gpu->backend->run(batch); });
  } catch (const GpuUnavailable& error) {
    if (!options_.rescue || count_of(State::kLost) == gpus_.size()) throw;
    events_.failed_over(std::string(error.what()) + "; using the CPU");
    options_.rescue->run(batch);
  }
}

}  // namespace salvo
