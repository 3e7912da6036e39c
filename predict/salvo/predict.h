// What a game client can know before the server answers: recoil, inertia and a projectile's free
// flight, with the server's bits. It needs C++20 and the standard library, and allocates nothing.
//
// Only `salvo::predict` is promised. Fields mean what those of the API's messages do, after any
// attachments, and must be in their ranges. docs/prediction.md has an example.
#pragma once

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "salvo/predict.h cannot give the server's bits with fast math"
#endif

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <type_traits>

// windows.h makes macros of these.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

// A fused multiply-add rounds once where the server rounds twice.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include "kernels/aim/inertia.h"
#include "kernels/aim/recoil.h"
#include "kernels/ballistics/free_flight.h"

namespace salvo::predict {

using Vec3 = salvo::Vec3;      ///< `float x, y, z`
using Vec3d = salvo::Vec3d;    ///< `double x, y, z`
using Quat = salvo::Quat;      ///< `float x, y, z, w`
using Offset = salvo::Offset;  ///< `float right_degrees, up_degrees`
using Space = salvo::Space;    ///< `bool z_up, left_handed`

struct Recoil {
  float top_degrees = 0, bottom_degrees = 0, left_degrees = 0, right_degrees = 0, side_degrees = 0;
  std::span<const Offset> pattern = {};
  float max_degrees = kMaxRecoilDegrees;
  float kick_seconds = 0, recovery_delay_seconds = 0, recovery_seconds = 0;
  float bloom_per_round = 0;
  float max_bloom = kMaxBloom;
};

struct Inertia {
  uint32_t window = 5;  ///< No more than the weights count, if there are any.
  std::span<const float> weights = {};
  float follow_rate = 0;
  float aim_share = 0;
  std::optional<float> lead_seconds = {};
};

struct Projectile {
  float speed = 0, gravity = 0, drag = 0, linear_drag = 0;
  float lifetime_seconds = 0;
  float step_seconds = 1.0F / 256;
};

struct Weapon {
  float range = kMaxDistance;
  Offset reticle = {};
  std::optional<Recoil> recoil = {};
  std::optional<Inertia> inertia = {};
  Projectile projectile = {};
};

/// A new one is at rest. To follow the server, copy a result's `state` into it.
struct RecoilState {
  Offset from_offset = {};
  Offset to_offset = {};
  double time = 0;
  uint32_t round = 0;
  Vec3 start_aim = {};
  float bloom = 0;
};

struct Shot {
  uint64_t id = 0;
  uint32_t shooter = 0;
  Vec3 aim = {};
  double time = 0;
  std::span<const Quat> look = {};  ///< Only the last 256 count.
  float look_interval_seconds = 0;
};

struct ShotResult {
  Vec3 direction;  ///< Before aim assist, tilt and spread, which only the server can work out.
  Quat weapon_rotation;
  RecoilState state;
  Vec3 rest_direction;  ///< Zero without recoil.
};

struct Flight {
  Vec3d position;
  Vec3d velocity;
  double age_seconds;
  double travelled;
  float lifetime_seconds;  ///< Set it after the launch for `fuse_seconds`.
  bool has_expired;
};

namespace detail {

template <class T>
Span<const T> span_of(std::span<const T> items) {
  return {items.data(), static_cast<uint32_t>(items.size())};
}

inline salvo::Recoil kernel_form(const Recoil& own) {
  return {true,
          own.top_degrees,
          own.bottom_degrees,
          own.left_degrees,
          own.right_degrees,
          own.side_degrees,
          span_of(own.pattern),
          own.max_degrees,
          own.kick_seconds,
          own.recovery_delay_seconds,
          own.recovery_seconds,
          own.bloom_per_round,
          own.max_bloom};
}

inline salvo::RecoilState kernel_form(const RecoilState& own) {
  return {own.time,  own.from_offset, own.to_offset,          own.start_aim,
          own.bloom, own.round,       own.round > 0 ? 1U : 0U};
}

inline salvo::Inertia kernel_form(const Inertia& own) {
  const Span<const float> weights = span_of(own.weights);
  return {true,
          weights.empty() || own.window < weights.size ? own.window : weights.size,
          weights,
          own.follow_rate,
          own.aim_share,
          own.lead_seconds.has_value(),
          own.lead_seconds.value_or(0)};
}

}  // namespace detail

/// How far the camera is kicked at a time.
inline Offset recoil_offset(const Recoil& recoil, const RecoilState& state, double time) {
  return recoil_at(detail::kernel_form(recoil), detail::kernel_form(state), time).offset;
}

/// Spread is scaled by 1 more than this at a time: the size of a crosshair.
inline float bloom(const Recoil& recoil, const RecoilState& state, double time) {
  return recoil_at(detail::kernel_form(recoil), detail::kernel_form(state), time).bloom;
}

/// Where the camera points: the player's input, turned by the recoil at a time.
inline Vec3 camera_direction(Space space, const Recoil& recoil, const RecoilState& state, Vec3 aim,
                             double time) {
  return turn_by_recoil(space, unit(aim), {}, recoil_offset(recoil, state, time));
}

/// Where the weapon points, after the eye's last rotations. There must be at least one.
inline Quat weapon_rotation(const Inertia& inertia, std::span<const Quat> look,
                            float interval_seconds) {
  constexpr size_t kMostFrames = 256;
  Quat frames[kMostFrames];
  uint32_t count = 0;
  for (const Quat frame : look.size() > kMostFrames ? look.last(kMostFrames) : look)
    frames[count++] = unit(frame);
  if (count == 0) return no_rotation();
  return salvo::weapon_rotation(detail::kernel_form(inertia), {frames, count}, interval_seconds);
}

/// Fires one round. `recoil_seed` is the setup's, and `state` is what the last round left.
inline ShotResult fire(Space space, const Weapon& weapon, uint64_t recoil_seed,
                       const RecoilState& state, const Shot& shot) {
  const Vec3 aim = without_negative_zero(unit(shot.aim));
  ShotResult result{aim, {}, {}, {}};
  if (weapon.inertia && !shot.look.empty()) {
    result.weapon_rotation =
        weapon_rotation(*weapon.inertia, shot.look, shot.look_interval_seconds);
    result.direction = apply_inertia(detail::kernel_form(*weapon.inertia), aim,
                                     result.weapon_rotation, unit(shot.look.back()));
  }
  RecoilNow now{};
  if (weapon.recoil) {
    const salvo::Recoil recoil = detail::kernel_form(*weapon.recoil);
    now = recoil_at(recoil, detail::kernel_form(state), shot.time);
    const salvo::RecoilState next = kicked(recoil, detail::kernel_form(state), now, shot.time, aim,
                                           {recoil_seed, shot.id, shot.shooter, 0});
    result.state = {next.from_offset, next.to_offset, next.time,
                    next.round,       next.start_aim, next.bloom};
    result.rest_direction = without_negative_zero(rest_direction(space, aim, next));
  }
  result.direction =
      without_negative_zero(turn_by_recoil(space, result.direction, weapon.reticle, now.offset));
  return result;
}

/// `direction` is a result's, or one of its `ray_directions`.
inline Flight launch(const Weapon& weapon, Vec3 origin, Vec3 direction, Vec3 velocity = {},
                     float speed_scale = 1) {
  const Motion motion =
      launch_motion(origin, direction, weapon.projectile.speed, speed_scale, velocity);
  return {motion.position, motion.velocity, 0, 0, weapon.projectile.lifetime_seconds, false};
}

/// Flies one step, as the server does where nothing is in the way.
inline void step(Space space, const Weapon& weapon, Vec3 wind, Flight& flight) {
  if (flight.has_expired) return;
  const Projectile& own = weapon.projectile;
  salvo::Projectile projectile;
  projectile.gravity = own.gravity;
  projectile.drag = own.drag;
  projectile.linear_drag = own.linear_drag;
  const Motion from{flight.position, flight.velocity, flight.age_seconds, flight.travelled};
  const double end_seconds =
      end_of_step(own.step_seconds, flight.lifetime_seconds, from.age_seconds);
  const Move move =
      free_move(forces_on(space, wind, projectile), from.velocity, end_seconds - from.age_seconds);
  Motion end{};
  const bool is_out_of_range = move_within(weapon.range, from, move, end_seconds, end);
  flight = {end.position,
            end.velocity,
            end.age_seconds,
            end.travelled,
            flight.lifetime_seconds,
            is_out_of_range || end.age_seconds >= flight.lifetime_seconds};
}

}  // namespace salvo::predict

#if defined(__clang__)
#pragma STDC FP_CONTRACT DEFAULT
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#pragma pop_macro("max")
#pragma pop_macro("min")
