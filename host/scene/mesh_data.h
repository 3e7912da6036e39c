#pragma once

#include <string>
#include <vector>

#include "kernels/math/vec3.h"

namespace salvo {

/// The BVHs index no more triangles than this.
inline constexpr uint32_t kMaxMeshTriangles = 1U << 25U;

/// Triangles as a file or a request gives them.
struct MeshData {
  std::vector<Vec3> positions;
  std::vector<uint32_t> indices;           ///< Three for each triangle.
  std::vector<uint32_t> material_indices;  ///< One for each triangle, or none.
  std::vector<std::string> materials;      ///< An empty name is no material.
};

}  // namespace salvo
