#pragma once

#include <filesystem>

#include "host/formats/gltf/deform.h"
#include "host/formats/level_scene.h"

namespace salvo::gltf {

/// The default scene in world space.
struct Scene {
  LevelScene level;
  std::vector<PlacedNode> nodes;      ///< For each of the level's nodes.
  std::vector<Influence> influences;  ///< On the level's vertices, in their order.
};

enum class PhysicsShapes { kSkip, kRead };

/// Throws FileError.
[[nodiscard]] Scene read_scene(const std::filesystem::path& path, PhysicsShapes shapes);

}  // namespace salvo::gltf
