// A weapon that leads the eye through a turn and settles after it (after re[Mod]).
#pragma once

#include "kernels/math/quat.h"
#include "kernels/scene/weapon.h"

namespace salvo {

/// The weighted mean of the eye's last steps up to `frame`, in the eye's own frame.
[[nodiscard]] SALVO_HD inline Quat eye_velocity(const Inertia& inertia, Span<const Quat> look,
                                                uint32_t frame) {
  const uint32_t steps = frame < inertia.window ? frame : inertia.window;
  const auto weight = [&](uint32_t step) {
    return inertia.weights.empty() ? static_cast<float>(step + 1)
                                   : inertia.weights[inertia.weights.size - steps + step];
  };
  float total = 0;
  for (uint32_t step = 0; step < steps; ++step) total += weight(step);

  Quat velocity = no_rotation();
  for (uint32_t step = 0; step < steps && total > 0; ++step) {
    const uint32_t from = frame - steps + step;
    velocity =
        velocity * partial_rotation(inverse(look[from]) * look[from + 1], weight(step) / total);
  }
  return velocity;
}

/// The weapon follows a point no farther ahead than this, which keeps it on the shorter arc.
inline constexpr float kMaxLeadDegrees = 120;

/// How far ahead of the eye the point lies that the weapon follows, given the eye's mean step.
[[nodiscard]] SALVO_HD inline Quat lead_for(const Inertia& inertia, Quat step,
                                            float interval_seconds, float follow) {
  const float step_degrees = degrees_of(step);
  if (!inertia.has_lead || step_degrees == 0 || follow == 0) return step;
  // In a steady turn, following trails that point by (1 - follow) / follow steps.
  const double steps = double{inertia.lead_seconds} / interval_seconds + (1.0 - follow) / follow;
  const double most = double{kMaxLeadDegrees} / step_degrees;
  return partial_rotation(
      step, static_cast<float>(steps > most ? most : (steps < -most ? -most : steps)));
}

/// `look` holds at least one rotation of the eye, oldest first.
[[nodiscard]] SALVO_HD inline Quat weapon_rotation(const Inertia& inertia, Span<const Quat> look,
                                                   float interval_seconds) {
  const float follow = min(inertia.follow_rate * interval_seconds, 1);
  Quat weapon = look[0];
  for (uint32_t frame = 1; frame < look.size; ++frame) {
    const Quat lead =
        lead_for(inertia, eye_velocity(inertia, look, frame), interval_seconds, follow);
    weapon = unit(slerp(weapon, look[frame] * lead, follow));
  }
  return weapon;
}

[[nodiscard]] SALVO_HD inline Vec3 apply_inertia(const Inertia& inertia, Vec3 aim, Quat weapon,
                                                 Quat eye) {
  if (inertia.aim_share == 0 || weapon == eye) return aim;
  return unit(rotate(partial_rotation(weapon * inverse(eye), inertia.aim_share), aim));
}

}  // namespace salvo
