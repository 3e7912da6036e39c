#pragma once

#include <filesystem>

#include "host/formats/level_scene.h"

namespace salvo {

/// Reads a file through Assimp, or throws FileError. FBX and DAE state their unit and axes, and
/// come out in glTF's: metres, with Y up. STL and PLY stay as they are.
[[nodiscard]] LevelScene import_scene(const std::filesystem::path& path);

}  // namespace salvo
