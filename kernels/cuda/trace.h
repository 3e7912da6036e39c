#pragma once

#include <cuda_runtime_api.h>

#include "kernels/pipeline/stages.h"

namespace salvo {

/// Finds how many blocks of the trace kernel the current device holds at once.
[[nodiscard]] cudaError_t count_resident_trace_blocks(uint32_t& blocks);

/// Queues the trace kernel for a tracing stage. `count.most` is not zero.
[[nodiscard]] cudaError_t launch_trace(AnyStage stage, const Count& count, uint32_t resident_blocks,
                                       cudaStream_t stream);

}  // namespace salvo
