// Persistent threads, after Aila and Laine, "Understanding the efficiency of ray traversal on GPUs"
// (2009). Rays end at very different times, so a warp gives its idle lanes new ones.
#include "kernels/cuda/trace.h"

#include "kernels/bvh/compact_bvh.h"
#include "kernels/cuda/block.h"

namespace salvo {

constexpr uint32_t kWholeWarp = 0xffffffffU;

// A step costs a warp the same however few lanes take it, so lanes wait for company. Once the
// rays run out, the second number shrinks with the lanes that are still busy.
constexpr uint32_t kLanesToRefill = 8;
constexpr uint32_t kMostLanesAwaitingTriangles = 9;

__device__ uint32_t count_lanes(bool condition) {
  return __popc(__ballot_sync(kWholeWarp, condition));
}

/// Claims a ray for each lane that wants one. An index past the end means that none is left.
__device__ uint32_t claim_rays(uint32_t* taken, bool wants) {
  const uint32_t lane = threadIdx.x % kWarpLanes;
  const uint32_t wanting = __ballot_sync(kWholeWarp, wants);
  uint32_t first = 0;
  if (lane == 0) first = atomicAdd(taken, __popc(wanting));
  return __shfl_sync(kWholeWarp, first, 0) + __popc(wanting & ((1U << lane) - 1));
}

template <class Stage>
__global__ void __launch_bounds__(kBlockThreads, 1)
    trace_rays(const Stage stage, const Count count) {
  const uint32_t ray_count = count.get();
  using Search = CompactTraversal<decltype(stage.begin(0).query)>;
  typename Search::Stack stack;
  Search traversal(stack);
  uint32_t ray = kNone;

  for (bool more_rays = true; more_rays;) {
    const bool is_idle = traversal.is_finished();
    const bool goes_on = is_idle && ray < ray_count && stage.finish(ray, traversal.best());
    const uint32_t claimed = claim_rays(stage.taken(), is_idle && !goes_on);
    if (is_idle) {
      if (!goes_on) ray = claimed;
      if (ray < ray_count) {
        const auto [mesh, query] = stage.begin(ray);
        traversal.begin(mesh, query);
      }
    }
    const uint32_t lanes_with_rays = count_lanes(ray < ray_count);
    more_rays = lanes_with_rays != 0;
    const uint32_t least_busy = lanes_with_rays == kWarpLanes ? kWarpLanes - kLanesToRefill + 1 : 1;

    uint32_t busy = count_lanes(!traversal.is_finished());
    do {
      if (traversal.is_at_node()) traversal.visit_node();
      const uint32_t may_wait = busy * kMostLanesAwaitingTriangles / kWarpLanes;
      while (count_lanes(traversal.is_at_triangle()) > may_wait) {
        if (traversal.is_at_triangle()) traversal.visit_triangle();
      }
      busy = count_lanes(!traversal.is_finished());
    } while (busy >= least_busy);
  }
}

cudaError_t count_resident_trace_blocks(uint32_t& blocks) {
  int device = 0;
  int processors = 0;
  int blocks_each = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) {
    status = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  }
  if (status == cudaSuccess) {
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, trace_rays<TraceLevel>,
                                                           kBlockThreads, 0);
  }
  blocks = static_cast<uint32_t>(processors * blocks_each);
  return status;
}

cudaError_t launch_trace(AnyStage any, const Count& count, uint32_t resident_blocks,
                         cudaStream_t stream) {
  const uint32_t blocks = fewer((count.most - 1) / kBlockThreads + 1, resident_blocks);
  any.visit([&]<class Stage>(const Stage& stage) {
    if constexpr (TracingStage<Stage>)
      trace_rays<<<blocks, kBlockThreads, 0, stream>>>(stage, count);
  });
  return cudaGetLastError();
}

}  // namespace salvo
