// The binary BVH that every wide BVH is collapsed from.
#pragma once

#include <vector>

#include "kernels/geometry/mesh.h"

namespace salvo {

struct BvhOptions {
  uint32_t max_leaf_triangles = 8;
  /// How many triangles traversal tests at once: its SIMD width.
  uint32_t block_triangles = 8;
  /// The SAH cost of a node, in triangle blocks. It decides whether a leaf that fits is split
  /// anyway.
  float node_cost = 0.7F;
  /// How many triangle references spatial splits may add, as a fraction of the triangle count.
  float split_allowance = 0.5F;
};

struct BinaryNode {
  Aabb box;  ///< Padded, so that rounding in a ray-AABB test never culls a hit.
  /// The first of two adjacent children, or a leaf's first entry in `BinaryBvh::triangles`.
  uint32_t first;
  uint32_t triangle_count;  ///< 0 unless it is a leaf.

  [[nodiscard]] bool is_leaf() const { return triangle_count != 0; }
};

/// No path from the root has more than kMaxBvhDepth nodes.
struct BinaryBvh {
  /// The root is first, and children follow their parents. Empty if there are no triangles.
  std::vector<BinaryNode> nodes;
  /// Each leaf's are in order of index. A triangle that was split is in several leaves.
  std::vector<uint32_t> triangles;
};

/// Half of an AABB's surface area. The chance that a random ray intersects it is proportional to
/// this.
[[nodiscard]] inline float half_area(const Aabb& box) {
  const Vec3 size = box.high - box.low;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

/// Reads only the mesh's positions and indices.
[[nodiscard]] BinaryBvh build_binary_bvh(const MeshView& mesh, const BvhOptions& options);

}  // namespace salvo
