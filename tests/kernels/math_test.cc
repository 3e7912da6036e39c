#include <gtest/gtest.h>

#include <bit>

#include "tests/kernels/exact.h"

namespace salvo {
namespace {

constexpr long double kLongDegree = std::numbers::pi_v<long double> / 180;

/// The error in parts in 2^23. Results too small for a float to hold in full count as that small.
double parts_off(float value, long double truth) {
  return static_cast<double>(std::abs(value - truth) / std::max(std::abs(truth), 1e-35L)) * 0x1p23;
}

double sincos_parts_off(float degrees) {
  // Each is the sine of an exactly reduced angle, so it is also right where it nears zero.
  const auto sine = [](long double angle) {
    int half_turns = 0;
    const long double rest = std::remquo(angle, 180.0L, &half_turns);
    return std::sin(rest * kLongDegree) * (half_turns % 2 == 0 ? 1 : -1);
  };
  const SinCos ours = sincos_degrees(degrees);
  return std::max(parts_off(ours.sin, sine(degrees)), parts_off(ours.cos, sine(90.0L - degrees)));
}

TEST(Trigonometry, SineAndCosineHoldTheirBoundUpToTenMillionDegrees) {
  for (uint32_t bits = 0; bits <= std::bit_cast<uint32_t>(1e7F); bits += 2003) {
    const float degrees = float_from_bits(bits | bits << 31U);
    ASSERT_LE(sincos_parts_off(degrees), 2) << degrees;
  }
}

TEST(Trigonometry, SineAndCosineHoldTheirBoundAtEveryOctantsEdge) {
  for (int octant = 1; octant * 45 < 10'000'000; ++octant) {
    const auto edge = static_cast<float>(octant * 45);
    for (const float degrees : {std::nextafter(edge, 0.0F), edge, std::nextafter(edge, 1e9F)}) {
      ASSERT_LE(sincos_parts_off(degrees), 2) << degrees;
    }
  }
}

TEST(Trigonometry, TangentHoldsOverEveryAssistCircle) {
  for (int step = 0; step <= 89 * 256; ++step) {
    const float degrees = static_cast<float>(step) / 256;
    ASSERT_LE(parts_off(tan_degrees(degrees), std::tan(degrees * kLongDegree)), 4) << degrees;
  }
}

TEST(Trigonometry, ArcTangentHoldsItsBoundAtEverySlopeAndScale) {
  exact::Chance chance;
  for (int n = 0; n < 400000; ++n) {
    const double scale = std::ldexp(1, chance.below(120) - 60);
    const auto x = static_cast<float>(chance.between(-1, 1) * scale);
    const auto y = static_cast<float>(
        std::ldexp(chance.between(-1, 1) * scale, n % 2 == 0 ? 0 : chance.below(100) - 50));
    const long double truth = std::atan2(static_cast<long double>(y), x) / kLongDegree;
    ASSERT_LE(parts_off(atan2_degrees(y, x), truth), 4) << y << ", " << x;
  }
  EXPECT_EQ(atan2_degrees(0, 0), 0);
  EXPECT_EQ(atan2_degrees(0, -1), 180);
  EXPECT_EQ(atan2_degrees(-3e38F, 3e38F), -45);
}

TEST(Normalising, WorksAtEveryFiniteLength) {
  for (int exponent = -149; exponent <= 125; ++exponent) {
    const float size = std::ldexp(1.0F, exponent);
    const Vec3 v = unit(Vec3{3 * size, 0, -4 * size});
    ASSERT_LT(length(v - Vec3{0.6F, 0, -0.8F}), 2e-7) << exponent;
    const Quat q = unit(Quat{0, 3 * size, 0, -4 * size});
    ASSERT_LT(std::hypot(q.y + 0.6F, q.w - 0.8F), 2e-7) << exponent;
  }
  EXPECT_TRUE(unit(Quat{}) == no_rotation());
}

TEST(Rotations, SlerpTurnsEvenlyByTheShorterArc) {
  exact::Chance chance;
  for (int n = 0; n < 5000; ++n) {
    const exact::Turn from = chance.turn();
    const exact::Turn step = chance.turn().times(n % 2 == 0 ? 1 : 1e-3);
    const exact::Point point = chance.within(1);
    const auto fraction = static_cast<float>(chance.between(0, 1));
    const Quat to = scaled(from.rounded() * step.rounded(), n % 3 == 0 ? -1 : 1);
    const Vec3 ours = rotate(slerp(from.rounded(), to, fraction), point.rounded());
    ASSERT_LT((exact::widened(ours) - from(step.times(fraction)(point))).length(), 3e-6) << n;
  }
}

}  // namespace
}  // namespace salvo
