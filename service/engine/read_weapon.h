#pragma once

#include "host/scene/setup.h"
#include "salvo/v1/weapon.pb.h"
#include "service/engine/field.h"

namespace salvo {

/// Applies the weapon's attachments and defaults, and validates the result.
[[nodiscard]] WeaponSpec read_weapon(const v1::Weapon& message, const Field& at);

/// Refuses `at` if a flight of `seconds` has too many steps.
void check_step_count(float seconds, const Projectile& projectile, const Field& at);

}  // namespace salvo
