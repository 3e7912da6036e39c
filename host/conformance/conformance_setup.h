// The weapons, materials and bodies of a mix.
#pragma once

#include "host/scene/setup.h"

namespace salvo {

[[nodiscard]] ByName<WeaponSpec> mix_weapons();

/// Those of the arena and the bodies, and a cost for most of the level's other materials.
[[nodiscard]] ByName<Material> mix_materials(const Mesh& level);

/// "player", "knight" (a player in armour, without bounds), and props.
[[nodiscard]] ByName<SharedBody> mix_bodies();

}  // namespace salvo
