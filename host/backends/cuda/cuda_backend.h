#pragma once

#include "host/pipeline/backend.h"

namespace salvo {

/// Throws BackendError, with the reason, if this build has no CUDA or this machine has no device.
[[nodiscard]] std::unique_ptr<Backend> make_cuda_backend();

/// The same on one of `count_cuda_devices()` GPUs.
[[nodiscard]] std::unique_ptr<Backend> make_cuda_backend_on(uint32_t gpu,
                                                            GpuDeadline deadline = {});

}  // namespace salvo
