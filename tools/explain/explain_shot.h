#pragma once

#include "service/recording/recorded_shot.h"

namespace salvo {

/// In words: when the shot saw the world, its aim after each step, and what each ray hit or how
/// near it came, and the same for its projectiles and blasts. `context` has the limits and the
/// store to read its request against.
[[nodiscard]] std::string explain_shot(const RecordedShot& shot, const Context& context,
                                       Backend& backend);

}  // namespace salvo
