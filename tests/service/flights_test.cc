// Flights on a stream, in slices and in estimates, and whom blasts harm.
#include "tests/service/rig.h"

namespace salvo {
namespace {

using testing::ElementsAre;

const std::string kBlast = R"("blast": {"radius": 10, "damage": 100})";
const std::string kRocket = R"("projectile": {"speed": 8, "lifetime_seconds": 5}, )" + kBlast;

/// A gun, and balls of radius 1.
std::string setup_with(const std::string& gun, const std::string& more = "") {
  return R"("setup": {)" + more + R"("weapons": {"gun": {"range": 100, "damage": 10, )" + gun +
         R"(}}, "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}}})";
}

class FlightsOnAStream : public testing::Test {
 protected:
  /// Rockets 1 and 2 of shooter 3 leave at time 0, toward a ball at 10.
  v1::PlayResponse launch(Engine& engine) {
    const std::string rest = R"("shooter": 3, "weapon": "gun", "aim": {"z": -1}})";
    return engine.play(
        match_, tick_of(setup_with(kRocket) + "," + ball_snapshot(0, 0) +
                        R"(, "shots": [{"id": 1, )" + rest + R"(, {"id": 2, )" + rest + "]"));
  }

  v1::PlayResponse play(double time, const std::string& more = "") {
    return engine_.play(match_, tick_of(ball_snapshot(time, 0) + more));
  }

  Engine engine_{make_cpu_backend()};
  Match match_;
};

TEST_F(FlightsOnAStream, DetonateAfterTheTickAndAreCancelledBeforeIt) {
  ASSERT_EQ(launch(engine_).flights_size(), 2);
  const v1::PlayResponse response = play(
      0.5,
      R"(, "detonate": [{"shooter": 3, "shot": 1}, {"shooter": 4, "shot": 2}], "cancel": [{"shooter": 3, "shot": 2}])");
  ASSERT_EQ(response.flights_size(), 2) << response.error();
  // It has come 4, so the ball's surface is 5 away.
  EXPECT_EQ(response.flights(0).status(), v1::FLIGHT_STATUS_EXPIRED);
  EXPECT_EQ(response.flights(0).explosions().at(0).position().z(), -4);
  EXPECT_EQ(response.flights(0).damage().at(0).amount(), 50);
  EXPECT_EQ(response.flights(1).status(), v1::FLIGHT_STATUS_CANCELLED);
  EXPECT_EQ(response.flights(1).position().z(), 0);
  EXPECT_EQ(response.flights(1).explosions_size(), 0);
  EXPECT_EQ(play(1).flights_size(), 0);
}

TEST_F(FlightsOnAStream, OutliveATickThatFails) {
  (void)launch(engine_);
  EXPECT_THAT(
      play(0.25, R"(, "flights": ["AAAAAAAAAAAAAAAA"], "cancel": [{"shooter": 3, "shot": 1}])")
          .error(),
      HasSubstr("flights[0] is damaged"));
  const v1::PlayResponse response = play(0.5);
  ASSERT_EQ(response.flights_size(), 2);
  EXPECT_EQ(response.flights(0).position().z(), -4);
}

TEST_F(FlightsOnAStream, OutliveATickThatFailsAfterTheyWereTakenUp) {
  (void)launch(engine_);
  EXPECT_EQ(play(0.25, R"(, "sight": {"margin": -1})").code(), 3);
  EXPECT_EQ(play(0.5).flights().at(1).position().z(), -4);
}

TEST_F(FlightsOnAStream, KeepTheirOwnListsWhileOthersEndAndSetupsChange) {
  // The ball is 5. The first rocket's list is dropped long before the others reach it.
  const std::string rest = R"("id": 1, "weapon": "gun", "aim": {"z": -1}})";
  (void)engine_.play(
      match_, tick_of(setup_with(kRocket) + "," + ball_snapshot(0, 0) +
                      R"(, "shots": [{"ignore": [1, 2, 3], "fuse_seconds": 0.1, )" + rest +
                      R"(, {"ignore": [5], )" + rest + R"(, {"ignore": [6], )" + rest + "]"));
  (void)play(0.25);
  (void)play(0.5, "," + setup_with(kRocket));
  const v1::PlayResponse response = play(1.5, "," + one_shot(R"("ignore": [4])"));
  EXPECT_EQ(response.flights().at(0).position().z(), -12);
  EXPECT_EQ(response.flights().at(1).status(), v1::FLIGHT_STATUS_HIT);
}

TEST_F(FlightsOnAStream, PastTheLimitMakeOnlyTheirShotInvalid) {
  Limits limits;
  limits.flights = 1;
  Engine engine(make_cpu_backend(), limits);
  const v1::PlayResponse response = launch(engine);
  EXPECT_EQ(response.flights_size(), 1);
  EXPECT_EQ(response.results().at(1).error(),
            "weapon would make 2 flights at once, and the limit is 1");
}

TEST(FlightLimits, RefuseTooManyStepsAndEndAFlightAtItsLastHit) {
  Engine engine(make_cpu_backend());
  const auto fire = [&](const std::string& projectile) {
    return engine.fire(from_json<v1::FireRequest>(
        "{" + setup_with(R"("projectile": {"speed": 50, )" + projectile + "}") +
        R"(, "detail": "DETAIL_HITS",
        "snapshots": [{"entities": [{"id": 5, "body": "ball", "pose": {"position": {"z": -1.015625}}}, {"id": 6, "body": "ball", "pose": {"position": {"z": 1.015625}}}]}], )" +
        one_shot() + "}"));
  };
  EXPECT_THAT(
      refusal_of([&] { return fire(R"("lifetime_seconds": 2048, "step_seconds": 0.0009765625)"); }),
      HasSubstr("lifetime_seconds is 2097152 steps, and the limit is 1048576"));
  const v1::Flight rattling =
      fire(R"("lifetime_seconds": 10, "bounce": {"restitution": 1, "off_hitboxes": true})")
          .flights()
          .at(0);
  EXPECT_EQ(rattling.status(), v1::FLIGHT_STATUS_EXPIRED);
  EXPECT_EQ(rattling.hits_size(), 1024);
}

TEST(ALongFlight, IsSlicedAndKeepsItsBits) {
  const auto request = from_json<v1::FireRequest>(
      "{" +
      setup_with(R"("projectile": {"speed": 2, "drag": 0.01, "lifetime_seconds": 30}, )" + kBlast) +
      "," + ball_snapshot(0, 2) + "," + one_shot() + "}");
  Engine engine(make_cpu_backend());
  v1::FireResponse sliced;
  FireCall call(engine.context(), request, sliced);
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  int slices = 0;
  for (; call.job().cost_left() > 0; ++slices) {
    Batch batch;
    EXPECT_LE(call.job().take_slice(100, batch), 200);
    backend->run(batch);
  }
  call.respond();
  EXPECT_GE(slices, 30 * 256 / 100);
  EXPECT_EQ(differences(sliced, engine.fire(request)), "");
}

TEST(FlightStatesOfFormat1, StillResume) {
  // Each left the origin at 20 a second, half a second ago. The first has bounced off a wall 5 down
  // -Z with half its speed.
  const auto request = from_json<v1::FireRequest>(
      "{" + setup_with(R"("projectile": {"speed": 20, "lifetime_seconds": 1})") + R"(, "flights": [
      "AQAAAAAAAAAAAAAAAAAAAAAAAAAAgP8DwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAkQAAAAAAAAOA/AAAAAPD/HUAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAABAAAAAAAAAAMAAAAAAAAAAAAAAAAAAAADAAAAZ3VuAAAAAAAAAAAAAAAAAAAAAAAAAAA/AAAAAAEAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAQAAAAkAAAAAAAAAAAAAAAEAAAAHAAAAAAAAANlb1jciqzJz",
      "AQAAAAAAACRAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADRAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAOA/AAAAAAAAJEAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAAAAZ3VuAXSSA5okonEq"],
      "snapshots": [{"entities": [{"id": 7, "body": "ball", "pose": {"position": {"z": -1}}}, {"id": 8, "body": "ball", "pose": {"position": {"z": 2}}}]}]})");
  const v1::FireResponse response = Engine(make_cpu_backend()).fire(request);
  ASSERT_EQ(response.flights_size(), 2);
  // It ignores entity 7, and its bounce halved its damage.
  const v1::Flight& bounced = response.flights(0);
  EXPECT_EQ(bounced.shooter(), 3);
  EXPECT_NEAR(bounced.time(), 0.25 + 6.0 / 10, 1e-3);
  EXPECT_EQ(bounced.damage().at(0).entity(), 8);
  EXPECT_EQ(bounced.damage().at(0).amount(), 5);
  EXPECT_EQ(response.flights(1).position().x(), 20);
}

TEST(EstimatesOfProjectiles, CountTheFlightAndTheBlastInTheTimeToKill) {
  const auto request = from_json<v1::EstimateRequest>(
      "{" + setup_with(kRocket) + "," + ball_snapshot(0, 0) + R"(, "trials": 10, "scenarios": [
      {"shot": {"weapon": "gun", "aim": {"z": -1}, "target": 5}, "rounds": 3, "round_interval_seconds": 0.5, "health": 200}]})");
  const v1::ScenarioEstimate estimate =
      Engine(make_cpu_backend()).estimate(request).estimates().at(0);
  // Each round does 10 and 100, after 9 at 8 a second.
  EXPECT_NEAR(estimate.mean_damage(), 330, 0.01);
  EXPECT_NEAR(estimate.median_kill_seconds(), 0.5 + 9.0 / 8, 1e-3);
  EXPECT_EQ(estimate.hit().chance(), 1);
}

TEST(BlastVictims, AreTheShooterAndEnemiesAndTeammatesOnlyUnderFriendlyFire) {
  const auto victims = [](const std::string& rule) {
    const auto request = from_json<v1::FireRequest>(
        "{" + setup_with(kBlast, R"("friendly_fire": ")" + rule + "\",") +
        R"(, "snapshots": [{"entities": [
        {"id": 1, "body": "ball", "team": 1, "pose": {"position": {"x": 3}}}, {"id": 2, "body": "ball", "team": 1, "pose": {"position": {"y": 3}}},
        {"id": 3, "body": "ball", "team": 2, "pose": {"position": {"z": 3}}}]}], )" +
        one_shot(R"("shooter": 1, "detonate": true)") + "}");
    const v1::FireResponse response = Engine(make_cpu_backend()).fire(request);
    std::vector<uint32_t> ids;
    for (const v1::Damage& damage : response.results().at(0).damage())
      ids.push_back(damage.entity());
    return ids;
  };
  EXPECT_THAT(victims("FRIENDLY_FIRE_BLOCK"), ElementsAre(1, 3));
  EXPECT_THAT(victims("FRIENDLY_FIRE_DAMAGE"), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace salvo
