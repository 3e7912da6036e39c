// A triangle mesh as kernels see it, and what they may ask of it.
#pragma once

#include "kernels/geometry/triangle.h"

namespace salvo {

/// A hash of a material's name. Meshes and bodies outlive setups, so they cannot hold indices.
using MaterialKey = uint64_t;
inline constexpr MaterialKey kNoMaterial = 0;

/// The builder makes no BVH deeper than this, which sizes every traversal stack.
inline constexpr uint32_t kMaxBvhDepth = 48;

struct WideNode;
struct WideLeaf;
struct CompactNode;
struct CompactTriangle;

struct MeshView {
  const Vec3* positions;
  const uint32_t* indices;
  const uint32_t* material_indices;  ///< One per triangle, or null.
  const MaterialKey* material_keys;
  uint32_t triangle_count;
  float reach;  ///< No coordinate is larger.

  const WideNode* wide_nodes;  ///< The BVH that CPUs search.
  const WideLeaf* wide_leaves;
  const CompactNode* compact_nodes;  ///< The BVH that a device searches.
  const CompactTriangle* compact_triangles;
};

[[nodiscard]] SALVO_HD inline Triangle triangle_of(const MeshView& mesh, uint32_t index) {
  const uint32_t* corners = mesh.indices + 3 * uint64_t{index};
  return {mesh.positions[corners[0]], mesh.positions[corners[1]], mesh.positions[corners[2]]};
}

[[nodiscard]] SALVO_HD inline MaterialKey material_of(const MeshView& mesh, uint32_t triangle) {
  if (mesh.material_indices == nullptr) return kNoMaterial;
  return mesh.material_keys[mesh.material_indices[triangle]];
}

/// `triangle` is kNone for a miss, and `distance` is then the ray's end.
struct alignas(8) TriangleHit {
  float distance;
  uint32_t triangle;
};

struct MeshQuery {
  Ray ray;
  /// At exactly `ray.start`, lower indices do not count. This lets a search resume after a hit.
  uint32_t first_triangle;
  /// Whether any hit will do. Which one is found then depends on the BVH.
  bool any_hit;
};

[[nodiscard]] SALVO_HD inline MeshQuery closest_along(const Ray& ray) { return {ray, 0, false}; }
[[nodiscard]] SALVO_HD inline MeshQuery any_along(const Ray& ray) { return {ray, 0, true}; }

/// The search for the hit that follows `hit`.
[[nodiscard]] SALVO_HD inline MeshQuery closest_after(Ray ray, TriangleHit hit) {
  ray.start = hit.distance;
  return {ray, hit.triangle + 1, false};
}

// Each kind of query has a collector, which keeps the best triangle so far. A traversal offers it,
// with `enter`, every triangle whose AABB the ray reaches within `interval()`. A thick collector's
// AABBs are grown by its `padding()`. An any-hit query ends once its collector `is_satisfied()`.

struct ClosestTriangle {
  static constexpr bool kIsThick = false;

  ShearedRay ray;
  float start;
  uint32_t first_triangle;
  TriangleHit best;

  [[nodiscard]] SALVO_HD Vec3 origin() const { return ray.origin; }
  [[nodiscard]] SALVO_HD RayInterval interval() const { return {start, best.distance}; }
  [[nodiscard]] SALVO_HD bool is_satisfied() const { return best.triangle != kNone; }

  SALVO_HD void enter(const Triangle& triangle, uint32_t index) {
    const auto [distance, met, flat_area] = intersect_triangle(ray, triangle);
    if (met) offer(distance, index);
  }

  SALVO_HD void offer(float distance, uint32_t index) {
    const bool counts = distance > start || (distance == start && index >= first_triangle);
    const bool wins =
        distance < best.distance || (distance == best.distance && index < best.triangle);
    if (counts && wins) best = {distance, index};
  }
};

[[nodiscard]] SALVO_HD inline ClosestTriangle collector_of(const MeshQuery& query) {
  return {sheared(query.ray.origin, query.ray.direction), query.ray.start, query.first_triangle,
          TriangleHit{query.ray.end, kNone}};
}

/// The definition of a hit, which every BVH must reproduce.
template <class Query>
[[nodiscard]] SALVO_HD inline TriangleHit intersect_all_triangles(const MeshView& mesh,
                                                                  const Query& query) {
  auto collector = collector_of(query);
  for (uint32_t index = 0; index < mesh.triangle_count; ++index) {
    collector.enter(triangle_of(mesh, index), index);
  }
  return collector.best;
}

/// A way to intersect one ray with a mesh, on the host.
using MeshSearch = TriangleHit (*)(const MeshView&, const MeshQuery&);

}  // namespace salvo
