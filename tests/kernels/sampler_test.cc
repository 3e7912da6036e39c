// Each sampler against its stated distribution, and a plausible mistake against the same test.
#include <gtest/gtest.h>

#include "kernels/aim/recoil.h"
#include "kernels/aim/spread.h"
#include "kernels/aim/tilt.h"
#include "tests/kernels/exact.h"
#include "tests/kernels/statistics.h"

namespace salvo {
namespace {

constexpr Vec3 kAhead{0, 0, -1};

RngCounter nth_rng(uint32_t n) { return {5, n / 20 + 1, 3, n % 20}; }

double off_axis_degrees(Vec3 v) { return exact::widened(v).degrees_to({0, 0, -1}); }
double fraction_of_turn(Vec3 v) { return std::atan2(v.y, v.x) / (360 * exact::kDegree) + 0.5; }

double ball_score(const std::function<Vec3(uint32_t)>& sample) {
  // The volume within a radius goes as its cube, and a sphere's area is even along any axis.
  const auto radius = [&](uint32_t n) { return exact::widened(sample(n)).length(); };
  return std::max({ks_score([&](uint32_t n) { return std::pow(2 * radius(n), 3); }),
                   ks_score([&](uint32_t n) { return 0.5 + 0.5 * sample(n).z / radius(n); }),
                   ks_score([&](uint32_t n) { return fraction_of_turn(sample(n)); })});
}

TEST(BallSampler, IsUniformInVolume) {
  EXPECT_LT(ball_score([](uint32_t n) { return sample_ball(nth_rng(n)); }), kKsLimit);
  const auto cube_squeezed_into_ball = [](uint32_t n) {
    const Words<float> draw = sample_uniform(nth_rng(n), Purpose::kSpread);
    const Vec3 point = ball_candidate(draw.a, draw.b, draw.c);
    return unit(point) * max_abs(point);
  };
  EXPECT_GT(ball_score(cube_squeezed_into_ball), kKsLimit);
}

Vec3 cone_ray(float degrees, uint32_t n) {
  return apply_spread({}, kAhead, {SpreadKind::kCone, 0, 0, degrees}, 1, nth_rng(n));
}

Vec3 tilted_ray(float degrees, uint32_t n) { return apply_tilt({}, kAhead, degrees, nth_rng(n)); }

double fraction_of_cap(Vec3 ray, double degrees) {
  const double half = exact::kDegree / 2;
  return std::pow(std::sin(off_axis_degrees(ray) * half) / std::sin(degrees * half), 2);
}

TEST(ConeSampler, IsUniformInSolidAngleFromARifleToABurst) {
  for (const float degrees : {0.001F, 3.0F, 90.0F, 180.0F}) {
    SCOPED_TRACE(degrees);
    EXPECT_LT(ks_score([&](uint32_t n) { return fraction_of_cap(cone_ray(degrees, n), degrees); }),
              kKsLimit);
    EXPECT_LT(ks_score([&](uint32_t n) { return fraction_of_turn(cone_ray(degrees, n)); }),
              kKsLimit);
    EXPECT_GT(
        ks_score([&](uint32_t n) { return fraction_of_cap(tilted_ray(degrees, n), degrees); }),
        kKsLimit);
  }
}

TEST(TiltSampler, IsUniformInAngleAndSide) {
  for (const float degrees : {0.001F, 8.0F, 180.0F}) {
    SCOPED_TRACE(degrees);
    const auto fraction = [&](Vec3 ray) { return off_axis_degrees(ray) / degrees; };
    EXPECT_LT(ks_score([&](uint32_t n) { return fraction(tilted_ray(degrees, n)); }), kKsLimit);
    EXPECT_LT(ks_score([&](uint32_t n) { return fraction_of_turn(tilted_ray(degrees, n)); }),
              kKsLimit);
    EXPECT_GT(ks_score([&](uint32_t n) { return fraction(cone_ray(degrees, n)); }), kKsLimit);
  }
}

TEST(Samplers, OfDifferentStepsAndNeighbouringRaysAreIndependent) {
  // The difference of independent sides is uniform round the circle; of shared draws it is not.
  const auto apart = [](Vec3 a, Vec3 b) {
    return std::fmod(fraction_of_turn(a) - fraction_of_turn(b) + 1, 1);
  };
  EXPECT_LT(ks_score([&](uint32_t n) { return apart(cone_ray(5, n), tilted_ray(5, n)); }),
            kKsLimit);
  EXPECT_LT(ks_score([&](uint32_t n) { return apart(cone_ray(5, n), cone_ray(5, n + 1)); }),
            kKsLimit);
  EXPECT_GT(ks_score([&](uint32_t n) { return apart(cone_ray(5, n), cone_ray(9, n)); }), kKsLimit);
}

/// Corners (0, 5), (3, 2), (0, 1) and (-1, 2): three quarters of the area are on the right.
constexpr Recoil kDiamond{true, 5, 1, -1, 3, 2};

double diamond_score(const std::function<Words<float>(Words<float>)>& tamper) {
  const auto kick = [&](uint32_t n) {
    return sample_kick(kDiamond, tamper(sample_uniform(nth_rng(n), Purpose::kRecoil)));
  };
  const auto area_to_the_left = [&](uint32_t n) {
    const double x = kick(n).right_degrees;
    return x < 0 ? 0.25 * std::pow(1 + x, 2) : 1 - 0.75 * std::pow(1 - x / 3, 2);
  };
  const auto fraction_of_column = [&](uint32_t n) {
    const Offset at = kick(n);
    const double out = at.right_degrees < 0 ? -at.right_degrees : at.right_degrees / 3.0;
    return (at.up_degrees - (1 + out)) / (4 * (1 - out));
  };
  return std::max(ks_score(area_to_the_left), ks_score(fraction_of_column));
}

TEST(KickSampler, IsUniformOverALopsidedDiamond) {
  EXPECT_LT(diamond_score([](Words<float> draw) { return draw; }), kKsLimit);
  const auto side_by_coin = [](Words<float> draw) {
    draw.a = draw.a < 0.5F ? 0 : 0.9F;
    return draw;
  };
  EXPECT_GT(diamond_score(side_by_coin), kKsLimit);
  const auto scaled_not_folded = [](Words<float> draw) {
    draw.c *= 1 - draw.b;
    return draw;
  };
  EXPECT_GT(diamond_score(scaled_not_folded), kKsLimit);
}

TEST(KickSampler, StaysOnADiamondWithoutArea) {
  for (uint32_t n = 0; n < 1000; ++n) {
    const Words<float> draw = sample_uniform(nth_rng(n), Purpose::kRecoil);
    const Offset upright = sample_kick({true, 2, 1, 0, 0, 1.5F}, draw);
    ASSERT_TRUE(upright.right_degrees == 0 && upright.up_degrees >= 1 && upright.up_degrees <= 2);
    const Offset flat = sample_kick({true, 1, 1, -2, 3, 1}, draw);
    ASSERT_TRUE(flat.up_degrees == 1 && flat.right_degrees >= -2 && flat.right_degrees <= 3);
  }
}

}  // namespace
}  // namespace salvo
