// The designer's own shots. Each call is a Fire of its own, and the page carries the recoil state.
#pragma once

#include "service/engine/engine.h"
#include "tools/range/dummies.h"
#include "tools/range/trial_weapon.h"
#include "tools/web/json.h"

namespace salvo {

/// Where a shot would land without tilt and spread, and the assist circles at that distance.
[[nodiscard]] Json preview_shot(Engine& engine, const TrialWeapon& weapon,
                                std::span<const Dummy> dummies, const Json& call);

/// What the shot did, where the camera goes after it, and when the next round is ready.
[[nodiscard]] Json fire_shot(Engine& engine, const TrialWeapon& weapon,
                             std::span<const Dummy> dummies, const Json& call);

}  // namespace salvo
