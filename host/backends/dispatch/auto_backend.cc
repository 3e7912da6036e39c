#include "host/backends/dispatch/auto_backend.h"

#include <algorithm>
#include <chrono>

#include "host/backends/dispatch/gpu_pool.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"
#include "host/pipeline/cost.h"

namespace salvo {
namespace {

/// The best of a few runs, of which the first warms the backend up.
double seconds_for(Backend& backend, const Batch& batch) {
  double best = HUGE_VAL;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    backend.run(batch);
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

Timing time_both(Backend& host, Backend& device, const SharedMesh& level, uint32_t shots) {
  const ConformanceScene scene = make_conformance_scene(level, 0, {.shots = shots, .viewers = 0});
  ConformanceRun run(scene, Detail::kDamage);
  Batch batch;
  const size_t cost = run.job().take_slice(run.job().cost_left(), batch);
  return {static_cast<double>(cost), seconds_for(host, batch), seconds_for(device, batch)};
}

}  // namespace

size_t measure_crossover(Backend& host, Backend& device) {
  const auto arena = std::make_shared<const Mesh>(make_arena());
  const Timing small = time_both(host, device, arena, 32);
  // If the GPU is this slow on a few shots, timing many would only delay the start.
  constexpr double kHopelessSeconds = 0.02;
  if (small.device_seconds > kHopelessSeconds) return kNeverOffload;
  return crossover_of(small, time_both(host, device, arena, 8192));
}

size_t crossover_of(const Timing& small, const Timing& large) {
  const double small_lag = small.device_seconds - small.host_seconds;
  const double large_lag = large.device_seconds - large.host_seconds;
  if (large_lag >= std::max(small_lag, 0.0)) return kNeverOffload;
  if (small_lag <= 0) return static_cast<size_t>(small.cost);
  const double crossover =
      small.cost + (large.cost - small.cost) * small_lag / (small_lag - large_lag);
  return crossover < 1e9 ? static_cast<size_t>(crossover) : kNeverOffload;
}

AutoBackend::AutoBackend(std::unique_ptr<Backend> host, std::unique_ptr<Backend> device,
                         size_t crossover_cost, Warn warn, std::chrono::steady_clock::duration rest)
    : host_(std::move(host)),
      device_(std::move(device)),
      crossover_cost_(crossover_cost),
      warn_(std::move(warn)),
      rest_(rest) {}

std::string AutoBackend::device() const {
  if (!is_offloaded()) return host_->device() + "; " + device_->device() + " is slower or lost";
  return host_->device() + "; " + device_->device() + " from " + std::to_string(crossover_cost_) +
         " rays";
}

bool AutoBackend::is_offloaded() const {
  return crossover_cost_ != kNeverOffload && device_->is_offloaded() &&
         (failures_ < kMaxFailures || std::chrono::steady_clock::now() >= rests_until_.load());
}

bool AutoBackend::stays_on_host(size_t cost) const {
  return cost < crossover_cost_ || !is_offloaded();
}

bool AutoBackend::try_device(const std::function<void()>& work) {
  try {
    work();
    failures_ = 0;
    return true;
  } catch (const GpuUnavailable& error) {
    warn_(std::string(error.what()) + "; using the CPU");
  } catch (const BackendError& error) {
    rests_until_ = std::chrono::steady_clock::now() + rest_;
    const bool rests = ++failures_ >= kMaxFailures;
    warn_(std::string(error.what()) + "; using the CPU" + (rests ? " for a while" : ""));
  }
  return false;
}

void AutoBackend::prepare(const SharedMesh& mesh) {
  host_->prepare(mesh);
  if (is_offloaded()) (void)try_device([&] { device_->prepare(mesh); });
}

void AutoBackend::run(const Batch& batch) {
  if (batch.avoids_gpu || stays_on_host(cost_of(batch)) ||
      !try_device([&] { device_->run(batch); }))
    host_->run(batch);
}

}  // namespace salvo
