#include "tools/view/level_picture.h"

#include "host/conformance/arena.h"
#include "tests/view/blobs.h"
#include "tools/verify/describe.h"

namespace salvo::view {
namespace {

constexpr PictureSize kSmall{400, 228};  // The scene above its caption is 400 x 200.

bool is_wood(Color c) { return c.z < 0.85F * c.y && c.y < 0.9F * c.x && c.y > 0.7F * c.x; }

LevelPicture level_picture_of(const MeshData& level, const LevelView& wanted) {
  return draw_level(test_engine(), test_engine().put_mesh(upload_of(level)).id(), level, wanted);
}

Blob wood_in(const LevelPicture& picture) {
  return find_blob(picture.canvas, {50, 0, 350, 200}, is_wood);  // Clear of the axes' plate.
}

MeshData wooden_box(Vec3 center, Vec3 half_extents) {
  MeshData level;
  add_box(level, {center, no_rotation()}, half_extents, "wood");
  return level;
}

TEST(LevelPicture, APanelIsDrawnWhereEachEngineWouldShowIt) {
  struct Axes {
    const char* engine;
    Space space;
    Vec3 right, up, ahead;
  };
  for (const auto& [engine, space, right, up, ahead] :
       {Axes{"Godot", {false, false}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}},
        Axes{"Unity", {false, true}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        Axes{"Unreal", {true, true}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
        Axes{"Blender", {true, false}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}}}) {
    SCOPED_TRACE(engine);
    // At 90 degrees across 400 pixels, a unit at a depth of 10 spans 20 of them.
    const Blob panel = wood_in(level_picture_of(
        wooden_box(right * 4 + up * 2 + ahead * 10, right * 2 + up + abs(ahead) * 0.001F),
        {kSmall, space, Vec3{}, ahead}));
    EXPECT_NEAR(50 + panel.x(), 200 + 80, 1);
    EXPECT_NEAR(panel.y(), 100 - 40, 1);
    EXPECT_NEAR(panel.width(), 80, 2);
    EXPECT_NEAR(panel.height(), 40, 2);
  }
}

TEST(LevelPicture, TheDefaultEyeHoldsAWholeLevelOfAnySizeAndPlace) {
  for (const float size : {0.01F, 1.0F, 1e5F}) {
    const Blob cube =
        wood_in(level_picture_of(wooden_box(splat(50 * size), splat(size)), {kSmall}));
    EXPECT_GT(cube.height(), 170) << size;
    EXPECT_GT(cube.top, 0) << size;
    EXPECT_LT(cube.bottom, 200) << size;
  }
}

TEST(LevelPicture, ATowerStandsOnlyIfItsAxisIsUp) {
  const MeshData tower = wooden_box({}, {1, 1, 10});
  const LevelPicture standing = level_picture_of(tower, {kSmall, {.z_up = true}});
  EXPECT_GT(wood_in(standing).height(), 3 * wood_in(standing).width());
  const Blob lying = wood_in(level_picture_of(tower, {kSmall}));
  EXPECT_LT(lying.height(), 1.5 * lying.width());
  EXPECT_EQ(standing.caption[0], "12 triangles. X -1 to 1, Y -1 to 1, Z -10 to 10.");
  EXPECT_THAT(standing.caption[1], HasSubstr("Z up, right-handed."));
}

TEST(LevelPicture, ARoomIsSeenIntoIfItsWallsFaceInwardOrItsRoofIsCut) {
  MeshData level = wooden_box({0, 1, 0}, splat(1));
  add_box(level, {{0, 2, 0}, no_rotation()}, {5, 2.5F, 5}, "stone");
  EXPECT_EQ(wood_in(level_picture_of(level, {kSmall})).pixels, 0);
  EXPECT_GT(wood_in(level_picture_of(level, {.size = kSmall, .ceiling = 2.1F})).pixels, 300);

  for (size_t n = 36; n < 72; n += 3) std::swap(level.indices[n], level.indices[n + 1]);
  EXPECT_GT(wood_in(level_picture_of(level, {kSmall})).pixels, 300);
  // From a given eye both faces are solid, as they are to a shot.
  EXPECT_EQ(wood_in(level_picture_of(level, {.size = kSmall, .eye = Vec3{9, 9, 9}})).pixels, 0);
}

TEST(LevelPicture, AFloorThatFacesDownIsStillDrawn) {
  const MeshData floor{{{0, 0, 0}, {9, 0, 0}, {0, 0, 9}}, {0, 1, 2}, {0}, {"wood"}};
  EXPECT_GT(wood_in(level_picture_of(floor, {kSmall})).pixels, 3000);
}

TEST(LevelPicture, ALevelOfNoSizeIsSaidNotToShow) {
  const MeshData point{{{1, 2, 3}}, {0, 0, 0}};
  EXPECT_THAT(level_picture_of(point, {kSmall}).caption[1], HasSubstr("none is in sight"));
}

}  // namespace
}  // namespace salvo::view
