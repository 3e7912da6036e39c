// Skill against defense, as an angle (after Underrail: Infusion).
#pragma once

#include "kernels/math/random.h"
#include "kernels/scene/frame.h"

namespace salvo {

[[nodiscard]] SALVO_HD inline float defense_of(const Tilt& tilt, float distance, float speed,
                                               float evasion) {
  return tilt.base_defense + tilt.defense_per_distance * distance + tilt.defense_per_speed * speed +
         evasion;
}

[[nodiscard]] SALVO_HD inline float max_tilt_degrees(const Tilt& tilt, float attack,
                                                     float defense) {
  return defense > 0 ? tilt.max_degrees * (defense / (defense + attack)) : 0;
}

/// The angle is uniform, not the area, so rays crowd toward the aim.
[[nodiscard]] SALVO_HD inline Vec3 apply_tilt(Space space, Vec3 direction, float max_degrees,
                                              const RngCounter& rng) {
  if (max_degrees == 0) return direction;
  const Words<float> draw = sample_uniform(rng, Purpose::kTilt);
  return lean(frame_of(space, direction), sincos_degrees(max_degrees * draw.a),
              sincos_degrees(360 * draw.b));
}

}  // namespace salvo
