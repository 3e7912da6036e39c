#include "kernels/cuda/stages.h"

#include "kernels/cuda/block.h"

namespace salvo {

/// As many blocks as a multiprocessor of sm_75 holds at once.
constexpr uint32_t kBlocksPerMultiprocessor = 8;

/// A grid-stride loop, because the host often knows only a generous bound on the count. Asking for
/// one resident block lets ptxas use all the registers that it needs rather than spill.
template <class Stage>
__global__ void __launch_bounds__(kBlockThreads, 1) for_each(const Stage stage, const Count count) {
  const uint32_t end = count.get();
  const uint32_t stride = gridDim.x * kBlockThreads;
  for (uint32_t index = blockIdx.x * kBlockThreads + threadIdx.x; index < end; index += stride) {
    stage(index);
  }
}

cudaError_t launch_stage(AnyStage any, const Count& count, uint32_t multiprocessors,
                         cudaStream_t stream) {
  const uint32_t blocks =
      fewer((count.most - 1) / kBlockThreads + 1, multiprocessors * kBlocksPerMultiprocessor);
  any.visit([&]<class Stage>(const Stage& stage) {
    if constexpr (!TracingStage<Stage>) {
      for_each<<<blocks, kBlockThreads, 0, stream>>>(stage, count);
    }
  });
  return cudaGetLastError();
}

}  // namespace salvo
