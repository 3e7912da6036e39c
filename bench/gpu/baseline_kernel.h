// The kernel to beat: one thread for each ray, through a binary BVH. It has the node layout and
// the while-while loop of Aila and Laine (2009), and Salvo's own builder and triangle test.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/bvh/compact_bvh.h"
#include "kernels/pipeline/intersect_stages.h"

namespace salvo {

/// A leaf's reference has kLeafBit, and then its first triangle above this many bits of count.
inline constexpr uint32_t kBaselineCountBits = 4;

/// Node 0 is the root.
struct alignas(64) BaselineNode {
  Aabb boxes[2];
  uint32_t children[2];
  uint32_t unused[2];
};

struct BaselineBvhView {
  const BaselineNode* nodes;
  const CompactTriangle* triangles;
};

/// Every ray searches this BVH, whatever its task's level.
[[nodiscard]] cudaError_t launch_baseline(BaselineBvhView bvh, const TraceLevel& stage,
                                          const Count& count, cudaStream_t stream);

}  // namespace salvo
