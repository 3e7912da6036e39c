// The BVH that CPUs search: eight children a node and eight triangles a leaf, each laid out
// for one SIMD test.
#pragma once

#include "kernels/geometry/mesh.h"
#include "kernels/math/steps.h"

namespace salvo {

inline constexpr uint32_t kBvhWidth = 8;

/// A search holds at most this many children that it has yet to visit.
inline constexpr uint32_t kWideStackSize = (kBvhWidth - 1) * kMaxBvhDepth + 1;

/// Set in a child's reference when it indexes the leaves and not the nodes.
inline constexpr uint32_t kLeafBit = 0x80000000U;

/// Node 0 is the root. The higher a slot, the more a search for any hit may gain there. Unused
/// slots come last, and have empty boxes.
struct alignas(64) WideNode {
  float planes[3][2][kBvhWidth];  ///< By axis, then low or high, then slot.
  uint32_t children[kBvhWidth];
  /// For each octant of directions, the slots from farthest to nearest, four bits each.
  uint32_t order[8];
};

/// Triangles in order of index. Unused slots repeat the last one.
struct alignas(64) WideLeaf {
  float corners[3][3][kBvhWidth];  ///< By axis, then corner, then slot.
  uint32_t triangles[kBvhWidth];
};

/// Bit n is set where the direction falls along axis n.
[[nodiscard]] SALVO_HD inline uint32_t octant_of(Vec3 inverse_direction) {
  return (inverse_direction.x < 0 ? 1U : 0U) | (inverse_direction.y < 0 ? 2U : 0U) |
         (inverse_direction.z < 0 ? 4U : 0U);
}

[[nodiscard]] SALVO_HD inline Aabb child_aabb(const WideNode& node, uint32_t slot) {
  return {{node.planes[0][0][slot], node.planes[1][0][slot], node.planes[2][0][slot]},
          {node.planes[0][1][slot], node.planes[1][1][slot], node.planes[2][1][slot]}};
}

[[nodiscard]] SALVO_HD inline Triangle leaf_triangle(const WideLeaf& leaf, uint32_t slot) {
  const auto corner_at = [&](uint32_t n) {
    return Vec3{leaf.corners[0][n][slot], leaf.corners[1][n][slot], leaf.corners[2][n][slot]};
  };
  return {corner_at(0), corner_at(1), corner_at(2)};
}

/// The plain search: one ray, one box or triangle at a time.
template <class Query>
[[nodiscard]] SALVO_HD inline TriangleHit intersect_wide_bvh(const MeshView& mesh,
                                                             const Query& query) {
  const Vec3 inverse_direction = finite_inverse(query.ray.direction);
  auto collector = collector_of(query);

  struct Pending {
    uint32_t child;
    float entry;
  };
  Pending stack[kWideStackSize];
  uint32_t height = 0;
  stack[height++] = {0, 0};
  while (height > 0 && !(query.any_hit && collector.is_satisfied())) {
    count_steps(kBvhWidth);
    const Pending next = stack[--height];
    if (next.entry > collector.interval().exit) continue;
    if ((next.child & kLeafBit) != 0) {
      const WideLeaf& leaf = mesh.wide_leaves[next.child & ~kLeafBit];
      for (uint32_t slot = 0; slot < kBvhWidth; ++slot) {
        collector.enter(leaf_triangle(leaf, slot), leaf.triangles[slot]);
      }
      continue;
    }
    const WideNode& node = mesh.wide_nodes[next.child];
    for (uint32_t rank = 0; rank < kBvhWidth; ++rank) {
      const uint32_t slot = node.order[octant_of(inverse_direction)] >> (4 * rank) & 7U;
      const Aabb box = child_aabb(node, slot);
      if (is_empty(box)) continue;
      Aabb from_origin{box.low - collector.origin(), box.high - collector.origin()};
      if constexpr (collector.kIsThick) from_origin = grown(from_origin, collector.padding());
      const auto [start, end] = collector.interval();
      const RayInterval inside =
          intersect_aabb(from_origin.low, from_origin.high, inverse_direction, start, end);
      if (inside.entry <= inside.exit) stack[height++] = {node.children[slot], inside.entry};
    }
  }
  return collector.best;
}

}  // namespace salvo
