#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "host/pipeline/backend.h"

namespace salvo {

using BatchMeter = std::function<void(const Batch&, std::chrono::steady_clock::duration)>;

/// Callbacks for logs and metrics. Each may be called on any thread.
struct BackendEvents {
  using Notice = std::function<void(const std::string&)>;

  /// Some work failed on a GPU, or one is left out because it failed at the start.
  Notice gpu_failed = [](const std::string&) {};
  /// A GPU is lost. The number is how many are not.
  std::function<void(const std::string&, uint32_t)> gpu_lost = [](const std::string&, uint32_t) {};
  /// The CPU took over work that was meant for a GPU.
  Notice failed_over = [](const std::string&) {};
  /// A GPU that was lost or overdue works again.
  Notice gpu_returned = [](const std::string&) {};
  /// The number is how many work now.
  std::function<void(uint32_t)> gpus_changed = [](uint32_t) {};
  /// A thread is caught in the driver, with a batch that nothing else can answer.
  Notice stuck = [](const std::string&) {};
  /// A batch was audited. The text says what differed, if anything did.
  std::function<void(const std::optional<std::string>&)> audited = [](const auto&) {};
  /// If set, it is called once for the CPU and once for each GPU.
  std::function<BatchMeter(const std::string& backend, std::optional<uint32_t> gpu)> make_meter;
};

}  // namespace salvo
