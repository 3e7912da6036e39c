#pragma once

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/dispatch/auto_backend.h"
#include "host/backends/dispatch/backend_events.h"

namespace salvo {

struct BackendOptions {
  CpuOptions cpu;
  size_t gpu_min_cost = 0;  ///< From which "auto" sends a batch to a GPU; 0 to measure it.
  double audit_share = 0;   ///< Of the batches, to run on the reference too.
  BackendEvents events;
};

struct SelectedBackend {
  std::unique_ptr<Backend> backend;
  uint32_t gpus = 0;
};

/// Makes "reference", "cpu", "cuda" or "auto", and runs its self-check. Throws BackendError if that
/// one cannot run; only "auto" may do without a GPU, and is then plain "cpu". Both it and "cuda"
/// use every visible GPU that passes the check.
[[nodiscard]] SelectedBackend select_backend(std::string_view name, const BackendOptions& options);

/// The same, for those who only want to be warned of trouble with a GPU.
[[nodiscard]] std::unique_ptr<Backend> make_backend(
    std::string_view name, const CpuOptions& cpu = {},
    const AutoBackend::Warn& warn = [](const std::string&) {});

}  // namespace salvo
