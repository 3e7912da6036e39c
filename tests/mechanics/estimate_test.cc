// Estimates, against closed forms and against live fire.
#include <gmock/gmock.h>

#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

constexpr double kPerDegree = std::numbers::pi / 180;
/// The angle from the middle to the edge of a ball of radius 1 that is 20 away.
const double kBallRadians = std::asin(1.0 / 20);

v1::EstimateRequest scenario_in(const Yard& yard, uint32_t trials, const std::string& more = "") {
  const v1::FireRequest fire = yard.request({"target: 2 aim {z: -1}"});
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  *request.mutable_snapshots() = fire.snapshots();
  request.set_trials(trials);
  *request.add_scenarios()->mutable_shot() = fire.shots(0);
  merge(more, *request.mutable_scenarios(0));
  return request;
}

v1::ScenarioEstimate estimate_in(const Yard& yard, uint32_t trials, const std::string& more = "") {
  return engine().estimate(scenario_in(yard, trials, more)).estimates(0);
}

Yard at_ball(const std::string& weapon) { return Yard(weapon).entity(2, ball(0, 0, 20, 1)); }

/// Tilt is uniform in its angle, so this one hits the ball with the given chance.
Yard tilted_to_hit(double chance) {
  return at_ball(
      fmt::format("tilt {{max_degrees: {} base_defense: 1}}", kBallRadians / kPerDegree / chance));
}

TEST(Estimate, AConeOnASphereHitsByItsFractionOfTheSolidAngle) {
  const double chance = (1 - std::cos(kBallRadians)) / (1 - std::cos(5 * kPerDegree));
  const v1::ScenarioEstimate got =
      estimate_in(at_ball("spread {cone {half_angle_degrees: 5}}"), 100000);
  const double deviation = std::sqrt(chance * (1 - chance) / 100000);
  EXPECT_NEAR(got.hit().chance(), chance, 4 * deviation);
  EXPECT_NEAR(got.mean_damage(), 100 * chance, 400 * deviation);
  EXPECT_NEAR(got.hit().high() - got.hit().low(), 2 * 1.96 * deviation, 0.05 * deviation);
  EXPECT_FALSE(got.has_kill());
}

TEST(Estimate, ATiltOnASphereHitsByItsFractionOfTheAngleAndIsLabelledByIt) {
  for (const auto& [chance, label] : {std::pair{0.96, v1::DIFFICULTY_TRIVIAL},
                                      {0.94, v1::DIFFICULTY_EASY},
                                      {0.77, v1::DIFFICULTY_EASY},
                                      {0.73, v1::DIFFICULTY_MODERATE},
                                      {0.52, v1::DIFFICULTY_MODERATE},
                                      {0.48, v1::DIFFICULTY_HARD},
                                      {0.27, v1::DIFFICULTY_HARD},
                                      {0.23, v1::DIFFICULTY_VERY_HARD}}) {
    const v1::ScenarioEstimate got = estimate_in(tilted_to_hit(chance), 20000);
    EXPECT_NEAR(got.hit().chance(), chance, 4 * std::sqrt(chance * (1 - chance) / 20000));
    EXPECT_EQ(got.difficulty(), label) << chance;
  }
}

TEST(Estimate, About95PercentOfAThousandIntervalsHoldTheTrueChance) {
  constexpr double kChance = 0.3;
  v1::EstimateRequest request = scenario_in(tilted_to_hit(kChance), 400);
  int held = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    request.mutable_setup()->set_seed(seed);
    const v1::Chance hit = engine().estimate(request).estimates(0).hit();
    held += hit.low() <= kChance && kChance <= hit.high() ? 1 : 0;
  }
  RecordProperty("held", held);
  EXPECT_NEAR(held, 950, 3 * std::sqrt(1000 * 0.95 * 0.05));
}

TEST(Estimate, ASureThingAndAnImpossibleOneStillHaveIntervals) {
  const v1::ScenarioEstimate got = estimate_in(at_ball(""), 100);
  const double z_squared = 1.96 * 1.96;
  EXPECT_EQ(got.hit().high(), 1);
  EXPECT_NEAR(got.hit().low(), 100 / (100 + z_squared), 1e-5);
  EXPECT_EQ(got.graze().low(), 0);
  EXPECT_NEAR(got.graze().high(), z_squared / (100 + z_squared), 1e-5);
}

TEST(Estimate, TheMedianTimeToKillCountsTrialsWithoutAKillAsTheSlowest) {
  // One hit kills, so the first n rounds do with a chance of 1 - 0.8^n: 0.488 at 3, 0.590 at 4.
  const auto with_rounds = [](int rounds, uint32_t trials) {
    return estimate_in(tilted_to_hit(0.2), trials,
                       fmt::format("rounds: {} round_interval_seconds: 0.5 health: 100", rounds));
  };
  const v1::ScenarioEstimate many = with_rounds(6, 40000);
  EXPECT_NEAR(many.kill().chance(), 1 - std::pow(0.8, 6), 0.01);
  EXPECT_EQ(many.median_kill_seconds(), 1.5);
  EXPECT_EQ(many.median_kill_seconds_low(), 1.5);
  EXPECT_EQ(many.median_kill_seconds_high(), 1.5);

  const v1::ScenarioEstimate few = with_rounds(30, 20);
  EXPECT_LT(few.median_kill_seconds_low(), 1.5);
  EXPECT_GE(few.median_kill_seconds_high(), 1.5);

  const v1::ScenarioEstimate too_short = with_rounds(2, 4000);
  EXPECT_NEAR(too_short.kill().chance(), 0.36, 0.03);
  EXPECT_FALSE(too_short.has_median_kill_seconds() || too_short.has_median_kill_seconds_high());
}

TEST(Estimate, CountsWhatLiveFireGivesForTheSameIds) {
  constexpr int kTrials = 200;
  constexpr int kRounds = 3;
  const Yard yard =
      Yard(
          "pellets: 2 spread {cone {half_angle_degrees: 3}} recoil {top_degrees: 2 "
          "right_degrees: 1 side_degrees: 1 recovery_seconds: 1 bloom_per_round: 0.5}")
          .entity(2, ball(0, 0, 20, 0.5) + ball(0, 0.8, 20, 0.3, "critical: true"))
          .entity(3, ball(2, 1, 30, 0.5));
  std::vector<std::string> shots(kTrials * kRounds);
  for (int n = 0; n < kTrials * kRounds; ++n)
    shots[n] = fmt::format("time: {} continues: {}", n % kRounds * 0.125, n % kRounds > 0);
  const std::vector<v1::ShotResult> results = yard.burst(shots);

  std::set<int> hit, critical, collateral, killed;
  std::map<int, float> damage;
  double all_damage = 0;
  for (int n = 0; n < kTrials * kRounds; ++n) {
    const int trial = n / kRounds;
    for (const v1::Damage& dealt : results[n].damage()) {
      (dealt.entity() == 2 ? hit : collateral).insert(trial);
      if (dealt.entity() != 2) continue;
      if (dealt.critical()) critical.insert(trial);
      all_damage += dealt.amount();
      damage[trial] += dealt.amount();
      if (damage[trial] >= 200) killed.insert(trial);
    }
  }
  const v1::ScenarioEstimate got =
      estimate_in(yard, kTrials, "rounds: 3 round_interval_seconds: 0.125 health: 200");
  for (const auto& [chance, trials] : {std::pair{got.hit(), hit},
                                       {got.critical(), critical},
                                       {got.collateral(), collateral},
                                       {got.kill(), killed}}) {
    EXPECT_TRUE(!trials.empty() && trials.size() < kTrials);
    EXPECT_FLOAT_EQ(chance.chance() * kTrials, static_cast<float>(trials.size()));
  }
  EXPECT_FLOAT_EQ(got.mean_damage(), static_cast<float>(all_damage / kTrials));
}

TEST(Estimate, AGrazeIsNoHitButCountsTowardTheLabel) {
  const Yard yard =
      Yard("tactical {}").entity(2, "bounds {min {x: -3 y: -3 z: -13} max {x: 3 y: 3 z: -7}}");
  const v1::ScenarioEstimate got = estimate_in(yard, 10, "shot {origin {x: 2.5}}");
  EXPECT_EQ(got.hit().chance(), 0);
  EXPECT_EQ(got.graze().chance(), 1);
  EXPECT_EQ(got.mean_damage(), 50);
  EXPECT_EQ(got.difficulty(), v1::DIFFICULTY_TRIVIAL);
}

TEST(Estimate, AHitThatDoesNoDamageCountsForNothing) {
  Yard yard("pierce {count: 1}");
  yard.entity(2, ball(0, 0, 20, 1, "damage_multiplier: 0 critical: true"))
      .entity(3, ball(0, 0, 30, 1, "damage_multiplier: 0"));
  const v1::ScenarioEstimate got = estimate_in(yard, 10);
  EXPECT_EQ(got.hit().chance(), 0);
  EXPECT_EQ(got.critical().chance(), 0);
  EXPECT_EQ(got.collateral().chance(), 0);
  EXPECT_EQ(got.difficulty(), v1::DIFFICULTY_VERY_HARD);
  // The pane takes the whole budget, and so all of the damage.
  EXPECT_EQ(estimate_in(at_ball("penetration: 2").sheet(5, "glass"), 10).hit().chance(), 0);
}

TEST(Estimate, OnlyNoPathAndOutOfRangeAreImpossible) {
  const v1::ScenarioEstimate walled = estimate_in(at_ball("tactical {}").sheet(5), 10);
  EXPECT_EQ(walled.status(), v1::STATUS_NO_PATH);
  EXPECT_EQ(walled.difficulty(), v1::DIFFICULTY_IMPOSSIBLE);
  const auto at_distance = [](double distance, const std::string& more) {
    return estimate_in(Yard().entity(2, ball(0, 0, distance, 1)), 10, more).difficulty();
  };
  EXPECT_EQ(at_distance(101.1, ""), v1::DIFFICULTY_IMPOSSIBLE);
  EXPECT_EQ(at_distance(100.9, ""), v1::DIFFICULTY_TRIVIAL);
  EXPECT_EQ(at_distance(100.9, "shot {aim {x: 1}}"), v1::DIFFICULTY_VERY_HARD);
}

TEST(Estimate, ABadScenarioNamesItsFieldAndLeavesTheOthersAlone) {
  for (const auto& [change, error] :
       {std::pair{"rounds: 0", "rounds must be"},
        {"health: 0", "health must be above 0"},
        {"round_interval_seconds: nan", "round_interval_seconds must be"},
        {"shot {target: 9}", "shot.target 9 does not exist"},
        {"shot {weapon: 'axe'}", "shot.weapon is \"axe\""}}) {
    v1::EstimateRequest request = scenario_in(at_ball(""), 10, change);
    *request.add_scenarios() = scenario_in(at_ball(""), 10).scenarios(0);
    const v1::EstimateResponse response = engine().estimate(request);
    EXPECT_EQ(response.estimates(0).status(), v1::STATUS_INVALID);
    EXPECT_THAT(response.estimates(0).error(), testing::StartsWith(error));
    EXPECT_EQ(response.estimates(1).mean_damage(), 100);
  }
  v1::EstimateRequest request = scenario_in(at_ball(""), 10);
  request.mutable_scenarios(0)->mutable_shot()->clear_target();
  EXPECT_THAT(engine().estimate(request).estimates(0).error(), testing::StartsWith("shot.target"));
  request.set_trials(0);
  EXPECT_THROW((void)engine().estimate(request), RequestError);
}

}  // namespace
}  // namespace salvo::mechanics
