// What a picture shows: a level, and entities' parts at one moment.
#pragma once

#include <map>

#include "host/scene/mesh_data.h"
#include "kernels/scene/scene.h"

namespace salvo::view {

/// Those meshes whose triangles are at hand. The endpoint may hold others.
using MeshesById = std::map<std::string, MeshData>;

/// What a part is to the shot, and so how it is drawn.
enum class Look : uint8_t {
  kHitbox,
  kCritical,
  kTeammate,
  kObstacle,
  kVolume,
  kCosmetic,
  kGrazeBox,  ///< A tactical target's bounds. Its inner box is a hitbox.
  kIgnored,   ///< The shooter, an entity in `ignore`, or a disabled part.
  kNewest,    ///< A rewound hitbox, as the newest snapshot has it.
};

struct Piece {
  uint32_t entity;
  std::string name;
  Role role;
  Look look;
  Shape shape;       ///< In the world. For a mesh, the box round it.
  std::string mesh;  ///< An id, or empty.
  Pose mesh_pose;
};

struct Scenery {
  Space space;
  std::string level;  ///< An id, or empty.
  const MeshData* level_triangles = nullptr;
  std::vector<Piece> pieces;  ///< Those of one entity are together.
};

}  // namespace salvo::view
