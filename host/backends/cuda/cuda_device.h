#pragma once

#include "host/backends/cuda/device.h"
#include "host/backends/cuda/no_gpu.h"

struct CUstream_st;

namespace salvo {

/// Queues the work of TraceLevel on a CUDA stream.
using TraceLauncher = std::function<void(const TraceLevel&, const Count&, CUstream_st*)>;

/// Launches our own trace kernel on the first visible GPU. Only in a build with CUDA.
[[nodiscard]] TraceLauncher make_trace_launcher();

/// The first visible GPU. Throws BackendError, with the reason, if there is none that can run our
/// kernels, or if this build has no CUDA.
[[nodiscard]] std::unique_ptr<Device> make_cuda_device();

/// How many GPUs are visible. Throws NoGpu if there is none.
[[nodiscard]] uint32_t count_cuda_devices();

/// One of them. Throws BackendError if it cannot run our kernels.
[[nodiscard]] std::unique_ptr<Device> make_cuda_device_on(uint32_t gpu, GpuDeadline deadline = {});

/// The first with another trace kernel, for benchmarks. Only in a build with CUDA.
[[nodiscard]] std::unique_ptr<Device> make_cuda_device(TraceLauncher trace);

}  // namespace salvo
