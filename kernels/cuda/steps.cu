#include "kernels/cuda/block.h"
#include "kernels/cuda/steps.h"

namespace salvo {

/// A multiprocessor holds this many warps of even the steps with the most registers.
constexpr uint32_t kResidentWarps = 8;

template <class Functor>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_index(const Functor functor, uint32_t count, uint32_t lanes_used) {
  const uint32_t warp = blockIdx.x * kBlockWarps + threadIdx.x / kWarpLanes;
  const uint32_t lane = threadIdx.x % kWarpLanes;
  const uint32_t index = warp * lanes_used + lane;
  if (lane < lanes_used && index < count) functor(index);
}

cudaError_t launch_step(const DeviceStep& step, uint32_t count, uint32_t multiprocessors,
                        cudaStream_t stream) {
  // Shots take such different paths that a warp's lanes mostly run one after another. So a batch
  // that would leave the GPU half empty is spread over more warps, with fewer lanes each.
  const uint32_t lanes_used =
      ::min((count - 1) / (multiprocessors * kResidentWarps) + 1, kWarpLanes);
  const uint32_t blocks = (count - 1) / (kBlockWarps * lanes_used) + 1;
  std::visit(
      [&](const auto& functor) {
        for_each_index<<<blocks, kBlockThreads, 0, stream>>>(functor, count, lanes_used);
      },
      step);
  return cudaGetLastError();
}

}  // namespace salvo
