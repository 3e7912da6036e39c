// The step that every ray takes on a device: the search for its first hit on the level.
#pragma once

#include "kernels/bvh/compact_bvh.h"

namespace salvo {

/// What steps pass for a MeshSearch. A device calls the search by name, and taking its address
/// there would only cost registers.
[[nodiscard]] SALVO_HD inline MeshSearch compact_search() {
#if defined(__CUDA_ARCH__)
  return nullptr;
#else
  return intersect_compact_bvh;
#endif
}

/// The task that owns an item, where `first_of(task)` rises with the task.
template <class FirstOf>
[[nodiscard]] SALVO_HD inline uint32_t owner_of(uint32_t item, uint32_t task_count,
                                                FirstOf first_of) {
  return partition_point(task_count, [&](uint32_t task) { return first_of(task) <= item; }) - 1;
}

/// How one task's rays search their level.
struct LevelSearch {
  CompactBvhView bvh;  ///< Null if there is no level.
  bool any_hit;
};

/// Rays from any number of tasks and levels.
struct RayQueue {
  const LevelSearch* searches;  ///< One for each task.
  const uint32_t* count;        ///< A launch may be for more rays than there turn out to be.
  uint32_t* taken;              ///< Zero at first. Warps count here the rays that they claim.
  Ray* rays;
  uint32_t* tasks;
  TriangleHit* level_hits;
};

/// For each ray. CUDA gets the same hits from a kernel of its own, in kernels/cuda/trace.cu.
struct TraceRays {
  RayQueue queue;

  SALVO_HD void operator()(uint32_t index) const {
    if (index >= *queue.count) return;
    const LevelSearch& level = queue.searches[queue.tasks[index]];
    const Ray ray = queue.rays[index];
    queue.level_hits[index] = level.bvh.nodes != nullptr
                                  ? traverse_compact_bvh(level.bvh, {ray, 0, level.any_hit})
                                  : TriangleHit{ray.end, kNone};
  }
};

}  // namespace salvo
