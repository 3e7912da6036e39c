// Our own trigonometry, because the host and device libraries round differently. It works in
// degrees, where reducing an angle to its octant is exact.
#pragma once

#include "kernels/math/scalar.h"

namespace salvo {

inline constexpr float kRadiansPerDegree = 0.017453292519943295F;
inline constexpr float kDegreesPerRadian = 57.29577951308232F;

struct SinCos {
  float sin, cos;
};

/// Within 2 parts in 2^23 of the true values, for angles of up to ten million degrees.
[[nodiscard]] SALVO_HD inline SinCos sincos_degrees(float degrees) {
  constexpr float kRoundsToWhole = 0x1.8p23F;
  const float quarters = (degrees / 90 + kRoundsToWhole) - kRoundsToWhole;
  const float x = (degrees - 90 * quarters) * kRadiansPerDegree;

  // Taylor series. At 45 degrees the first term left out is below 2e-9.
  const float xx = x * x;
  const float sin =
      x + x * xx * (-1.0F / 6 + xx * (1.0F / 120 + xx * (-1.0F / 5040 + xx * (1.0F / 362880))));
  const float cos_tail =
      1.0F / 24 + xx * (-1.0F / 720 + xx * (1.0F / 40320 - xx * (1.0F / 3628800)));
  const float cos = 1 + xx * (-0.5F + xx * cos_tail);

  const auto quadrant = static_cast<uint32_t>(static_cast<int32_t>(quarters));
  const SinCos half_turn = (quadrant & 1U) != 0 ? SinCos{cos, -sin} : SinCos{sin, cos};
  return (quadrant & 2U) != 0 ? SinCos{-half_turn.sin, -half_turn.cos} : half_turn;
}

[[nodiscard]] SALVO_HD inline float tan_degrees(float degrees) {
  const SinCos angle = sincos_degrees(degrees);
  return angle.sin / angle.cos;
}

/// The angle of the point (x, y), in [-180, 180]; 0 at the origin. Within 4 parts in 2^23.
[[nodiscard]] SALVO_HD inline float atan2_degrees(float y, float x) {
  const float larger = max(abs(x), abs(y));
  if (larger == 0) return 0;
  const float slope = min(abs(x), abs(y)) / larger;

  // Measured from the nearer of 0 and 45 degrees, the series needs nine terms.
  constexpr float kTanOfSixteenthTurn = 0.41421356F;
  const bool from_diagonal = slope > kTanOfSixteenthTurn;
  const float t = from_diagonal ? (slope - 1) / (slope + 1) : slope;
  const float tt = t * t;
  const float high = -1.0F / 11 + tt * (1.0F / 13 + tt * (-1.0F / 15 + tt * (1.0F / 17)));
  const float tail = -1.0F / 3 + tt * (1.0F / 5 + tt * (-1.0F / 7 + tt * (1.0F / 9 + tt * high)));

  float degrees = (t + t * tt * tail) * kDegreesPerRadian;
  if (from_diagonal) degrees += 45;
  if (abs(y) > abs(x)) degrees = 90 - degrees;
  if (x < 0) degrees = 180 - degrees;
  return y < 0 ? -degrees : degrees;
}

}  // namespace salvo
