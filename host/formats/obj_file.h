#pragma once

#include "host/formats/level_scene.h"

namespace salvo {

/// Reads an OBJ file's bytes, or throws FileError. Objects are nodes, with their groups below them.
[[nodiscard]] LevelScene read_obj(std::string bytes, const std::string& file_name);

}  // namespace salvo
