// The estimate of work. Its unit is one ray through an ordinary scene. It sizes slices and pieces,
// picks a backend and refuses requests, and never changes a result.
#pragma once

#include <algorithm>

#include "host/pipeline/backend.h"
#include "kernels/ballistics/tactical.h"

namespace salvo {

inline constexpr size_t kRaysPerSearch = 16;
inline constexpr size_t kRaysPerTarget = 32;  ///< To place its points.
inline constexpr size_t kRaysPerPair = 2;     ///< And one more for each eye.
inline constexpr size_t kRaysPerBlast = 64;

/// Far above any limit on work. Costs stop here, so that none wraps round to a small one.
inline constexpr size_t kMaxCost = size_t{1} << 60U;

[[nodiscard]] inline size_t capped_sum(size_t a, size_t b) { return std::min(a + b, kMaxCost); }

[[nodiscard]] inline size_t capped_product(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kMaxCost : std::min(product, kMaxCost);
}

/// In an ordinary scene.
[[nodiscard]] inline size_t cost_of(const SceneView& scene, const Shot& shot) {
  const size_t rays = most_rays(scene, shot);
  size_t searches = needs_touch_check(scene, shot) ? 1 : 0;
  if (is_assisted(scene, shot)) searches += is_assisted_per_ray(scene, shot) ? rays : 1;
  return 1 + (shot.has_eye ? 1 : 0) + rays + searches * kRaysPerSearch;
}

/// In an ordinary scene.
[[nodiscard]] inline size_t cost_per_target(const SightQuery& query) {
  return kRaysPerTarget + query.viewers.count * (kRaysPerPair + eye_count(query));
}

/// In an ordinary scene.
[[nodiscard]] inline size_t cost_of(const FlightTask& task) {
  return size_t{task.flights.size} * task.most_steps;
}

/// In an ordinary scene.
[[nodiscard]] inline size_t cost_of(const BlastTask& task) {
  return task.detonations.size * kRaysPerBlast;
}

/// In ordinary scenes.
[[nodiscard]] inline size_t cost_of(const Batch& batch) {
  size_t cost = 0;
  for (const FireTask& task : batch.fires) {
    const SceneView scene = task.scene->view();
    for (const Shot& shot : task.shots) cost += cost_of(scene, shot);
  }
  for (const FlightTask& task : batch.flights) cost += cost_of(task);
  for (const BlastTask& task : batch.blasts) cost += cost_of(task);
  for (const CastTask& task : batch.casts) cost += task.ray_count;
  for (const SightTask& task : batch.sights)
    cost += task.query.targets.count * cost_per_target(task.query);
  return cost;
}

/// Of one ray. It is 1 unless triangles or parts overlap so that no BVH can separate them, or the
/// ray is so thick that it spans many of them.
[[nodiscard]] size_t ray_cost_in(const Scene& scene, Moment moment, Thickness thickness = {});

/// With such overlap, and as many parts as a radius may span.
[[nodiscard]] size_t blast_cost_in(const Scene& scene, const Blast& blast, Moment moment);

/// With such overlap, the parts that assist may search, and the voxels of a touch check.
[[nodiscard]] size_t cost_in(const Scene& scene, const Shot& shot);

/// With such overlap, and the parts of large bodies.
[[nodiscard]] size_t cost_per_target_in(const Scene& scene, const SightQuery& query);

/// At most how many of the setup's voxels a touch check steps through, wherever between the
/// shot's eye and origin it starts.
[[nodiscard]] double voxel_steps(const SceneView& scene, const Shot& shot,
                                 const TargetVoxels& voxels);

}  // namespace salvo
