// The triangles that an engine would collide with.
#pragma once

#include "host/formats/level_scene.h"

namespace salvo {

/// The first node that has a physics shape or trigger, or triangles and a collider's name.
[[nodiscard]] const LevelNode* find_collision_node(const LevelScene& scene);

/// Made from the triangles that are `kept`. Throws FileError.
[[nodiscard]] MeshData collision_mesh(LevelScene scene, const std::vector<bool>& kept,
                                      const std::string& file_name);

}  // namespace salvo
