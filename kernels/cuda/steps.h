#pragma once

#include <cuda_runtime_api.h>

#include "kernels/pipeline/step.h"

namespace salvo {

/// Queues a step for each index below `count`, which is not zero.
[[nodiscard]] cudaError_t launch_step(const DeviceStep& step, uint32_t count,
                                      uint32_t multiprocessors, cudaStream_t stream);

}  // namespace salvo
