// One ray through any mesh, for the rounds after the first: solids, and meshes on entities.
#pragma once

#include "host/backends/cpu/simd/child_stacks.h"
#include "kernels/geometry/sweep.h"

namespace salvo::SALVO_SIMD {

/// A MeshSearch.
inline TriangleHit search_one_ray(const MeshView& mesh, const MeshQuery& query) {
  const Ray& ray = query.ray;
  PreparedRays<kLanes> prepared;
  prepared.put(0, {widen(ray.origin), Floats(ray.start), widen(ray.direction), Floats(ray.end)});
  const Ints last_excluded(static_cast<int32_t>(fewer(query.first_triangle, INT32_MAX)) - 1);
  uint64_t best = hit_key(prepared.end[0], kNone);
  ChildStacks<1> stack;
  stack.children[0] = 0;
  uint32_t top = 1;
  uint32_t child = 0;
  do {
    if ((child & kLeafBit) == 0) {
      const WideNode& node = mesh.wide_nodes[child];
      const auto [entry, met] = prepared.intersect_children(0, node);
      const RankedChildren ranked = RankedChildren::of(node, prepared.octant[0], entry, met);
      top = stack.push(top, ranked, ranked.met());
    } else {
      const WideLeaf& leaf = mesh.wide_leaves[child & ~kLeafBit];
      const auto [distance, met, flat_area] = prepared.intersect_leaf(0, leaf);
      const Mask counts = both(met, either(distance > Floats(ray.start),
                                           as<int32_t>(load(leaf.triangles)) > last_excluded));
      if (bits_of(counts) != 0) {
        const uint64_t key = nearest_in(leaf, distance_bits_where(counts, distance)).key;
        best = key < best ? key : best;
        if (query.any_hit) break;
        prepared.end[0] = distance_of(best);
        top = stack.drop_beyond(0, top, Floats(prepared.end[0]));
      }
    }
    child = stack.children[--top];
  } while (child != 0);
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
