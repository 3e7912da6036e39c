#pragma once

#include "tools/explain/wording.h"

namespace salvo {

/// Lines that say how one ray or projectile left the aim.
[[nodiscard]] std::string ray_steps(const TracedShot& traced, uint32_t ray);

/// Lines that say how one ray left the aim, what it hit, and whom it came nearest to.
[[nodiscard]] std::string explain_ray(const TracedShot& traced, uint32_t ray);

}  // namespace salvo
