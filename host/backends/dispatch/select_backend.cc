#include "host/backends/dispatch/select_backend.h"

#include "host/backends/cuda/cuda_backend.h"
#include "host/backends/cuda/cuda_device.h"
#include "host/backends/dispatch/audited_backend.h"
#include "host/backends/dispatch/gpu_pool.h"
#include "host/conformance/conformance_run.h"

namespace salvo {
namespace {

using Gpus = std::vector<std::unique_ptr<Backend>>;

std::unique_ptr<Backend> checked(std::unique_ptr<Backend> backend) {
  check_backend(*backend);
  return backend;
}

std::unique_ptr<Backend> metered(std::unique_ptr<Backend> backend, const BackendEvents& events,
                                 std::optional<uint32_t> gpu = std::nullopt) {
  if (!events.make_meter) return backend;
  BatchMeter meter = events.make_meter(backend->name(), gpu);
  return std::make_unique<MeteredBackend>(std::move(backend), std::move(meter));
}

bool is_usable(const std::unique_ptr<Backend>& gpu) { return gpu != nullptr; }

/// Another process may hold its memory for a moment, such as the one that this replaces.
std::unique_ptr<Backend> open_gpu(uint32_t number, GpuDeadline deadline) {
  constexpr int kAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      return checked(make_cuda_backend_on(number, deadline));
    } catch (const OutOfGpuMemory&) {
      if (attempt == kAttempts) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(50 << attempt));
    }
  }
}

/// Indexed by device number, with null for a GPU that does not work. Throws if none does.
Gpus open_gpus(uint32_t count, const BackendOptions& options) {
  Gpus gpus(count);
  for (uint32_t number = 0; number < count; ++number) {
    try {
      gpus[number] = open_gpu(number, options.gpu_deadline);
    } catch (const BackendError& error) {
      if (number + 1 == count && std::ranges::none_of(gpus, is_usable)) throw;
      options.events.gpu_failed("GPU " + std::to_string(number) + " is left out: " + error.what());
    }
  }
  return gpus;
}

SelectedBackend pool_of(Gpus gpus, std::unique_ptr<Backend> rescue, const BackendOptions& options) {
  const BackendEvents& events = options.events;
  const auto usable = static_cast<uint32_t>(std::ranges::count_if(gpus, is_usable));
  for (uint32_t number = 0; number < gpus.size(); ++number) {
    if (gpus[number]) gpus[number] = metered(std::move(gpus[number]), events, number);
  }
  return {std::make_unique<GpuPool>(
              std::move(gpus), GpuPoolOptions{std::move(rescue), options.gpu_deadline}, events),
          usable};
}

SelectedBackend select_auto(const BackendOptions& options) {
  const BackendEvents& events = options.events;
  std::unique_ptr<Backend> host = checked(make_cpu_backend(options.cpu));
  Gpus gpus;
  size_t crossover = options.gpu_min_cost;
  std::optional<NoGpu> no_gpu;
  try {
    gpus = open_gpus(count_cuda_devices(), options);
    if (crossover == 0)
      crossover = measure_crossover(*host, **std::ranges::find_if(gpus, is_usable));
  } catch (const NoGpu& error) {
    no_gpu = error;
  } catch (const BackendError& error) {
    no_gpu = NoGpu(NoGpu::kFailed, error.what());
  }
  if (no_gpu) {
    if (!no_gpu->is_usual()) events.failed_over(std::string(no_gpu->what()) + "; using the CPU");
    return {metered(std::move(host), events), 0, no_gpu};
  }
  if (crossover == kNeverOffload) no_gpu = NoGpu(NoGpu::kSlower, "the CPU is faster at every size");
  SelectedBackend pool = pool_of(std::move(gpus), nullptr, options);
  return {std::make_unique<AutoBackend>(metered(std::move(host), events), std::move(pool.backend),
                                        crossover, events.failed_over),
          pool.gpus, no_gpu};
}

SelectedBackend select_unaudited(std::string_view name, const BackendOptions& options) {
  const BackendEvents& events = options.events;
  if (name == "reference") return {metered(checked(std::make_unique<ReferenceBackend>()), events)};
  if (name == "cpu") return {metered(checked(make_cpu_backend(options.cpu)), events)};
  if (name == "cuda") {
    return pool_of(open_gpus(count_cuda_devices(), options),
                   metered(checked(make_cpu_backend(options.cpu)), events), options);
  }
  if (name == "auto") return select_auto(options);
  throw BackendError("there is no backend \"" + std::string(name) +
                     "\": use reference, cpu, cuda or auto");
}

}  // namespace

SelectedBackend select_backend(std::string_view name, const BackendOptions& options) {
  SelectedBackend selected = select_unaudited(name, options);
  if (options.audit_fraction > 0) {
    selected.backend = std::make_unique<AuditedBackend>(
        std::move(selected.backend), options.audit_fraction, options.events.audited);
  }
  return selected;
}

std::unique_ptr<Backend> make_backend(std::string_view name, const CpuOptions& cpu,
                                      const AutoBackend::Warn& warn) {
  return select_backend(name, {.cpu = cpu, .events = {.gpu_failed = warn, .failed_over = warn}})
      .backend;
}

}  // namespace salvo
