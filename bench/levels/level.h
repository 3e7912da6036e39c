// A level to measure in, and the places where its players' eyes can be.
#pragma once

#include <filesystem>

#include "host/scene/mesh.h"

namespace salvo::bench {

struct Level {
  std::string name;
  SharedMesh mesh;
  std::vector<Vec3> eyes;
};

/// Reads a level. Its eye points are those of the `.eyes.csv` beside it, or else are found in it.
[[nodiscard]] Level load_level(const std::filesystem::path& path);

/// The built-in arena, which needs no file.
[[nodiscard]] Level make_arena_level();

/// The built-in open level, with eyes all over its ground.
[[nodiscard]] Level make_valley_level();

}  // namespace salvo::bench
