#pragma once

#include <filesystem>

#include "host/scene/mesh_data.h"

namespace salvo::gltf {

/// The default scene's triangles in world space, or throws FileError. Every triangle has a material
/// index; materials may repeat or be unused.
[[nodiscard]] MeshData read_scene(const std::filesystem::path& path);

}  // namespace salvo::gltf
