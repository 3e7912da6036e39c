// Hitboxes from a skinned character.
#pragma once

#include "host/formats/selection.h"
#include "kernels/math/quat.h"
#include "tools/hitboxes/bone_names.h"

namespace salvo {

struct BoneHitbox {
  std::string bone;
  BoneKind kind;
  Pose rest_pose;  ///< Of the bone, in the character's frame.
  Vec3 a;          ///< The capsule, in the bone's frame, with the bone's scale applied.
  Vec3 b;
  float radius;
};

/// One or more, parents before children. Throws FileError.
[[nodiscard]] std::vector<BoneHitbox> fit_hitboxes(const std::filesystem::path& path,
                                                   const Selection& selection,
                                                   const OnWarning& warn);

}  // namespace salvo
