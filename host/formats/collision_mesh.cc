#include "host/formats/collision_mesh.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "host/formats/collision_names.h"
#include "host/formats/convex_hull.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

struct NodeCollider {
  uint32_t owner;  ///< The node whose name says so.
  Collider collider;
  bool is_dropped;
};

std::vector<NodeCollider> colliders_of(const std::vector<LevelNode>& nodes) {
  std::vector<NodeCollider> colliders;
  for (const LevelNode& node : nodes) {
    NodeCollider own{static_cast<uint32_t>(colliders.size()), collider_by_name(node), false};
    const NodeCollider above = node.parent == kNoNode ? own : colliders[node.parent];
    if (node.is_group && own.collider == Collider::kAbsent && !is_helper_mesh(node)) own = above;
    own.is_dropped = above.is_dropped || is_never_imported(node);
    colliders.push_back(own);
  }
  return colliders;
}

Point corner_point(const MeshData& mesh, uint32_t triangle, size_t corner) {
  return to_point(mesh.positions[mesh.indices[3 * size_t{triangle} + corner]]);
}

/// Triangles connect where corners coincide, since exporters split vertices at sharp edges.
std::vector<std::vector<uint32_t>> islands_of(const MeshData& mesh,
                                              const std::vector<uint32_t>& triangles) {
  std::vector<uint32_t> link(triangles.size());
  std::iota(link.begin(), link.end(), 0U);
  const auto root_of = [&](uint32_t n) {
    while (link[n] != n) n = link[n] = link[link[n]];
    return n;
  };
  std::map<Point, uint32_t> first_at;
  for (uint32_t n = 0; n < triangles.size(); ++n) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t a =
          root_of(first_at.try_emplace(corner_point(mesh, triangles[n], corner), n).first->second);
      const uint32_t b = root_of(n);
      link[std::max(a, b)] = std::min(a, b);
    }
  }
  std::vector<std::vector<uint32_t>> islands(triangles.size());
  for (uint32_t n = 0; n < triangles.size(); ++n) islands[root_of(n)].push_back(triangles[n]);
  std::erase_if(islands, [](const auto& island) { return island.empty(); });
  return islands;
}

/// The hull takes the material that covers most of the triangles' area. False if Qhull fails.
bool append_hull(const MeshData& source, const std::vector<uint32_t>& triangles, MeshData& mesh) {
  std::vector<Point> points;
  std::map<uint32_t, double> area_by_material;
  for (const uint32_t triangle : triangles) {
    for (size_t n = 0; n < 3; ++n) points.push_back(corner_point(source, triangle, n));
    area_by_material[source.material_indices[triangle]] +=
        norm(triangle_normal(points.end()[-3], points.end()[-2], points.back()));
  }
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  const auto hull = convex_hull(points);
  if (!hull) return false;
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (const Point& point : points) mesh.positions.push_back(to_vec3(point));
  for (const uint32_t index : *hull) mesh.indices.push_back(first + index);
  const auto widest =
      std::ranges::max_element(area_by_material, {}, [](const auto& each) { return each.second; });
  mesh.material_indices.resize(mesh.indices.size() / 3, widest->first);
  return true;
}

/// The triangles that make one collider.
struct ColliderSource {
  uint32_t node;
  Collider collider;
  std::vector<uint32_t> triangles;
};

std::vector<ColliderSource> collider_sources(const LevelScene& scene,
                                             const std::vector<bool>& kept) {
  const std::vector<NodeCollider> colliders = colliders_of(scene.nodes);
  std::vector<ColliderSource> sources;
  std::map<std::pair<uint32_t, uint32_t>, size_t> source_of_instance;
  uint32_t end = 0;
  for (const TriangleRun& run : scene.runs) {
    const uint32_t first = std::exchange(end, run.end);
    const NodeCollider& named = colliders[run.node];
    const Collider collider = run.shape != Collider::kAbsent ? run.shape : named.collider;
    if (named.is_dropped || collider == Collider::kAbsent) continue;
    for (uint32_t triangle = first; triangle < end; ++triangle) {
      if (!kept[triangle]) continue;
      const auto [entry, is_new] =
          source_of_instance.try_emplace({named.owner, run.instance}, sources.size());
      if (is_new) sources.push_back({named.owner, collider});
      sources[entry->second].triangles.push_back(triangle);
    }
  }
  return sources;
}

}  // namespace

const LevelNode* find_collision_node(const LevelScene& scene) {
  const std::vector<NodeCollider> colliders = colliders_of(scene.nodes);
  for (const TriangleRun& run : scene.runs) {
    const NodeCollider& named = colliders[run.node];
    if (named.collider != Collider::kAbsent && !named.is_dropped) return &scene.nodes[named.owner];
  }
  const auto node = std::ranges::find_if(scene.nodes, &LevelNode::has_physics);
  return node == scene.nodes.end() ? nullptr : &*node;
}

MeshData collision_mesh(LevelScene scene, const std::vector<bool>& kept,
                        const std::string& file_name) {
  MeshData mesh{.positions = scene.mesh.positions, .materials = std::move(scene.mesh.materials)};
  for (const auto& [node, collider, triangles] : collider_sources(scene, kept)) {
    if (collider == Collider::kTriangles) {
      for (const uint32_t triangle : triangles) {
        const auto corners = scene.mesh.indices.begin() + 3 * int64_t{triangle};
        mesh.indices.insert(mesh.indices.end(), corners, corners + 3);
        mesh.material_indices.push_back(scene.mesh.material_indices[triangle]);
      }
      continue;
    }
    for (const auto& island : collider == Collider::kHull
                                  ? std::vector<std::vector<uint32_t>>{triangles}
                                  : islands_of(scene.mesh, triangles)) {
      if (append_hull(scene.mesh, island, mesh)) continue;
      throw FileError(file_name, "Qhull finds no convex hull of " +
                                     excerpt(scene.nodes[node].name) +
                                     "; simplify it, or leave it out with --exclude");
    }
  }
  if (mesh.material_indices.size() > kMaxMeshTriangles)
    throw FileError(file_name, "its convex hulls take the level past the limit on triangles");
  return mesh;
}

}  // namespace salvo
