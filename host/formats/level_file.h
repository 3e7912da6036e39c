#pragma once

#include <filesystem>

#include "host/formats/selection.h"
#include "host/formats/text_file.h"
#include "host/scene/mesh_data.h"

namespace salvo {

/// Reads a .glb, .gltf or .obj, or throws FileError. The result has 1 to kMaxMeshTriangles
/// triangles in file order, degenerate ones too; indices in range; coordinates within
/// kMaxCoordinate; and only the vertices and materials in use. If just some triangles have a named
/// material, the others share an entry with an empty name.
[[nodiscard]] MeshData read_level(const std::filesystem::path& path,
                                  const Selection& selection = {}, const OnWarning& warn = nullptr);

/// The same, from a scene that is already read.
[[nodiscard]] MeshData make_level(LevelScene scene, const std::string& file_name,
                                  const Selection& selection = {}, const OnWarning& warn = nullptr);

/// Whether the extension is one that only `salvo convert` reads: FBX, DAE, STL or PLY.
[[nodiscard]] bool needs_import(const std::filesystem::path& path);

}  // namespace salvo
