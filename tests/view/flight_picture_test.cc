#include "tests/view/blobs.h"
#include "tools/text/json_reader.h"
#include "tools/view/shot_picture.h"

namespace salvo::view {
namespace {

ShotPicture picture_of(const char* json) {
  v1::FireRequest request;
  read_json(json, "test", request);
  return draw_shot(test_engine(), request, {}, {{480, 360}});
}

Color color_at(const ShotPicture& picture, const Panel& panel, Vec3 point) {
  const Spot spot = panel.camera.spot_of(point).value();
  return picture.canvas.at(panel.left + static_cast<int>(spot.x),
                           panel.top + static_cast<int>(spot.y));
}

/// A line is thinner than a pixel, so any of the pixels round the point may have it.
bool is_drawn_at(const ShotPicture& picture, const Panel& panel, Vec3 point,
                 bool (*matches)(Color)) {
  const Spot spot = panel.camera.spot_of(point).value();
  const Region around{panel.left + static_cast<int>(spot.x) - 1,
                      panel.top + static_cast<int>(spot.y) - 1, 3, 3};
  return find_blob(picture.canvas, around, matches).pixels > 0;
}

TEST(FlightPicture, AnArrowFollowsItsParabolaToARunnerPosedWhereItWasHit) {
  const ShotPicture picture = picture_of(R"({
    "setup": {"max_rewind_seconds": 9, "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}},
      "weapons": {"bow": {"range": 99, "damage": 10,
                          "projectile": {"speed": 10, "gravity": 10, "lifetime_seconds": 9}}}},
    "snapshots": [
      {"entities": [{"id": 7, "body": "ball", "pose": {"position": {"x": -8, "z": -11}}}]},
      {"time": 3, "entities": [{"id": 7, "body": "ball", "pose": {"position": {"x": 8, "z": -11}}}]}],
    "shots": [{"id": 1, "weapon": "bow", "aim": {"y": 1, "z": -1}, "view_time": 0}]})");
  EXPECT_EQ(picture.caption[1], "Hit entity 7 for 10.");
  // At 45 degrees the top of the arc is v² / 4g up and twice that along.
  EXPECT_TRUE(is_drawn_at(picture, picture.panels.side, {0, 2.5F, -5}, is_purple));
  EXPECT_FALSE(is_drawn_at(picture, picture.panels.side, {0, 1.5F, -5}, is_purple));
  EXPECT_TRUE(is_blue(color_at(picture, picture.panels.eye_close, {-0.5F, 0, -11.4F})));
}

TEST(FlightPicture, ABlastShowsItsRadiusAndWhoWasInCover) {
  const ShotPicture picture = picture_of(R"({
    "setup": {"weapons": {"barrel": {"range": 1, "blast": {"radius": 5, "damage": 100}}},
      "bodies": {"ball": {"parts": [{"sphere": {"radius": 0.5}}]},
        "wall": {"parts": [{"role": "ROLE_OBSTACLE", "box": {"half_extents": {"x": 0.1, "y": 1, "z": 1}}}]}}},
    "snapshots": [{"entities": [{"id": 7, "body": "ball", "pose": {"position": {"x": 3}}},
                                {"id": 8, "body": "ball", "pose": {"position": {"x": -3}}},
                                {"id": 9, "body": "wall", "pose": {"position": {"x": -1.1}}}]}],
    "shots": [{"id": 1, "weapon": "barrel", "detonate": true}]})");
  EXPECT_EQ(picture.caption[1], "Hit entity 7 for 50. Hit entity 9 for 80. In cover: entity 8.");
  const auto is_fiery = [](Color c) { return c.x > c.y + 0.1F && c.x > c.z + 0.2F; };
  EXPECT_TRUE(is_drawn_at(picture, picture.panels.eye, {0, 0, 5}, is_fiery));
  EXPECT_FALSE(is_drawn_at(picture, picture.panels.eye, {0, 0, 4}, is_fiery));
}

}  // namespace
}  // namespace salvo::view
