#pragma once

#include <cuda_runtime_api.h>

#include "host/pipeline/backend.h"

namespace salvo {

/// Throws BackendError unless a CUDA call succeeded. `doing` completes "CUDA failed ...".
inline void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // The runtime remembers the error, and would blame it on this thread's next launch.
  (void)cudaGetLastError();
  const std::string cause = std::string("CUDA failed ") + doing + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfGpuMemory(cause);
  throw BackendError(cause);
}

}  // namespace salvo
