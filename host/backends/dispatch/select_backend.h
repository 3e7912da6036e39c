#pragma once

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/cuda/no_gpu.h"
#include "host/backends/dispatch/auto_backend.h"
#include "host/backends/dispatch/backend_events.h"

namespace salvo {

struct BackendOptions {
  CpuOptions cpu;
  size_t gpu_min_cost = 0;    ///< The least cost that "auto" sends to a GPU; 0 measures it.
  double audit_fraction = 0;  ///< Of the batches, to also run on the reference.
  BackendEvents events;
  GpuDeadline gpu_deadline;
};

struct SelectedBackend {
  std::unique_ptr<Backend> backend;
  uint32_t gpus = 0;
  /// Why "auto" does without a GPU from the start, if it does.
  std::optional<NoGpu> no_gpu;
};

/// Makes "reference", "cpu", "cuda" or "auto", and runs its self-check. Throws BackendError if that
/// one cannot run; only "auto" may do without a GPU, and is then plain "cpu". Both it and "cuda"
/// use every visible GPU that passes the check.
[[nodiscard]] SelectedBackend select_backend(std::string_view name, const BackendOptions& options);

/// The same, with GPU faults reported as warnings.
[[nodiscard]] std::unique_ptr<Backend> make_backend(
    std::string_view name, const CpuOptions& cpu = {},
    const AutoBackend::Warn& warn = [](const std::string&) {});

}  // namespace salvo
