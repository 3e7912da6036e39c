#pragma once

#include <cuda_runtime_api.h>

#include "kernels/pipeline/stages.h"

namespace salvo {

/// Queues any stage but a tracing one. `count.most` is not zero.
[[nodiscard]] cudaError_t launch_stage(AnyStage stage, const Count& count, uint32_t multiprocessors,
                                       cudaStream_t stream);

}  // namespace salvo
