#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// Each kick is 4 degrees up. It builds for 1 s, holds for 1 s and fades over 2 s.
Yard climbing(const std::string& recoil = "", const std::string& weapon = "",
              const std::string& setup = "") {
  return Yard(weapon +
                  " recoil {top_degrees: 4 bottom_degrees: 4 side_degrees: 4 kick_seconds: 1"
                  " recovery_delay_seconds: 1 recovery_seconds: 2 " +
                  recoil + "}",
              setup);
}

std::vector<std::string> rounds_at(const std::vector<double>& times) {
  std::vector<std::string> shots;
  shots.reserve(times.size());
  for (const double time : times) shots.push_back(fmt::format("continues: true time: {}", time));
  return shots;
}

double climb_of(const v1::ShotResult& result) { return std::asin(ray_of(result).y) / kDegree; }

TEST(Recoil, BuildsHoldsAndFadesInTimeEvenAfterAMonth) {
  const std::pair<double, double> climbs[] = {{-1, 0}, {0.25, 1}, {1, 4}, {2, 4}, {3.5, 1}, {4, 0}};
  for (const auto& [elapsed, degrees] : climbs) {
    const auto results = climbing().burst(rounds_at({2.6e6, 2.6e6 + elapsed}));
    EXPECT_EQ(climb_of(results[0]), 0);
    EXPECT_NEAR(climb_of(results[1]), degrees, 1e-5) << elapsed;
    EXPECT_NEAR(results[1].state().from_offset().up_degrees(), degrees, 1e-5) << elapsed;
    EXPECT_NEAR(results[1].state().to_offset().up_degrees(), elapsed < 1 ? 8 : degrees + 4, 1e-5)
        << elapsed;
    EXPECT_EQ(results[1].state().round(), elapsed < 4 ? 2 : 1) << elapsed;
  }
}

TEST(Recoil, KeepsEveryKickOfRoundsThatArriveTogether) {
  for (const double apart : {0.0, 1e-6, 0.01, 0.3, -0.01}) {
    const auto results =
        climbing().burst(rounds_at({5, 5 + apart, 5 + 2 * apart, 6.5 + 2 * apart}));
    EXPECT_NEAR(climb_of(results[3]), 12, 1e-5) << apart;
  }
}

TEST(Recoil, StopsAtTheVertical) {
  const auto fire = [](double pitch, const std::string& offset, const std::string& weapon = "") {
    const std::string shot = "time: 1 state {to_offset {" + offset + "}} aim ";
    return ray_of(climbing("", weapon).fire(shot + text_of(offset_aim(0, pitch))));
  };
  EXPECT_TRUE(same_point(fire(80, "up_degrees: 9"), offset_aim(0, 89)));
  EXPECT_TRUE(same_point(fire(80, "up_degrees: 30"), {0, 1, 0}));
  EXPECT_TRUE(same_point(fire(-80, "up_degrees: -30"), {0, -1, 0}));
  EXPECT_TRUE(same_point(fire(-60, "up_degrees: 170"), {0, 1, 0}));
  EXPECT_TRUE(same_point(fire(80, "up_degrees: 9", "reticle {up_degrees: 5}"), {0, 1, 0}));
  for (const double pitch : {0, 45, 80, 89}) {
    EXPECT_LE(fire(pitch, "up_degrees: 120 right_degrees: 20").z, 1e-6) << pitch;
  }
}

TEST(Recoil, AddsThePatternAndRepeatsItsLastEntry) {
  const auto results = climbing("pattern {right_degrees: 3} pattern {right_degrees: -1}")
                           .burst(rounds_at({0, 1, 2, 3, 9, 10}));
  EXPECT_TRUE(same_point(ray_of(results[3]), offset_aim(1, 12)));
  EXPECT_TRUE(same_point(ray_of(results[5]), offset_aim(3, 4)));
}

TEST(Recoil, IsCappedByLengthAndTurnsTheAimOnceWithTheReticle) {
  const Yard yard =
      climbing("pattern {right_degrees: 3} max_degrees: 7.5", "reticle {right_degrees: 30}");
  EXPECT_TRUE(same_point(ray_of(yard.burst(rounds_at({0, 1, 2}))[2]), offset_aim(34.5, 6)));
}

TEST(Recoil, BloomGrowsToItsCapAndFadesWithTheRecovery) {
  const Yard yard(
      "spread {pattern {offsets {up_degrees: 1}}} recoil {recovery_delay_seconds: 1"
      " recovery_seconds: 2 bloom_per_round: 1.5 max_bloom: 4}");
  const auto results = yard.burst(rounds_at({0, 1, 2, 3, 5, 9}));
  const double scales[] = {1, 2.5, 4, 5, 3, 1};
  for (int n = 0; n < 6; ++n) EXPECT_NEAR(climb_of(results[n]), scales[n], 1e-5) << n;
}

TEST(Recoil, ReturnsOnlyWhatThePlayerPulledAgainstIt) {
  const auto rest_after = [](double right, double up) {
    const std::string second = "continues: true time: 1 aim " + text_of(offset_aim(right, up));
    return point_of(climbing().burst({"", second})[1].rest_direction());
  };
  EXPECT_TRUE(same_point(rest_after(0, -3), offset_aim(0, 0)));
  EXPECT_TRUE(same_point(rest_after(0, -11), offset_aim(0, -3)));
  EXPECT_TRUE(same_point(rest_after(0, 2), offset_aim(0, 2)));
  EXPECT_TRUE(same_point(rest_after(20, 0), offset_aim(20, 0)));
}

TEST(Recoil, ContinuesPastShotsThatLeaveNoMark) {
  for (const std::string between : {"dry: true", "dry: true continues: true", "shooter: 9", "id: 0",
                                    "segment {length: 1}", "target: 2"}) {
    Yard yard = climbing("", "tactical {}");
    yard.sheet(5).entity(2, slab(8, 9));
    const auto results = yard.burst({"", between + " time: 1", "continues: true time: 2"});
    EXPECT_NEAR(climb_of(results[2]), 4, 1e-5) << between;
    EXPECT_EQ(results[2].state().round(), 2) << between;
  }
}

TEST(Recoil, AGivenStateWinsAndNoStateIsRest) {
  const auto results = climbing().burst(
      {"", "time: 1 continues: true state {to_offset {up_degrees: 9}}", "time: 2"});
  EXPECT_NEAR(climb_of(results[1]), 9, 1e-5);
  EXPECT_EQ(climb_of(results[2]), 0);
}

TEST(Recoil, HasASeedOfItsOwnThatTellsNothingOfSpread) {
  const auto fire = [](const std::string& seeds) {
    return climbing("left_degrees: -1 right_degrees: 1", "spread {ball {amount: 100}}", seeds)
        .fire();
  };
  const auto kick = [&](const std::string& seeds) {
    return fire(seeds).state().to_offset().right_degrees();
  };
  EXPECT_EQ(kick("seed: 7"), kick("seed: 8 recoil_seed: 7"));
  EXPECT_NE(kick("seed: 7"), kick("seed: 7 recoil_seed: 0"));
  EXPECT_TRUE(same_point(ray_of(fire("seed: 7")), ray_of(fire("seed: 7 recoil_seed: 0")), 0));
  EXPECT_FALSE(same_point(ray_of(fire("seed: 7")), ray_of(fire("seed: 8 recoil_seed: 7"))));
}

}  // namespace
}  // namespace salvo::mechanics
