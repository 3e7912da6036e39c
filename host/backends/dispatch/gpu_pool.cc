#include "host/backends/dispatch/gpu_pool.h"

#include "host/conformance/conformance_run.h"

namespace salvo {
namespace {

/// Tried twice, since the first failure may only mean that another batch held all the memory.
bool passes_self_check(Backend& gpu) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      check_backend(gpu);
      return true;
    } catch (const BackendError&) {
      continue;
    }
  }
  return false;
}

class InFlight {
 public:
  explicit InFlight(std::atomic<uint32_t>& count) : count_(count) { ++count_; }
  ~InFlight() { --count_; }
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

 private:
  std::atomic<uint32_t>& count_;
};

}  // namespace

GpuPool::GpuPool(std::vector<std::unique_ptr<Backend>> gpus, Retry retry, BackendEvents events)
    : retry_(retry), events_(std::move(events)) {
  for (size_t number = 0; number < gpus.size(); ++number) {
    if (!gpus[number]) continue;
    Gpu& gpu = gpus_.emplace_back();
    gpu.backend = std::move(gpus[number]);
    gpu.number = number;
    ++sound_gpus_;
  }
}

std::string GpuPool::device() const {
  std::string all;
  for (const Gpu& gpu : gpus_)
    all += (all.empty() ? "" : ", ") + gpu.backend->device() + (gpu.is_lost ? " (lost)" : "");
  return all;
}

GpuPool::Gpu& GpuPool::least_busy() {
  Gpu* best = nullptr;
  const size_t first = turn_++;
  for (size_t n = 0; n < gpus_.size(); ++n) {
    Gpu& gpu = gpus_[(first + n) % gpus_.size()];
    if (!gpu.is_lost && (best == nullptr || gpu.batches_in_flight < best->batches_in_flight))
      best = &gpu;
  }
  if (best == nullptr) throw GpusLost("every GPU is lost");
  return *best;
}

void GpuPool::examine(Gpu& gpu, const BackendError& error) {
  const std::string cause = "GPU " + std::to_string(gpu.number) + ": " + error.what();
  events_.gpu_failed(cause);
  const std::lock_guard lock(gpu.examining);
  if (gpu.is_lost || passes_self_check(*gpu.backend)) return;
  // Report first, so that health has changed before any request fails for lack of a GPU.
  events_.gpu_lost(cause, --sound_gpus_);
  gpu.is_lost = true;
}

bool GpuPool::try_on(Gpu& gpu, const std::function<void()>& work) {
  for (bool is_last = retry_ == Retry::kNo;; is_last = true) {
    try {
      const InFlight counted(gpu.batches_in_flight);
      work();
      return true;
    } catch (const BackendError& error) {
      examine(gpu, error);
      if (gpu.is_lost) return false;
      if (is_last) throw;
    }
  }
}

void GpuPool::prepare(const SharedMesh& mesh) {
  for (Gpu& gpu : gpus_) {
    if (!gpu.is_lost) (void)try_on(gpu, [&] { gpu.backend->prepare(mesh); });
  }
  if (sound_gpus_ == 0) throw GpusLost("every GPU is lost");
}

void GpuPool::run(const Batch& batch) {
  while (true) {
    Gpu& gpu = least_busy();
    if (try_on(gpu, [&] { gpu.backend->run(batch); })) return;
  }
}

}  // namespace salvo
