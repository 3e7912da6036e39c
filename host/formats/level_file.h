#pragma once

#include <filesystem>

#include "host/formats/text_file.h"
#include "host/scene/mesh_data.h"

namespace salvo {

/// Reads a .glb, .gltf or .obj, or throws FileError. The result has 1 to kMaxMeshTriangles
/// triangles in file order, degenerate ones too; indices in range; coordinates within
/// kMaxCoordinate; and only the vertices and materials in use. If just some triangles have a named
/// material, the others share an entry with an empty name.
[[nodiscard]] MeshData read_level(const std::filesystem::path& path);

}  // namespace salvo
