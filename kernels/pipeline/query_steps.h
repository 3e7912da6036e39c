// Cast and Sight as functors over an index, for all of a batch's tasks at once.
#pragma once

#include "kernels/pipeline/trace_step.h"
#include "kernels/query/cast.h"
#include "kernels/query/sight.h"

namespace salvo {

struct CastTaskView {
  const SceneView* scene;
  CastQuery query;
  CastColumns columns;
  uint32_t first_ray;
};

struct DeviceCasts {
  Span<const CastTaskView> tasks;
  RayQueue queue;
};

/// For each ray.
struct ReadCastRays {
  DeviceCasts work;

  SALVO_HD void operator()(uint32_t ray) const {
    const uint32_t index =
        owner_of(ray, work.tasks.size, [&](uint32_t other) { return work.tasks[other].first_ray; });
    const CastTaskView& task = work.tasks[index];
    work.queue.tasks[ray] = index;
    work.queue.rays[ray] = cast_ray(task.query, task.columns, ray - task.first_ray);
  }
};

/// For each ray.
struct FinishCasts {
  DeviceCasts work;

  SALVO_HD void operator()(uint32_t index) const {
    const CastTaskView& task = work.tasks[work.queue.tasks[index]];
    const Ray ray = work.queue.rays[index];
    finish_cast(filter_of(*task.scene, task.query, compact_search()), task.query, ray,
                work.queue.level_hits[index], task.columns, index - task.first_ray);
  }
};

struct SightTaskView {
  const SceneView* scene;
  SightQuery query;
  uint32_t first_viewer;
  uint32_t first_pair;
};

struct DeviceSights {
  Span<const SightTaskView> tasks;
  Eyes* eyes;     ///< For each viewer.
  uint8_t* seen;  ///< For each pair.
};

/// For each viewer.
struct PlaceEyes {
  DeviceSights work;

  SALVO_HD void operator()(uint32_t viewer) const {
    const SightTaskView& task = work.tasks[owner_of(
        viewer, work.tasks.size, [&](uint32_t other) { return work.tasks[other].first_viewer; })];
    const uint32_t id = ids_of(*task.scene, task.query.viewers)[viewer - task.first_viewer];
    work.eyes[viewer] = eyes_of(*task.scene, task.query, compact_search(), id);
  }
};

/// For each pair of a viewer and a target.
struct LookAtTargets {
  DeviceSights work;

  SALVO_HD void operator()(uint32_t pair) const {
    const SightTaskView& task = work.tasks[owner_of(
        pair, work.tasks.size, [&](uint32_t other) { return work.tasks[other].first_pair; })];
    const SceneView& scene = *task.scene;
    const uint32_t viewer = (pair - task.first_pair) / task.query.targets.count;
    const uint32_t target = (pair - task.first_pair) % task.query.targets.count;
    const bool seen =
        sees(scene, task.query, compact_search(), ids_of(scene, task.query.viewers)[viewer],
             work.eyes[task.first_viewer + viewer], ids_of(scene, task.query.targets)[target]);
    work.seen[pair] = seen ? 1 : 0;
  }
};

}  // namespace salvo
