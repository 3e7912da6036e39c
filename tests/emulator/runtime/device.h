// The emulated GPUs, and each host thread's choice of one and last error.
#pragma once

#include <cuda_runtime_api.h>

namespace salvo::emulator {

// Limits of an sm_75 GPU.
inline constexpr int kMultiprocessorThreads = 1024;
inline constexpr int kMultiprocessorBlocks = 16;
inline constexpr int kBlockSharedBytes = 48 * 1024;
inline constexpr unsigned kMaxBlockDepth = 64;
inline constexpr unsigned kMaxGridSide = 65535;  ///< In y and z.

[[nodiscard]] int current_device();

void lose_device(int device);
[[nodiscard]] bool is_lost(int device);

/// Keeps an error for cudaGetLastError, and returns it. On a lost device every call fails.
cudaError_t report(cudaError_t status = cudaSuccess);

}  // namespace salvo::emulator
