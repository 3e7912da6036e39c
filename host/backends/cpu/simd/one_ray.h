// One ray through any mesh, for the rounds after the first: solids, and meshes on entities.
#pragma once

#include "host/backends/cpu/simd/child_stacks.h"
#include "kernels/geometry/sweep.h"

namespace salvo::SALVO_SIMD {

/// Calls `visit(leaf, intersection, end)` for each leaf in which the ray hits something, nearer
/// ones first. That may lower `end`, and returns whether to stop.
template <bool kPrefetches = false, class Visit>
SALVO_INLINE void for_each_hit_leaf(const MeshView& mesh, const Ray& ray, Visit visit) {
  PreparedRays<kLanes> prepared;
  prepared.put(0, {widen(ray.origin), Floats(ray.start), widen(ray.direction), Floats(ray.end)});

  ChildStacks<1> stack;
  stack.children[0] = 0;
  uint32_t top = 1;
  uint32_t child = 0;
  do {
    count_steps(1);
    if ((child & kLeafBit) == 0) {
      const WideNode& node = mesh.wide_nodes[child];
      const auto [entry, met] = prepared.intersect_children(0, node);
      const RankedChildren ranked = RankedChildren::of(node, prepared.octant[0], entry, met);
      const uint32_t before = top;
      top = stack.push(top, ranked, ranked.met());
      if constexpr (kPrefetches) {
        for (uint32_t n = top; n-- > before;) prefetch_child(mesh, stack.children[n]);
      }
    } else {
      const WideLeaf& leaf = mesh.wide_leaves[child & ~kLeafBit];
      const auto intersection = prepared.intersect_leaf(0, leaf);
      if (is_any(intersection.met)) {
        if (visit(leaf, intersection, prepared.end[0])) return;
        top = stack.drop_beyond(0, top, Floats(prepared.end[0]));
      }
    }
    child = stack.children[--top];
  } while (child != 0);
}

/// A MeshSearch.
inline TriangleHit search_one_ray(const MeshView& mesh, const MeshQuery& query) {
  const Ray& ray = query.ray;
  const Ints last_excluded(static_cast<int32_t>(fewer(query.first_triangle, INT32_MAX)) - 1);
  uint64_t best = hit_key(without_negative_zero(ray.end), kNone);
  for_each_hit_leaf(mesh, ray, [&](const WideLeaf& leaf, const auto& hits, float& end) {
    const Mask counts = both(hits.met, either(hits.distance > Floats(ray.start),
                                              as<int32_t>(load(leaf.triangles)) > last_excluded));
    if (!is_any(counts)) return false;
    const uint64_t key = nearest_in(leaf, distance_bits_where(counts, hits.distance)).key;
    best = key < best ? key : best;
    end = distance_of(best);
    return query.any_hit;
  });
  const auto triangle = static_cast<uint32_t>(best);
  return {triangle == kNone ? ray.end : distance_of(best), triangle};
}

// These are asked only of mesh parts, which are mostly small, so the plain traversal will do.

inline TriangleHit search_one_ray(const MeshView& mesh, const SweepQuery& query) {
  return query.radius > 0 ? intersect_wide_bvh(mesh, query)
                          : search_one_ray(mesh, static_cast<const MeshQuery&>(query));
}

inline TriangleHit search_one_ray(const MeshView& mesh, const ProximityQuery& query) {
  return intersect_wide_bvh(mesh, query);
}

}  // namespace salvo::SALVO_SIMD
