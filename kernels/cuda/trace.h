#pragma once

#include <cuda_runtime_api.h>

#include "kernels/pipeline/trace_step.h"

namespace salvo {

/// Finds how many blocks of the trace kernel the current device holds at once.
[[nodiscard]] cudaError_t count_resident_trace_blocks(uint32_t& blocks);

/// Queues the work of TraceRays, for a queue of at most `most_rays`, which is not zero.
[[nodiscard]] cudaError_t launch_trace(const RayQueue& queue, uint32_t most_rays,
                                       uint32_t resident_blocks, cudaStream_t stream);

}  // namespace salvo
