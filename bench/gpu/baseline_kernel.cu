#include "bench/gpu/baseline_kernel.h"

namespace salvo {

constexpr uint32_t kBaselineBlockThreads = 128;

__device__ RayInterval interval_within(const Aabb& box, const ClosestTriangle& closest,
                                       Vec3 inverse) {
  RayInterval inside{closest.start, closest.best.distance};
  SALVO_UNROLL
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const float a = (box.low[axis] - closest.ray.origin[axis]) * inverse[axis];
    const float b = (box.high[axis] - closest.ray.origin[axis]) * inverse[axis];
    inside = {fmaxf(inside.entry, fminf(a, b)), fminf(inside.exit, fmaxf(a, b))};
  }
  return {inside.entry * kEntrySlack, inside.exit};
}

__global__ void __launch_bounds__(kBaselineBlockThreads)
    trace_baseline(const BaselineBvhView bvh, const TraceLevel stage, const Count count) {
  const uint32_t index = blockIdx.x * kBaselineBlockThreads + threadIdx.x;
  if (index >= count.get()) return;
  const auto [ray, first_triangle, any_hit] = stage.begin(index).query;
  const Vec3 inverse = finite_inverse(ray.direction);
  ClosestTriangle closest = collector_of(closest_along(ray));

  uint32_t stack[kMaxBvhDepth + 1];
  uint32_t height = 0;
  stack[height++] = kNone;
  uint32_t next = 0;
  while (next != kNone) {
    while ((next & kLeafBit) == 0) {
      const BaselineNode node = load_global(bvh.nodes + next);
      const RayInterval first = interval_within(node.boxes[0], closest, inverse);
      const RayInterval second = interval_within(node.boxes[1], closest, inverse);
      const bool hits_first = first.entry <= first.exit;
      const bool hits_second = second.entry <= second.exit;
      const bool second_leads = !hits_first || (hits_second && second.entry < first.entry);
      next = second_leads ? node.children[1] : node.children[0];
      if (hits_first && hits_second) {
        stack[height++] = second_leads ? node.children[0] : node.children[1];
      }
      if (!hits_first && !hits_second) next = stack[--height];
    }
    while ((next & kLeafBit) != 0 && next != kNone) {
      const CompactTriangle* at = bvh.triangles + ((next & ~kLeafBit) >> kBaselineCountBits);
#pragma unroll 1
      for (uint32_t left = next % (1U << kBaselineCountBits); left > 0; --left) {
        const CompactTriangle triangle = load_global(at++);
        closest.enter(triangle.corners, triangle.index);
      }
      next = any_hit && closest.is_satisfied() ? kNone : stack[--height];
    }
  }
  stage.finish(index, closest.best);
}

cudaError_t launch_baseline(BaselineBvhView bvh, const TraceLevel& stage, const Count& count,
                            cudaStream_t stream) {
  const uint32_t blocks = (count.most - 1) / kBaselineBlockThreads + 1;
  trace_baseline<<<blocks, kBaselineBlockThreads, 0, stream>>>(bvh, stage, count);
  return cudaGetLastError();
}

}  // namespace salvo
