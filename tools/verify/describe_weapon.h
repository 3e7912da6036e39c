#pragma once

#include "host/scene/setup.h"
#include "salvo/v1/weapon.pb.h"

namespace salvo {

[[nodiscard]] v1::Weapon describe(const WeaponSpec& spec);

}  // namespace salvo
