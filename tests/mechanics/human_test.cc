// Rates of fire, moving targets and human shooters in estimates, against closed forms.
#include <gmock/gmock.h>

#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

v1::ScenarioEstimate duel_in(const Yard& yard, uint32_t trials, const std::string& scenario) {
  const v1::FireRequest fire = yard.request({"target: 2 aim {z: -1}"});
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  *request.mutable_snapshots() = fire.snapshots();
  request.set_trials(trials);
  *request.add_scenarios()->mutable_shot() = fire.shots(0);
  merge(scenario, *request.mutable_scenarios(0));
  return engine().estimate(request).estimates(0);
}

Yard standing(const std::string& weapon, double radius = 0.5, double distance = 20) {
  return Yard(weapon).entity(2, ball(0, 0, distance, radius));
}

/// The ball goes right at 4 a second, and turns round after each whole second.
Yard strafing(const std::string& weapon, double radius = 0.5) {
  Yard yard = standing(weapon, radius, 90);
  for (int second = 1; second <= 6; ++second) {
    yard.snapshot(fmt::format("time: {}", second))
        .again(2, fmt::format("pose {{position {{x: {}}}}}", 4 * (second % 2)));
  }
  return yard;
}

TEST(Cadence, TheWeaponsRateAndReloadsTimeTheKill) {
  const Yard yard = standing("rounds_per_minute: 240 magazine: 3 reload_seconds: 2");
  // Rounds leave at 0, 0.25, 0.5, 2.5, 2.75 and 3, and the next could at 5.
  const v1::ScenarioEstimate got = duel_in(yard, 3, "rounds: 6 health: 450");
  EXPECT_EQ(got.median_kill_seconds(), 2.75);
  EXPECT_EQ(got.median_kill_rounds(), 5);
  EXPECT_EQ(got.damage_per_second(), 600 / 5);
  EXPECT_EQ(
      duel_in(yard, 3, "rounds: 6 health: 450 round_interval_seconds: 1").median_kill_seconds(), 5);
  EXPECT_EQ(
      duel_in(yard, 3, "rounds: 6 health: 450 round_interval_seconds: 3").median_kill_seconds(),
      12);
}

TEST(Cadence, AttachmentsChangeItAndFireIgnoresIt) {
  const Yard yard = standing(
      "rounds_per_minute: 60 magazine: 1 reload_seconds: 9 attachments {"
      "modifiers {field: 'rounds_per_minute' multiply: 2} modifiers {field: 'magazine' add: 1}}");
  EXPECT_EQ(duel_in(yard, 1, "rounds: 2 health: 200").median_kill_seconds(), 0.5);
  for (const v1::ShotResult& result : yard.burst({"", "", ""})) EXPECT_EQ(result.damage_size(), 1);
}

TEST(Cadence, AProjectileKillsByTheRoundThatWasFiredEarlier) {
  const v1::ScenarioEstimate got =
      duel_in(standing("rounds_per_minute: 600 projectile {speed: 19.5 lifetime_seconds: 2}"), 1,
              "rounds: 20 health: 250");
  EXPECT_EQ(got.median_kill_rounds(), 3);
  EXPECT_NEAR(got.median_kill_seconds(), 1.2, 1e-3);
}

TEST(Motion, ATargetWalksOutOfAFixedAim) {
  // It has moved by its radius after 0.125 s, when rounds 0 to 2 have left.
  const std::string burst = "rounds: 10 round_interval_seconds: 0.05 ";
  EXPECT_EQ(duel_in(strafing(""), 1, burst + "motion {}").mean_damage(), 300);
  EXPECT_EQ(duel_in(strafing(""), 1, burst).mean_damage(), 1000);
  // It is in the line of fire for the first and last 0.125 s of its two seconds.
  EXPECT_NEAR(duel_in(strafing(""), 20000, "motion {start_window_seconds: 2}").hit().chance(),
              0.125, 0.01);
}

TEST(Human, MissesFromEachTurnUntilItReacts) {
  // After a turn the aim and the ball part at 8 a second, so by 0.5 after 1/16 s.
  for (const double reaction : {0.05, 0.15, 0.3}) {
    const v1::ScenarioEstimate got =
        duel_in(strafing(""), 20000,
                fmt::format("shot {{view_time: 2}} motion {{start_window_seconds: 2}} "
                            "human {{reaction_seconds: {}}}",
                            reaction));
    EXPECT_NEAR(got.hit().chance(), 1 - std::max(reaction - 1.0 / 16, 0.0), 0.012) << reaction;
  }
}

TEST(Human, ErrsByANormalOnEachAxis) {
  const double ball_degrees = std::asin(0.5 / 20) / kDegree;
  for (const double deviation : {0.5, 1.0, 4.0}) {
    const double chance = 1 - std::exp(-0.5 * std::pow(ball_degrees / deviation, 2));
    EXPECT_NEAR(
        duel_in(standing(""), 50000, fmt::format("human {{aim_error_degrees: {}}}", deviation))
            .hit()
            .chance(),
        chance, 4 * std::sqrt(chance * (1 - chance) / 50000))
        << deviation;
  }
}

TEST(Human, PullsBackItsShareOfTheRecoil) {
  // Each round kicks 1 degree up, and the ball reaches 1.43 degrees.
  const Yard yard = standing(
      "rounds_per_minute: 600 recoil {top_degrees: 1 bottom_degrees: 1 side_degrees: 1 "
      "recovery_delay_seconds: 1 recovery_seconds: 1}");
  const auto hits = [&](const std::string& human) {
    return duel_in(yard, 1, "rounds: 20 human {" + human + "}").mean_damage() / 100;
  };
  EXPECT_EQ(hits(""), 2);
  EXPECT_EQ(hits("recoil_control: 0.75"), 6);
  EXPECT_EQ(hits("recoil_control: 1"), 20);
  EXPECT_EQ(hits("recoil_control: 1 reaction_seconds: 9"), 20) << "it has learnt these kicks";
}

TEST(Human, CannotPullBackARandomKickBeforeItHasSeenIt) {
  // Kicks are triangular from -3 to 3 degrees sideways, and the ball reaches 1.43.
  const Yard yard = standing(
      "rounds_per_minute: 600 recoil {left_degrees: -3 right_degrees: 3 recovery_delay_seconds: 1 "
      "recovery_seconds: 1}");
  const auto hits = [&](double reaction) {
    return duel_in(
               yard, 4000,
               fmt::format("rounds: 11 human {{recoil_control: 1 reaction_seconds: {}}}", reaction))
               .mean_damage() /
           100;
  };
  EXPECT_EQ(hits(0.05), 11);
  const double chance = 1 - std::pow(1 - std::asin(0.5 / 20) / kDegree / 3, 2);
  EXPECT_NEAR(hits(0.15), 1 + 10 * chance, 0.1) << "one kick behind";
}

TEST(Human, AllowsForReticleDropDragAndWind) {
  Yard yard(
      "reticle {up_degrees: 2} projectile {speed: 45 gravity: 9.81 drag: 0.004 lifetime_seconds: "
      "9}",
      "wind {x: 6}");
  yard.entity(2, ball(3, 5, 80, 0.05));
  EXPECT_EQ(duel_in(yard, 1, "human {}").hit().chance(), 1);
  EXPECT_EQ(duel_in(yard, 1, "human {aim_point {x: 3.2 y: 5 z: -80}}").hit().chance(), 0);
}

TEST(Human, LeadsByItsShareOfTheTargetsWay) {
  // In the 0.3 s of flight the ball goes 1.2, so a lead of 0.6 misses its centre by 0.48.
  const Yard yard = strafing("projectile {speed: 300 lifetime_seconds: 1}");
  for (const auto& [lead, chance] : {std::pair{1.0, 1}, {0.6, 1}, {0.55, 0}, {1.45, 0}}) {
    EXPECT_EQ(duel_in(yard, 1, fmt::format("motion {{}} human {{lead: {}}}", lead)).hit().chance(),
              chance)
        << lead;
  }
}

TEST(Motion, ATacticalShotFollowsItsTarget) {
  v1::FireRequest fire = strafing("tactical {}").request({"target: 2"});
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  *request.mutable_snapshots() = fire.snapshots();
  request.set_trials(50);
  v1::Scenario& scenario = *request.add_scenarios();
  merge("shot {weapon: 'gun' target: 2} motion {start_window_seconds: 2}", scenario);
  EXPECT_EQ(engine().estimate(request).estimates(0).hit().chance(), 1);
}

TEST(Motion, RefusesWhatItCannotFollow) {
  Yard leaving = strafing("");
  leaving.snapshot("time: 7");
  for (const auto& [scenario, error] :
       {std::pair{"motion {start_window_seconds: 8}", "shot.target 2 does not exist at 7"},
        {"motion {start_window_seconds: -1}", "motion.start_window_seconds must be"},
        {"motion {} shot {present: 2}", "shot.present does not go with motion"},
        {"motion {} shot {view_blend {}}", "shot.view_blend does not go with motion"},
        {"human {recoil_control: 2}", "human.recoil_control must be"},
        {"human {aim_point {y: nan}}", "human.aim_point.y must be"}})
    EXPECT_THAT(duel_in(leaving, 1, scenario).error(), testing::StartsWith(error));
}

TEST(Attachments, AStarStandsForEveryEntryOfAListEvenForNone) {
  const std::string halved =
      "attachments {modifiers {field: 'recoil.pattern[*].up_degrees' multiply: 0.5}} ";
  const std::vector<v1::ShotResult> results =
      Yard(halved +
           "attachments {modifiers {field: 'recoil.pattern[1].up_degrees' add: 2}} "
           "recoil {pattern {up_degrees: 2} pattern {up_degrees: 4} recovery_seconds: 1}")
          .burst({"", "continues: true"});
  EXPECT_EQ(results[0].state().to_offset().up_degrees(), 1);
  EXPECT_EQ(results[1].state().to_offset().up_degrees(), 1 + (4 + 2) * 0.5);
  EXPECT_EQ(error_for(Yard(halved + "recoil {recovery_seconds: 1}").request({""})), "");
  EXPECT_THAT(error_for(Yard(halved).request({""})),
              testing::HasSubstr("not a number that this weapon has"));
}

}  // namespace
}  // namespace salvo::mechanics
