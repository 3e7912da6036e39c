#include "tools/view/shot_picture.h"

#include <fmt/format.h>

#include "host/conformance/arena.h"
#include "tests/view/blobs.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"

namespace salvo::view {
namespace {

/// A "head" is a critical ball of radius 0.1, and a "ball" a plain one of radius 1.
v1::FireRequest request_with(const std::string& snapshots, const std::string& shot,
                             const std::string& setup = "") {
  v1::FireRequest request;
  read_json(R"({"setup": {"weapons": {"gun": {"range": 1000, "damage": 10},
                                      "tactical": {"range": 1000, "damage": 10, "tactical": {}}},
    "bodies": {"head": {"parts": [{"name": "head", "sphere": {"radius": 0.1}, "critical": true}]},
               "ball": {"parts": [{"sphere": {"radius": 1}}]},
               "crate": {"parts": [{"box": {"half_extents": {"x": 1, "y": 1, "z": 1}}, "role": "ROLE_OBSTACLE"}]},
               "smoke": {"parts": [{"sphere": {"radius": 1}, "role": "ROLE_VOLUME"}]}}, )" +
                setup + R"(}, "snapshots": [)" + snapshots + R"(], "shots": [{"id": 1, )" + shot +
                "}]}",
            "test", request);
  if (request.shots(0).weapon().empty()) request.mutable_shots(0)->set_weapon("gun");
  return request;
}

std::string json_of(Vec3 v) {
  return fmt::format(R"({{"x": {}, "y": {}, "z": {}}})", v.x, v.y, v.z);
}
std::string aim_at(Vec3 point) { return R"("aim": )" + json_of(point) + ","; }

std::string entity_at(int id, const char* body, Vec3 place, const char* more = "") {
  return fmt::format(R"({{"id": {}, "body": "{}", "pose": {{"position": {}}}, {}}},)", id, body,
                     json_of(place), more);
}

std::string snapshot_of(const std::string& entities, int time = 0) {
  return fmt::format(R"({{"time": {}, "entities": [{}]}},)", time, entities);
}

struct Drawn : ShotPicture {
  explicit Drawn(const v1::FireRequest& request, uint32_t target = 0)
      : ShotPicture(draw_shot(test_engine(), request, {}, {{480, 360}, 0, target})) {}

  [[nodiscard]] Blob find(const Panel& panel, bool (*matches)(Color)) const {
    // The bottom left corner has the axes, in red, green and blue.
    const int height = panel.camera.height - (&panel == &panels.eye ? 42 : 0);
    return find_blob(canvas, {panel.left, panel.top, panel.camera.width, height}, matches);
  }

  [[nodiscard]] const std::string& verdict() const { return caption[1]; }
};

TEST(ShotPicture, ANearMissAtLongRangeIsLargeAndOnTheShootersRightInEitherHand) {
  struct Axes {
    const char* space;
    Vec3 right, ahead;
  };
  for (const auto& [space, right, ahead] :
       {Axes{"", {1, 0, 0}, {0, 0, -1}}, Axes{R"("left_handed": true)", {1, 0, 0}, {0, 0, 1}},
        Axes{R"("up": "UP_AXIS_Z", "left_handed": true)", {0, 1, 0}, {1, 0, 0}},
        Axes{R"("up": "UP_AXIS_Z")", {0, -1, 0}, {1, 0, 0}}}) {
    SCOPED_TRACE(space);
    const Drawn drawn(request_with(snapshot_of(entity_at(7, "head", ahead * 500)),
                                   aim_at(ahead * 500 + right * 0.15F),
                                   fmt::format(R"("space": {{{}}})", space)));
    const Blob head = drawn.find(drawn.panels.eye_close, is_red);
    const Blob ray = drawn.find(drawn.panels.eye_close, is_white);
    ASSERT_GT(head.width(), 80);
    EXPECT_NEAR((ray.x() - head.x()) / head.width(), 0.15 / 0.2, 0.03);
    EXPECT_NEAR(ray.y(), head.y(), 1);
    EXPECT_GT(drawn.find(drawn.panels.side_close, is_red).width(), 60);
    EXPECT_EQ(drawn.verdict(), R"(Missed: 0.05 right of entity 7's "head", 500 away.)");
  }
}

TEST(ShotPicture, TheCloseUpOfAHitAtOneMetreHoldsTheWholePart) {
  v1::FireRequest request =
      request_with(snapshot_of(entity_at(7, "player", {0, -1.67F, -1})), aim_at({0, 0, -1}));
  add_body("player", *make_player_body(), *request.mutable_setup());
  const Drawn drawn(request);
  const Camera& camera = drawn.panels.eye_close.camera;
  const Blob head = drawn.find(drawn.panels.eye_close, is_red);
  EXPECT_NEAR(head.height() / head.width(), 1, 0.05);
  EXPECT_NEAR(head.y(), camera.middle().y, head.height() / 10) << "the neck hides its chin";
  EXPECT_GT(head.width(), camera.middle().x / 2);
}

TEST(ShotPicture, HitboxesAreWhereTheShooterSawThemAndTheNewestIsAnOutline) {
  const std::string runs_right = snapshot_of(entity_at(7, "ball", {-2, 0, -20}), 0) +
                                 snapshot_of(entity_at(7, "ball", {6, 0, -20}), 1);
  const std::string shot = aim_at({0, 0, -1}) + R"("view_time": 0.25, "time": 1,)";
  const Drawn drawn(request_with(runs_right, shot));
  // 75 degrees across 288 pixels.
  const double pixels_per_unit = 144 / std::tan(37.5 * M_PI / 180) / 20;
  EXPECT_NEAR(drawn.find(drawn.panels.eye, is_blue).x(), 144, 1);
  EXPECT_NEAR(drawn.find(drawn.panels.eye, is_magenta).x(), 144 + 6 * pixels_per_unit, 1);
  EXPECT_EQ(drawn.verdict(), "Hit entity 7 for 10.");
  // From the side it flies to the right, and ends on the ball's near edge.
  EXPECT_NEAR(drawn.find(drawn.panels.side_close, is_yellow).x(),
              drawn.find(drawn.panels.side_close, is_blue).left, 2);

  const Drawn present(request_with(runs_right, shot + R"("present": [7])"));
  EXPECT_NEAR(present.find(present.panels.eye, is_blue).x(), 144 + 6 * pixels_per_unit, 1);
  EXPECT_EQ(present.verdict(), "Missed: 5 left of entity 7's part 0, 20 away.");
}

TEST(ShotPicture, TheSideViewCutsARoomOpenAndShowsWhatStoppedTheRay) {
  MeshData level;
  add_box(level, {{0, 0, -10}, no_rotation()}, {3, 2, 40}, "stone");
  add_box(level, {{0, 0, -15}, no_rotation()}, {3, 2, 0.001F}, "glass");
  auto request = request_with(snapshot_of(entity_at(7, "ball", {0, 0, -20})), aim_at({0, 0, -1}));
  *request.mutable_setup()->add_meshes() = upload_of(level).mesh();
  request.mutable_setup()->set_level(mesh_id(level));
  const Drawn drawn(request);
  EXPECT_EQ(drawn.verdict(), R"(Missed: on line with entity 7's part 0, 20 away, )"
                             R"(but stopped by the level ("glass") at 15.)");

  const Panel& side = drawn.panels.side;
  const Blob ball = drawn.find(side, is_blue);
  const float pixels_per_unit = 1 / side.camera.pixel_size;
  ASSERT_NEAR(ball.height(), 2 * pixels_per_unit, 2);
  const auto is_cut_at = [&](float ahead, float up) {
    const auto x = static_cast<int>(ball.x() + (ahead - 20) * pixels_per_unit);
    const auto y = static_cast<int>(ball.y() - up * pixels_per_unit);
    return find_blob(drawn.canvas, {side.left + x - 1, side.top + y - 1, 3, 3}, is_black).pixels >
           0;
  };
  EXPECT_TRUE(is_cut_at(10, 2)) << "the ceiling";
  EXPECT_TRUE(is_cut_at(10, -2)) << "the floor";
  EXPECT_TRUE(is_cut_at(15, 1)) << "a pane far thinner than a pixel";
  EXPECT_FALSE(is_cut_at(10, 1));
  const auto is_tinted = [](Color c) { return c.z > c.x + 0.35F; };
  EXPECT_GT(drawn.find(drawn.panels.eye_close, is_tinted).pixels, 1000) << "the ball, behind it";
}

TEST(ShotPicture, EachKindOfPartHasItsOwnColor) {
  const Drawn drawn(request_with(
      snapshot_of(entity_at(2, "crate", {-8, 2, -20}) +
                  entity_at(3, "ball", {-4, 2, -20}, R"("team": 1)") +
                  entity_at(4, "ball", {0, 2, -20}) + entity_at(5, "smoke", {4, 2, -20})),
      aim_at({0, 0, -1}) + R"("team": 1)"));
  const double pixels_per_unit = 144 / std::tan(37.5 * M_PI / 180) / 20;
  double x = -8;
  for (const auto matches : {is_orange, is_green, is_blue, is_purple}) {
    EXPECT_NEAR(drawn.find(drawn.panels.eye, matches).x(), 144 + x * pixels_per_unit, 1.5) << x;
    x += 4;
  }
}

TEST(ShotPicture, AMeshPartIsPosedWhetherOrNotItsTrianglesAreKnown) {
  MeshData plank;
  add_box(plank, {{3, 0, 0}, no_rotation()}, {1, 0.5F, 0.001F}, "wood");
  // Its part is moved by 1 along x, and then its entity turns x into y.
  auto request =
      request_with(snapshot_of(R"({"id": 7, "body": "plank", "part_poses": [1, 0, 0, 0, 0, 0, 1],
                      "pose": {"position": {"z": -20}, "rotation": {"z": 1, "w": 1}}})"),
                   aim_at({0, 0, -1}));
  v1::Part& part = *(*request.mutable_setup()->mutable_bodies())["plank"].add_parts();
  part.set_mesh(test_engine().put_mesh(upload_of(plank)).id());
  part.set_role(v1::ROLE_OBSTACLE);
  const double pixels_per_unit = 144 / std::tan(37.5 * M_PI / 180) / 20;
  for (int round = 0; round < 2; ++round) {
    const Drawn drawn(request);
    const Blob seen = drawn.find(drawn.panels.eye, is_orange);
    EXPECT_NEAR(seen.x(), 144, 1);
    EXPECT_NEAR(seen.y(), drawn.panels.eye.camera.height / 2.0 - 4 * pixels_per_unit, 1);
    EXPECT_NEAR(seen.height(), 2 * pixels_per_unit, 2);
    *request.mutable_setup()->add_meshes() = upload_of(plank).mesh();
  }
}

TEST(ShotPicture, AShotKeepsTheRecoilOfItsOwnBurstAlone) {
  auto request = request_with("", aim_at({0, 0, -1}) + R"("continues": true)");
  read_json(R"({"top_degrees": 2, "bottom_degrees": 2, "side_degrees": 2,
                "recovery_delay_seconds": 1, "recovery_seconds": 1})",
            "test", *(*request.mutable_setup()->mutable_weapons())["gun"].mutable_recoil());
  for (const uint32_t shooter : {9, 0, 0, 0}) {
    const v1::Shot first = request.shots(0);
    (*request.add_shots() = first).set_shooter(shooter);
  }
  EXPECT_THAT(draw_shot(test_engine(), request, {}, {{160, 160}, 3}).caption[0],
              HasSubstr("4 degrees off its aim"));
}

TEST(ShotPicture, ATacticalTargetIsItsInnerBox) {
  const Drawn drawn(request_with(snapshot_of(entity_at(7, "ball", {0, 0, -20})),
                                 R"("weapon": "tactical", "target": 7)"));
  const Blob box = drawn.find(drawn.panels.side_close,
                              [](Color c) { return c.x < 0.3F && c.z > 0.7F && c.y < 0.7F; });
  EXPECT_NEAR(box.width() * drawn.panels.side_close.camera.pixel_size, 2 * 2.0 / 3, 0.05);
  EXPECT_NEAR(static_cast<float>(box.pixels) / (box.width() * box.height()), 1, 0.1)
      << "a square, and not a disc";
}

TEST(ShotPicture, TheVerdictNamesTheCause) {
  const std::string ahead = aim_at({0, 0, -1});
  const auto verdict = [](Vec3 place, const std::string& shot, uint32_t target = 0) {
    const auto request =
        request_with(snapshot_of(entity_at(7, "ball", place, R"("team": 1)")), shot);
    return draw_shot(test_engine(), request, {}, {{160, 160}, 0, target}).caption[1];
  };
  EXPECT_THAT(verdict({0, 0, -2000}, ahead), HasSubstr("2000 away, but out of range at 1000."));
  EXPECT_THAT(verdict({0, 0, -9}, ahead + R"("first_length": 5)"), HasSubstr("flies on from 5."));
  EXPECT_THAT(verdict({0, 3, -9}, ahead), HasSubstr("2 below entity 7"));
  EXPECT_THAT(verdict({0, 0, -9}, ahead + R"("team": 1)"), HasSubstr("a teammate"));
  EXPECT_THAT(verdict({0, 0, -9}, ahead + R"("ignore": [7])"), HasSubstr("ignored"));
  EXPECT_THAT(verdict({0, 0, -9}, ahead + R"("min_distance": 11)"), HasSubstr("min_distance"));
  EXPECT_THAT(verdict({0, 0, -9}, ahead + R"("dry": true)"), HasSubstr("Not fired"));
  EXPECT_THAT(verdict({0, 0, 9}, ahead), HasSubstr("no hitbox is near"));
  EXPECT_THAT(verdict({0, 0, 9}, ahead, 7), HasSubstr("behind the muzzle"));
  EXPECT_EQ(verdict({0, 9, 0}, aim_at({0, 1, 0})), "Hit entity 7 for 10.");
  EXPECT_EQ(verdict({0, 0, 0}, ahead), "Hit entity 7 for 10.");
  EXPECT_THROW((void)verdict({0, 0, -9}, ahead, 8), RequestError);
  EXPECT_THROW((void)verdict({0, 0, -9}, aim_at({})), RequestError);
}

}  // namespace
}  // namespace salvo::view
