// The cuda backend with either trace kernel, and a clock round that kernel.
#pragma once

#include "host/backends/cuda/cuda_device.h"
#include "host/backends/cuda/device_backend.h"

struct CUevent_st;

namespace salvo {

/// Builds and uploads the baseline's BVH. The launcher serves only this level.
[[nodiscard]] TraceLauncher make_baseline_launcher(const Mesh& level);

/// By all processes, on the first GPU.
[[nodiscard]] size_t used_device_bytes();

class Contender {
 public:
  explicit Contender(TraceLauncher trace);
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;

  [[nodiscard]] Backend& backend() { return backend_; }
  /// Of the last trace kernel alone, by the GPU's clock.
  [[nodiscard]] double kernel_seconds() const;

 private:
  std::shared_ptr<CUevent_st> start_;
  std::shared_ptr<CUevent_st> end_;
  DeviceBackend backend_;
};

}  // namespace salvo
