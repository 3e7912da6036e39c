#pragma once

#include <vector>

#include "kernels/bvh/compact_bvh.h"

namespace salvo {

struct CompactBvh {
  std::vector<CompactNode> nodes;  ///< Never empty: a mesh without triangles has a childless root.
  std::vector<CompactTriangle> triangles;
};

/// Reads only the mesh's positions and indices.
[[nodiscard]] CompactBvh build_compact_bvh(const MeshView& mesh);

}  // namespace salvo
