// Where each pellet goes: a ball (after Sauerbraten), a cone or a fixed pattern.
#pragma once

#include "kernels/math/random.h"
#include "kernels/scene/frame.h"

namespace salvo {

/// All of them fail once in twenty billion rays, and that ray flies straight.
inline constexpr uint32_t kMaxBallAttempts = 32;

/// A point in the cube round the ball, from three numbers that are uniform in [0, 1).
template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> ball_candidate(F a, F b, F c) {
  return {a - F(0.5F), b - F(0.5F), c - F(0.5F)};
}

template <class F>
[[nodiscard]] SALVO_HD inline auto is_in_ball(Vector3<F> point) {
  return dot(point, point) <= F(0.25F);
}

/// Uniform in the ball of radius 0.5.
[[nodiscard]] SALVO_HD inline Vec3 sample_ball(const RngCounter& rng) {
  for (uint32_t attempt = 0; attempt < kMaxBallAttempts; ++attempt) {
    const Words<float> draw = sample_uniform(rng, Purpose::kSpread, attempt);
    const Vec3 point = ball_candidate(draw.a, draw.b, draw.c);
    if (is_in_ball(point)) return point;
  }
  return {};
}

/// What a unit of each of the ball's coordinates adds to the direction.
struct BallAxes {
  Vec3 forward;
  Vec3 right, up, level_forward;
};

/// The ball stays level whichever way the shot points, so shots straight down are round.
[[nodiscard]] SALVO_HD inline BallAxes ball_axes(Space space, Vec3 forward, const Spread& spread,
                                                 float scale) {
  const float size = spread.amount * scale / 1024;
  const Vec3 right = frame_of(space, forward).right;
  const Vec3 up = up_of(space);
  return {forward, right * size, up * (size * spread.vertical_scale),
          handed_cross(space, up, right) * size};
}

template <class F>
[[nodiscard]] SALVO_HD inline Vector3<F> ball_direction(const BallAxes& axes, Vector3<F> point) {
  const auto widen = [](Vec3 v) { return Vector3<F>{F(v.x), F(v.y), F(v.z)}; };
  const Vector3<F> stray =
      widen(axes.right) * point.x + widen(axes.up) * point.y + widen(axes.level_forward) * point.z;
  return unit_or(widen(axes.forward) + stray, widen(axes.forward));
}

/// Uniform over the solid angle. The last two arguments are uniform in [0, 1).
[[nodiscard]] SALVO_HD inline Vec3 sample_cone(const AimFrame& frame, float half_angle_degrees,
                                               float radial, float around) {
  // Work with 1 - cos: the cosine of a rifle's spread rounds to 1.
  const float sin_half = sincos_degrees(0.5F * half_angle_degrees).sin;
  const float one_minus_cos = radial * (2 * sin_half * sin_half);
  const SinCos angle{square_root(one_minus_cos * (2 - one_minus_cos)), 1 - one_minus_cos};
  return lean(frame, angle, sincos_degrees(360 * around));
}

/// Whether the spread changes any direction at this scale.
[[nodiscard]] SALVO_HD inline bool scatters(const Spread& spread, float scale) {
  if (spread.kind == SpreadKind::kBall) return spread.amount * scale > 0;
  if (spread.kind == SpreadKind::kCone) return spread.half_angle_degrees * scale > 0;
  return spread.kind == SpreadKind::kPattern;
}

[[nodiscard]] SALVO_HD inline Vec3 apply_spread(Space space, Vec3 direction, const Spread& spread,
                                                float scale, const RngCounter& rng) {
  if (!scatters(spread, scale)) return direction;
  if (spread.kind == SpreadKind::kBall) {
    return ball_direction(ball_axes(space, direction, spread, scale), sample_ball(rng));
  }
  if (spread.kind == SpreadKind::kCone) {
    const Words<float> draw = sample_uniform(rng, Purpose::kSpread);
    return sample_cone(frame_of(space, direction), min(spread.half_angle_degrees * scale, 180),
                       draw.a, draw.b);
  }
  return turn(space, direction, spread.offsets[rng.ray] * scale);
}

}  // namespace salvo
