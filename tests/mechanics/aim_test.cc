// Offsets, spread, inertia and attachments.
#include "tests/kernels/statistics.h"
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

Point direction_of(const Yard& yard, const std::string& shot = "") {
  return point_of(yard.fire(shot).direction());
}

TEST(Offsets, TurnByTheirLengthTowardTheirSide) {
  EXPECT_TRUE(
      same_point(direction_of(Yard("reticle {right_degrees: 54 up_degrees: 72}")), {0.6, 0.8, 0}));
  const std::string right = "reticle {right_degrees: 90}";
  EXPECT_TRUE(
      same_point(direction_of(Yard(right, "space {left_handed: true}"), "aim {z: 1}"), {1, 0, 0}));
  EXPECT_TRUE(
      same_point(direction_of(Yard(right, "space {up: UP_AXIS_Z left_handed: true}"), "aim {x: 1}"),
                 {0, 1, 0}));
  EXPECT_TRUE(
      same_point(direction_of(Yard(right, "space {up: UP_AXIS_Z}"), "aim {x: 1}"), {0, -1, 0}));
  EXPECT_TRUE(same_point(direction_of(Yard(right), "aim {y: -1}"), {1, 0, 0}));
  EXPECT_TRUE(
      same_point(direction_of(Yard(right, "space {left_handed: true}"), "aim {y: 1}"), {1, 0, 0}));
}

TEST(Aim, MayHaveAnyFiniteLength) {
  for (const char* aim : {"aim {x: 2.4e38 z: -3.2e38}", "aim {x: 3e-38 z: -4e-38}"}) {
    EXPECT_TRUE(same_point(direction_of(Yard(), aim), {0.6, 0, -0.8}));
  }
}

/// The widest angle that any ray makes with the aim, toward or away from `side`.
double widest_degrees(const v1::ShotResult& result, Point side) {
  double widest = 0;
  for (int ray = 0; ray < result.ray_distances_size(); ++ray) {
    const Point v = ray_of(result, ray);
    widest =
        std::max(widest, std::atan2(std::abs(v.dot(side)), v.dot(point_of(result.direction()))));
  }
  return widest / kDegree;
}

TEST(Spread, TheBallIsFlatWhenLevelAndRoundStraightDown) {
  // The tangent from the muzzle to a ball of radius 200 / 1024, one unit away.
  const Yard yard("pellets: 4096 spread {ball {amount: 400}}");
  EXPECT_NEAR(widest_degrees(yard.fire(), {1, 0, 0}), 11.26 - 0.25, 0.25);
  EXPECT_NEAR(widest_degrees(yard.fire(), {0, 1, 0}), 5.69 - 0.15, 0.15);
  EXPECT_NEAR(widest_degrees(yard.fire("aim {y: -1}"), {1, 0, 0}), 11.11 - 0.25, 0.25);
  EXPECT_NEAR(widest_degrees(yard.fire("aim {y: -1}"), {0, 0, 1}), 11.11 - 0.25, 0.25);
}

TEST(Spread, AConeIsUniformAcrossShotsAtItsScaledAngle) {
  const Yard yard("pellets: 4000 spread {cone {half_angle_degrees: 10}}");
  const auto results = yard.burst(std::vector<std::string>(5, "spread_scale: 3"));
  const auto fraction_of_cap = [&](uint32_t n) {
    return (1 + ray_of(results[n % 5], static_cast<int>(n / 5)).z) / (1 - std::cos(30 * kDegree));
  };
  EXPECT_LT(ks_score(fraction_of_cap), kKsLimit);
}

TEST(Spread, APatternIsScaledAndCentredOnTheReticle) {
  const Yard yard(
      "pellets: 2 reticle {right_degrees: 5} spread {pattern {offsets {right_degrees: 1} offsets "
      "{right_degrees: -4}}}");
  EXPECT_TRUE(same_point(ray_of(yard.fire("spread_scale: 2"), 0), offset_aim(7, 0)));
  EXPECT_TRUE(same_point(ray_of(yard.fire("spread_scale: 2"), 1), offset_aim(-3, 0)));
}

TEST(Spread, OfEveryKindVanishesAtScaleZero) {
  for (const std::string kind : {"ball {amount: 400}", "cone {half_angle_degrees: 9}",
                                 "pattern {offsets {up_degrees: 9}}"}) {
    EXPECT_TRUE(
        same_point(ray_of(Yard("spread {" + kind + "}").fire("spread_scale: 0")), {0, 0, -1}, 0));
  }
}

std::string look_text(const std::vector<Turn>& frames) {
  std::string text = "look_interval_seconds: 0.25 ";
  for (const Turn& frame : frames) text += "look " + text_of(frame);
  return text;
}

std::string yaws(const std::vector<double>& degrees) {
  std::vector<Turn> frames(degrees.size());
  for (size_t n = 0; n < degrees.size(); ++n) frames[n].degrees = degrees[n];
  return look_text(frames);
}

double weapon_yaw(const std::string& inertia, const std::string& look) {
  const v1::Quat q = Yard("inertia {" + inertia + "}").fire(look).weapon_rotation();
  return 2 * std::atan2(q.y(), q.w()) / kDegree;
}

TEST(Inertia, LeadsByTheWeightedMeanOfTheLastSteps) {
  // The steps are 6, 12 and 30 degrees.
  const std::string look = yaws({0, 6, 18, 48});
  EXPECT_NEAR(weapon_yaw("follow_rate: 9", look), 48 + (6 + 2 * 12 + 3 * 30) / 6.0, 1e-4);
  EXPECT_NEAR(weapon_yaw("follow_rate: 9 window: 2", look), 48 + (12 + 2 * 30) / 3.0, 1e-4);
  EXPECT_NEAR(weapon_yaw("follow_rate: 9 window: 2 weights: [7, 5, 1]", look),
              48 + (5 * 12 + 30) / 6.0, 1e-4);
}

TEST(Inertia, FollowsAtItsRateAndSettles) {
  // Half way to 6 + 6, and then half way from there to 18 + 10.
  EXPECT_NEAR(weapon_yaw("follow_rate: 2", yaws({0, 6, 18})), 17, 1e-4);
  EXPECT_NEAR(weapon_yaw("follow_rate: 0", yaws({5, 6, 18})), 5, 1e-4);
  std::vector<double> stops(40, 30);
  stops[0] = 0;
  EXPECT_NEAR(weapon_yaw("follow_rate: 2", yaws(stops)), 30, 1e-4);
}

TEST(Inertia, LeadsASteadyTurnByItsLeadSecondsAtAnyFrameRate) {
  constexpr double kDegreesPerSecond = 90;
  for (const int rate : {30, 60, 144, 240}) {
    // Half a second of turning ends at yaw 0. By then e^-15 of the start is left, at most.
    std::string look = fmt::format("look_interval_seconds: {} ", 1.0 / rate);
    for (int frame = -rate / 2; frame <= 0; ++frame)
      look += "look " + text_of(Turn{.degrees = kDegreesPerSecond * frame / rate});
    for (const double lead : {-0.05, 0.0, 0.02}) {
      EXPECT_NEAR(weapon_yaw(fmt::format("follow_rate: 30 lead_seconds: {}", lead), look),
                  kDegreesPerSecond * lead, 0.01)
          << rate;
    }
  }
}

TEST(Inertia, TurnsTheAimByItsFractionAcrossTheHalfTurn) {
  const std::string shot = yaws({170, -170}) + "aim " + text_of(offset_aim(170, 0));
  EXPECT_TRUE(same_point(direction_of(Yard("inertia {follow_rate: 9}"), shot), offset_aim(170, 0)));
  EXPECT_TRUE(same_point(direction_of(Yard("inertia {follow_rate: 9 aim_share: 0.25}"), shot),
                         offset_aim(165, 0)));
}

TEST(Inertia, IsTheSameWhicheverWayThePlayerFacesAndForMinusQ) {
  exact::Chance chance;
  const Yard yard("inertia {follow_rate: 3 aim_share: 0.7}");
  for (int trial = 0; trial < 20; ++trial) {
    const Turn facing = chance.turn();
    v1::FireRequest request = yard.request({"", "", "aim " + text_of(facing({0, 0, -1}))});
    for (int frame = 0; frame < 8; ++frame) {
      const Quat q = chance.turn().times(0.2).rounded();
      const Quat versions[] = {q, scaled(q, frame % 3 == 0 ? -1 : 1), facing.rounded() * q};
      for (int n = 0; n < 3; ++n) {
        merge(fmt::format("look_interval_seconds: 0.25 look {{x: {} y: {} z: {} w: {}}}",
                          versions[n].x, versions[n].y, versions[n].z, versions[n].w),
              *request.mutable_shots(n));
      }
    }
    request.mutable_shots(1)->set_id(1);
    const v1::FireResponse response = engine().fire(request);
    ASSERT_EQ(response.results(0).SerializeAsString(), response.results(1).SerializeAsString());
    ASSERT_TRUE(same_point(facing(ray_of(response.results(0))), ray_of(response.results(2)), 1e-5));
  }
}

TEST(Attachments, AddBeforeTheyMultiplyInAnyOrder) {
  const std::string a = "attachments {modifiers {field: 'damage' add: 10 multiply: 0.5}}";
  const std::string b = "attachments {modifiers {field: 'damage' add: -30 multiply: 3}}";
  EXPECT_EQ(Yard(a + b).entity(2, slab(5, 6)).tell(), "hitbox 2.0 5 for 120");
  EXPECT_EQ(Yard(b + a).entity(2, slab(5, 6)).tell(), "hitbox 2.0 5 for 120");
}

TEST(Attachments, ModifyDefaultsAndRoundCounts) {
  EXPECT_EQ(Yard("attachments {modifiers {field: 'pellets' add: 2 multiply: 1.6}}")
                .fire()
                .ray_distances_size(),
            5);
}

}  // namespace
}  // namespace salvo::mechanics
