// The weapons, materials and bodies of a conformance scene.
#pragma once

#include "host/scene/setup.h"

namespace salvo {

[[nodiscard]] ByName<WeaponSpec> conformance_weapons();

/// Those of the arena and the bodies, and a cost for most of the level's other materials.
[[nodiscard]] ByName<Material> conformance_materials(const Mesh& level);

/// "player", "knight" (a player in armour, without bounds), and props.
[[nodiscard]] ByName<SharedBody> conformance_bodies();

}  // namespace salvo
