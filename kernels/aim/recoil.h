// Kicks from a diamond, their recovery in time, and bloom (after Rainbow Six Siege).
#pragma once

#include "kernels/math/random.h"
#include "kernels/scene/frame.h"

namespace salvo {

struct RecoilState {
  double time;
  Offset from_offset;
  Offset to_offset;
  Vec3 start_aim;
  float bloom;
  uint32_t round;
  uint32_t exists;  ///< 0 for a weapon that has not fired.
};

/// Uniform over the diamond. `draw` holds numbers that are uniform in [0, 1).
[[nodiscard]] SALVO_HD inline Offset sample_kick(const Recoil& recoil, Words<float> draw) {
  // The two triangles share their base, so their areas are as their widths.
  const float width = recoil.right_degrees - recoil.left_degrees;
  const float corner =
      draw.a * width < recoil.right_degrees ? recoil.right_degrees : recoil.left_degrees;
  const bool fold = draw.b + draw.c > 1;
  const float toward_top = fold ? 1 - draw.b : draw.b;
  const float toward_corner = fold ? 1 - draw.c : draw.c;
  return {corner * toward_corner,
          recoil.bottom_degrees + (recoil.top_degrees - recoil.bottom_degrees) * toward_top +
              (recoil.side_degrees - recoil.bottom_degrees) * toward_corner};
}

[[nodiscard]] SALVO_HD inline double seconds_to_rest(const Recoil& recoil) {
  return double{recoil.kick_seconds} + recoil.recovery_delay_seconds + recoil.recovery_seconds;
}

/// What is left of a state at some later time.
struct RecoilNow {
  Offset offset;
  float bloom;
  bool in_burst;
  bool is_kicking;  ///< The last kick is still building.
};

[[nodiscard]] SALVO_HD inline RecoilNow recoil_at(const Recoil& recoil, const RecoilState& state,
                                                  double time) {
  const double elapsed = time > state.time ? time - state.time : 0;
  const double to_rest = seconds_to_rest(recoil) - elapsed;
  if (state.exists == 0 || to_rest <= 0) return {};
  if (elapsed < recoil.kick_seconds) {
    const auto fraction = static_cast<float>(elapsed / recoil.kick_seconds);
    return {{lerp(state.from_offset.right_degrees, state.to_offset.right_degrees, fraction),
             lerp(state.from_offset.up_degrees, state.to_offset.up_degrees, fraction)},
            state.bloom,
            true,
            true};
  }
  const float left =
      to_rest < recoil.recovery_seconds ? static_cast<float>(to_rest / recoil.recovery_seconds) : 1;
  return {state.to_offset * left, state.bloom * left, true, false};
}

/// The state that a shot along `aim` leaves, given its point of the diamond. `now` is what it
/// found.
[[nodiscard]] SALVO_HD inline RecoilState kicked_by(const Recoil& recoil, const RecoilState& before,
                                                    const RecoilNow& now, double time, Vec3 aim,
                                                    Offset kick) {
  const uint32_t round = now.in_burst ? before.round : 0;
  if (!recoil.pattern.empty()) {
    kick = kick + recoil.pattern[round < recoil.pattern.size ? round : recoil.pattern.size - 1];
  }
  // Rounds that come close together must not cut each other's kicks short.
  Offset to = (now.is_kicking ? before.to_offset : now.offset) + kick;
  const float degrees = size_degrees(to);
  if (degrees > recoil.max_degrees) to = to * (recoil.max_degrees / degrees);

  // Adding zero turns -0 into 0, which text formats would not keep apart.
  return {time,
          now.offset + Offset{},
          to + Offset{},
          now.in_burst && !is_zero(before.start_aim) ? before.start_aim : aim,
          min(now.bloom + recoil.bloom_per_round, recoil.max_bloom),
          round == kNone ? round : round + 1,
          1};
}

[[nodiscard]] SALVO_HD inline RecoilState kicked(const Recoil& recoil, const RecoilState& before,
                                                 const RecoilNow& now, double time, Vec3 aim,
                                                 const RngCounter& rng) {
  return kicked_by(recoil, before, now, time, aim,
                   sample_kick(recoil, sample_uniform(rng, Purpose::kRecoil)));
}

/// Turns an aim by the reticle and the recoil. The recoil stops at the vertical, as a camera does.
[[nodiscard]] SALVO_HD inline Vec3 turn_by_recoil(Space space, Vec3 aim, Offset reticle,
                                                  Offset recoil) {
  Offset offset = reticle + recoil;
  if (recoil.up_degrees == 0) return turn(space, aim, offset);

  const Vec3 up = up_of(space);
  const Vec3 ahead = handed_cross(space, up, frame_of(space, aim).right);
  const float pitch = atan2_degrees(dot(aim, up), dot(aim, ahead));
  if (abs(pitch + reticle.up_degrees) > 90) return turn(space, aim, reticle);
  offset.up_degrees = clamp(offset.up_degrees, -90 - pitch, 90 - pitch);
  const Vec3 turned = turn(space, aim, offset);
  // With a sideways part too, the arc passes beside the vertical a little sooner.
  const float behind = dot(turned, ahead);
  return behind < 0 && abs(offset.right_degrees) < 90 ? unit_or(turned - ahead * behind, up)
                                                      : turned;
}

/// Where the camera should settle if firing stops: it gives back only what the player pulled
/// against the recoil, and keeps what they turned to track a target.
[[nodiscard]] SALVO_HD inline Vec3 rest_direction(Space space, Vec3 aim, const RecoilState& state) {
  const Offset back = offset_between(space, aim, state.start_aim);
  const auto within = [](float degrees, float limit) {
    return clamp(degrees, min(limit, 0), max(limit, 0));
  };
  return turn(space, aim,
              {within(back.right_degrees, state.to_offset.right_degrees),
               within(back.up_degrees, state.to_offset.up_degrees)});
}

}  // namespace salvo
