// A level as its file arranges it, before any of it is selected.
#pragma once

#include "host/scene/mesh_data.h"

namespace salvo {

inline constexpr uint32_t kNoNode = UINT32_MAX;

/// What stops shots, given some triangles.
enum class Collider : uint8_t {
  kAbsent,
  kTriangles,
  kHull,           ///< Their convex hull.
  kHullPerIsland,  ///< The convex hull of each connected set of them.
};

/// A node of a scene graph, or an OBJ object or group.
struct LevelNode {
  std::string name;
  std::vector<std::string> aliases;  ///< Its mesh's name, or each name of an OBJ group.
  uint32_t parent = kNoNode;         ///< Comes before it.
  bool is_group = false;             ///< Its triangles are also its parent's own.
  bool has_physics = false;          ///< An extension says how it collides, so its name does not.
};

/// Consecutive triangles of one node.
struct TriangleRun {
  uint32_t node;
  uint32_t instance;
  uint32_t end;                        ///< It starts at the end of the run before it.
  Collider shape = Collider::kAbsent;  ///< Set if it is a physics shape, which is never drawn.
};

struct LevelScene {
  /// Every triangle has a material index. Materials may repeat, and they and vertices may be
  /// unused.
  MeshData mesh;
  std::vector<LevelNode> nodes;
  std::vector<TriangleRun> runs;

  /// Gives a node the triangles that no run has yet.
  void end_run(uint32_t node, uint32_t instance = 0, Collider shape = Collider::kAbsent) {
    const auto end = static_cast<uint32_t>(mesh.indices.size() / 3);
    if (end == (runs.empty() ? 0 : runs.back().end)) return;
    if (!runs.empty() && runs.back().node == node && runs.back().instance == instance &&
        runs.back().shape == shape) {
      runs.pop_back();
    }
    runs.push_back({node, instance, end, shape});
  }
};

}  // namespace salvo
