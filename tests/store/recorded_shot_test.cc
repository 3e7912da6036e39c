#include "service/recording/recorded_shot.h"

#include <fmt/format.h>

#include "host/conformance/arena.h"
#include "tests/store/studio.h"
#include "tools/explain/explain_shot.h"
#include "tools/verify/describe.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

class RecordedShots : public Studio {
 protected:
  /// Fires each shot on a server that knows nothing of the match. Returns how many did damage.
  int expect_each_shot_alone_to_give_its_result(Ticks ticks) {
    uint64_t last_id = 0;
    for (v1::PlayRequest& tick : ticks) {
      tick.set_detail(v1::DETAIL_HITS);
      for (v1::Shot& shot : *tick.mutable_shots()) shot.set_id(++last_id);
    }
    const fs::path file = record(ticks);
    int harmful = 0;
    for (const v1::PlayResponse& response : responses_) {
      EXPECT_EQ(response.error(), "");
      for (const v1::ShotResult& result : response.results()) {
        const v1::FireResponse alone = Engine(std::make_unique<ReferenceBackend>())
                                           .fire(request_for_recorded_shot(file, result.id()));
        EXPECT_EQ(first_difference(alone.results(0), result), std::nullopt) << result.id();
        harmful += result.damage().empty() ? 0 : 1;
      }
    }
    return harmful;
  }

  std::string explanation(const v1::FireRequest& request) {
    const Limits limits;
    MeshStore meshes(limits, [](const SharedMesh&) {});
    ReferenceBackend backend;
    return explain_shot({.request = request}, {limits, meshes}, backend);
  }
};

TEST_F(RecordedShots, WithEveryFeatureStandAlone) {
  MeshData floor;
  add_box(floor, {{0, -1, 0}, no_rotation()}, {12, 1, 12}, "stone");
  add_box(floor, {{0, 4, 0}, no_rotation()}, {2, 4, 0.1F}, "wood");
  const auto level = std::make_shared<const Mesh>(floor);
  const v1::FireRequest fire =
      describe(make_conformance_scene(level, 1, {.shots = 120, .players = 6})).fire;
  Ticks ticks(fire.snapshots_size() + 3);
  *ticks[0].mutable_setup() = fire.setup();
  *ticks[0].add_add_meshes() = *ticks[0].mutable_setup()->add_meshes() = message_of(floor);
  for (int i = 0; i < fire.snapshots_size(); ++i) *ticks[i].add_snapshots() = fire.snapshots(i);
  for (int i = 0; i < fire.shots_size(); ++i)
    *ticks[ticks.size() - 4 + i * 4 / fire.shots_size()].add_shots() = fire.shots(i);
  EXPECT_GT(expect_each_shot_alone_to_give_its_result(ticks), 20);
}

TEST_F(RecordedShots, TheExplanationSaysWhenTheVictimHadReachedCover) {
  // The wall hides all that is right of x = 2. The victim's feet trail its head by 2.
  const auto running_to = [&](double x) {
    return explanation(parsed<v1::FireRequest>(fmt::format(
        R"({{"setup": {{"weapons": {{"gun": {{"range": 99, "damage": 1}}}}, "bodies": {{
          "wall": {{"parts": [{{"box": {{"center": {{"x": 6, "z": -5}}, "half_extents": {{"x": 5, "y": 5}}}},
                              "role": "ROLE_OBSTACLE"}}]}},
          "player": {{"parts": [{{"name": "head", "sphere": {{"radius": 0.2}}}},
                                {{"sphere": {{"center": {{"x": -2}}, "radius": 0.2}}}}]}}}}}},
        "snapshots": [{{"entities": [{{"id": 1, "body": "wall", "persistent": true}},
                                    {{"id": 7, "body": "player", "pose": {{"position": {{"z": -10}}}}}}]}},
                      {{"time": 0.25, "entities": [{{"id": 7, "body": "player",
                                                  "pose": {{"position": {{"x": {}, "z": -10}}}}}}]}}],
        "shots": [{{"id": 1, "weapon": "gun", "aim": {{"z": -1}}, "view_time": 0}}], "detail": "DETAIL_HITS"}})",
        x)));
  };
  EXPECT_THAT(running_to(1.5), Not(HasSubstr("cover")));
  EXPECT_THAT(running_to(3), HasSubstr("\"head\" of entity 7 had reached cover; 1 of its 2"));
  EXPECT_THAT(running_to(5), AllOf(HasSubstr("The present, 250.0 ms after"),
                                   HasSubstr("By then entity 7 had reached cover")));
}

TEST_F(RecordedShots, TheExplanationKeepsAStepThatWasScaledToNothing) {
  EXPECT_THAT(explanation(parsed<v1::FireRequest>(
                  R"({"setup": {"weapons": {"gun": {"range": 9, "tilt": {"max_degrees": 3},
                                                    "spread": {"cone": {"half_angle_degrees": 1}}}}},
                      "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, "spread_scale": 0}],
                      "detail": "DETAIL_HITS"})")),
              AllOf(HasSubstr("at 0 times the weapon's"), HasSubstr("it could be up to 0°")));
}

TEST_F(RecordedShots, SeeOldBodiesOldPersistentEntitiesAndNoRejectedOnes) {
  const auto ball = [](double radius) {
    return R"({"ball": {"parts": [{"sphere": {"radius": )" + std::to_string(radius) + "}}]}}";
  };
  const auto entity = [](int id, double z, const std::string& more = "") {
    return R"({"body": "ball", "id": )" + std::to_string(id) + R"(, "pose": {"position": {"x": )" +
           std::to_string(5 * id) + R"(, "z": )" + std::to_string(z) + "}}" + more + "}";
  };
  const std::string stays = R"(, "persistent": true)";
  const std::string setup = R"("setup": {"max_rewind_seconds": 2, "weapons": {"gun": {"range": 99,
      "damage": 1}}, "bodies": )";
  // Each tick has a snapshot with entity 1, which walks away, and with these.
  const std::pair<std::string, std::string> changes[] = {
      {setup + ball(1) + "},",
       entity(2, -9, stays) + "," + entity(3, -9, stays) + "," + entity(4, -9, stays) + "]"},
      {"", entity(2, -20, R"(, "speed": -1)") + "]"},
      {R"("add_bodies": )" + ball(2) + ",", R"(], "removed": [3])"},
      {setup + ball(2) + "},", entity(4, -20) + "]"},
      {setup + ball(1) + "},", "]"},
      {"", entity(3, -30, stays) + R"(], "removed": [3])"},
      {"", "]"},
      {"", entity(2, -20, stays) + "]"},
      {"", "]"},
      {"", "]"}};
  Ticks ticks;
  for (const auto& [fields, entities] : changes) {
    const auto time = static_cast<double>(ticks.size());
    std::string json = "{" + fields + R"("snapshots": [{"time": )" + std::to_string(time);
    json += R"(, "entities": [)" + entity(1, -10 - time) + "," + entities + "}]}";
    v1::PlayRequest& tick = ticks.emplace_back(parsed<v1::PlayRequest>(json));
    for (int n = 0; n < 12; ++n) {
      v1::Shot& shot = *tick.add_shots() =
          parsed<v1::Shot>(R"({"weapon": "gun", "aim": {"z": -1}})");
      shot.mutable_origin()->set_x(static_cast<float>(5 * (1 + n % 4)));
      shot.set_view_time(time - (n < 4 ? 0 : n < 8 ? 0.5 : 1.5));
    }
  }
  EXPECT_GT(expect_each_shot_alone_to_give_its_result(ticks), 60);
  EXPECT_EQ(responses_[1].rejected_size(), 1);
}

TEST_F(RecordedShots, AnIdThatOccursTwiceMustBeNarrowedDown) {
  Ticks ticks = duel_ticks();
  *ticks[4].add_shots() = ticks[3].shots(1);
  (*ticks[0].add_shots() = ticks[1].shots(0)).set_dry(true);
  const fs::path file = record(ticks);
  const auto answer = [&](const ShotChoice& choice) {
    return failure_of([&] { return request_for_recorded_shot(file, choice); });
  };
  EXPECT_THAT(answer({2}),
              HasSubstr("2 shooters have a shot 2: choose one of 3, 4 with --shooter"));
  EXPECT_THAT(answer({2, 4}), HasSubstr("choose one of 103, 104 with --tick"));
  EXPECT_THAT(answer({2, 5, 103}), HasSubstr("there is no shot 2 by shooter 5 in tick 103"));
  EXPECT_THAT(answer({9}), HasSubstr("is in tick 102, which failed: snapshots[0].time must be"));
  EXPECT_EQ(request_for_recorded_shot(file, {2, 4, 104}).snapshots().rbegin()->time(), 1);
  EXPECT_FALSE(request_for_recorded_shot(file, 1).shots(0).dry());
}

TEST_F(RecordedShots, AnExplanationShowsWhereTheEyeMovedTheOriginAndEachPartsDamage) {
  const std::string text = explanation(parsed<v1::FireRequest>(R"({
    "setup": {"weapons": {"gun": {"range": 100, "damage": 5}}, "bodies": {"door": {"parts": [
      {"name": "plank", "sphere": {"radius": 1}, "role": "ROLE_OBSTACLE"}]}}},
    "snapshots": [{"entities": [{"id": 7, "body": "door", "pose": {"position": {"z": -3}}}]}],
    "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, "origin": {"z": -5}, "eye": {}}],
    "detail": "DETAIL_HITS"})"));
  EXPECT_THAT(text, AllOf(HasSubstr("so it left from (0, 0, -1.9"),
                          HasSubstr("  5 damage to entity 7.\n    5 of it to part 0 \"plank\"")));
}

TEST_F(RecordedShots, AnExplanationShowsEachStepOfTheAim) {
  const std::string text = explanation(parsed<v1::FireRequest>(R"({
    "setup": {"bodies": {"ball": {"parts": [{"name": "\u001b[2J", "sphere": {"radius": 1}}]}},
      "weapons": {"gun": {"range": 100, "damage": 5, "reticle": {"up_degrees": -3},
        "inertia": {"follow_rate": 0, "aim_share": 0.5},
        "recoil": {"recovery_delay_seconds": 9, "recovery_seconds": 1},
        "spread": {"pattern": {"offsets": [{"up_degrees": 0.5}]}},
        "assist": {"hit_degrees": 9, "pull_degrees": 9, "effective_range": 50}}}},
    "snapshots": [{"entities": [{"id": 7, "body": "ball", "pose": {"position": {"x": 3, "z": -10}}}]}],
    "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, "look_interval_seconds": 1,
               "look": [{"y": -0.0871557, "w": 0.9961947}, {"w": 1}],
               "state": {"to_offset": {"up_degrees": 4}, "round": 2}}],
    "detail": "DETAIL_HITS"})"));
  // The weapon stays where the eye was, 10 degrees to the right, and the aim takes half of that.
  for (const char* line :
       {"input .* as sent", "inertia .*  5° right\n", "reticle .*  3° down\n",
        "recoil .*  4° up; round 3 of a burst", "spread .*  0.5° up\n",
        R"(assist .*° right.*; onto part 0 "\\x1b\[2J" of entity 7)", "5 damage to entity 7"}) {
    EXPECT_THAT(text, testing::ContainsRegex(line));
  }
}

}  // namespace
}  // namespace salvo
