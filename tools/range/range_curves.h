#pragma once

#include "service/engine/engine.h"
#include "tools/range/trial_weapon.h"
#include "tools/web/json.h"

namespace salvo {

/// Time to kill, damage a second and shots to kill by zone, against distance. They are estimates at
/// one dummy on an open floor, by the shooter that the call describes.
[[nodiscard]] Json measure_curves(Engine& engine, const TrialWeapon& weapon, const Json& call);

}  // namespace salvo
