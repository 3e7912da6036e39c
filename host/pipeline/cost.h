// A count of the work that is asked for. Its unit is one plain ray. It sizes slices and pieces, and
// picks a queue and a backend. What the work really takes is metered as it runs.
#pragma once

#include <algorithm>

#include "host/pipeline/backend.h"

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

[[nodiscard]] inline size_t cost_of(const SceneView& scene, const Shot& shot) {
  const size_t rays = most_rays(scene, shot);
  size_t searches = needs_touch_check(scene, shot) ? 1 : 0;
  if (is_assisted(scene, shot)) searches += is_assisted_per_ray(scene, shot) ? rays : 1;
  return 1 + (shot.has_eye ? 1 : 0) + rays + searches * kRaysPerSearch;
}

[[nodiscard]] inline size_t cost_per_target(const SightQuery& query) {
  return kRaysPerTarget + query.viewers.count * (kRaysPerPair + eye_count(query));
}

[[nodiscard]] inline size_t cost_of(const FlightTask& task) {
  return size_t{task.flights.size} * task.most_steps;
}

[[nodiscard]] inline size_t cost_of(const BlastTask& task) {
  return task.detonations.size * kRaysPerBlast;
}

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

}  // namespace salvo
