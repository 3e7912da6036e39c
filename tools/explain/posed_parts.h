// The parts of a request's entities, in world space, as one of its shots saw them.
#pragma once

#include <functional>

#include "kernels/scene/scene.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

/// What a part is to the shot.
enum class PartKind : uint8_t {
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

struct PosedPart {
  uint32_t entity;
  uint32_t index;    ///< In its body; kNone for a tactical target's bounds and inner box.
  std::string name;  ///< For people: quoted, or else such as `part 2` or `bounds`.
  Role role;
  PartKind kind;
  bool is_vulnerable;  ///< Whether it is a hitbox that this shot can damage.
  Shape shape;         ///< For a mesh, its AABB.
  std::string mesh;    ///< An id, or empty.
  Pose mesh_pose;
};

/// In each list, the parts of one entity are together.
struct PosedParts {
  std::vector<PosedPart> at_view_time;
  /// The hitboxes in the newest snapshot, if the shot was rewound from it.
  std::vector<PosedPart> newest;
  /// Of the shot's weapon, with its attachments.
  float hitbox_radius = 0;
  float blast_radius = 0;
};

/// The AABB of the mesh with this id; a point at the origin if the mesh is not known.
using MeshBounds = std::function<Aabb(const std::string& id)>;

/// The request must be valid. No mesh is loaded, so it may name some that only a server holds.
[[nodiscard]] PosedParts pose_parts(const v1::FireRequest& request, const v1::Shot& shot,
                                    const MeshBounds& mesh_bounds);

}  // namespace salvo
