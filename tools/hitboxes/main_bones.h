// Which bones get a hitbox, and which hitbox each other bone's skin belongs to.
#pragma once

#include "host/formats/level_scene.h"
#include "host/formats/point.h"
#include "tools/hitboxes/bone_names.h"

namespace salvo {

struct BoneRole {
  BoneKind kind;
  uint32_t main_bone;  ///< Itself if it gets a hitbox; kNoNode for an accessory.
};

/// The skin that follows one bone.
struct BoneSkin {
  double fraction = 0;  ///< Of the whole skin's area.
  Point moment{};       ///< Its centroid, times that fraction.

  void add(const BoneSkin& more) {
    fraction += more.fraction;
    moment = add_scaled(moment, more.moment, 1);
  }

  [[nodiscard]] Point centroid() const { return add_scaled({}, moment, 1 / fraction); }
};

/// `skins` has an entry for each node, and so has the result.
[[nodiscard]] std::vector<BoneRole> find_main_bones(const std::vector<LevelNode>& nodes,
                                                    std::vector<BoneSkin> skins);

}  // namespace salvo
