#pragma once

#include "tools/web/json.h"

namespace salvo {

/// The fields of a weapon and of each message in it, by the message's name: each one's type,
/// meaning, unit, range and default, as weapon.proto gives them.
[[nodiscard]] Json field_guide();

}  // namespace salvo
