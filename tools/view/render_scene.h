// What a picture shows: a level, and entities' parts at one moment.
#pragma once

#include <map>

#include "host/scene/mesh_data.h"
#include "tools/explain/posed_parts.h"

namespace salvo::view {

/// The meshes whose triangles are known here. The endpoint may hold others.
using MeshesById = std::map<std::string, MeshData>;

struct RenderScene {
  Space space;
  std::string level;  ///< An id, or empty.
  const MeshData* level_triangles = nullptr;
  std::vector<PosedPart> parts;   ///< Those of one entity are together.
  std::vector<Vec3> part_colors;  ///< One for each part, or none for the colours of their kinds.
};

}  // namespace salvo::view
