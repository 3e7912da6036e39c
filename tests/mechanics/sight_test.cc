#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// Entity 1 looks from the origin at entity 2, a cube of side 2 whose centre is 10 away.
Yard facing_off(const std::string& viewer = "") {
  Yard yard;
  yard.entity(2, slab(9, 11) + "eye {z: -10}").entity(1, ball(0, 0, 0, 0.1), viewer);
  return yard;
}

TEST(Sight, IsBlockedByWallsObstaclesAndVolumesUnlessTheyAreSeeThrough) {
  const std::string seen = "1: 2, 2: 1";
  EXPECT_EQ(facing_off().sheet(5).views(), "1:, 2:");
  EXPECT_EQ(facing_off().sheet(5, "leaves").views(), "1:, 2:");
  EXPECT_EQ(facing_off().sheet(5, "glass").views(), seen);
  EXPECT_EQ(facing_off().sheet(4, "glass").sheet(5).sheet(6, "glass").views(), "1:, 2:");
  EXPECT_EQ(facing_off().entity(3, slab(2, 3, "role: ROLE_OBSTACLE")).views(), "1:, 2:");
  EXPECT_EQ(facing_off().entity(3, slab(2, 3, "role: ROLE_VOLUME")).views(), "1:, 2:");
  EXPECT_EQ(facing_off().entity(3, slab(2, 3, "role: ROLE_VOLUME material: 'glass'")).views(),
            seen);
  EXPECT_EQ(facing_off().entity(3, slab(2, 3, "role: ROLE_COSMETIC")).views(), seen);
  EXPECT_EQ(facing_off().entity(3, slab(2, 3)).views("viewers: 1 targets: [3, 2, 1]"), "1: 2 3");
}

TEST(Sight, EnemiesOnlyLeavesOutTeammatesAndNoOneWithoutATeam) {
  Yard yard;
  for (const int id : {1, 2, 3, 4, 5})
    yard.entity(id, ball(0, 0, 0, 0.1), "team: " + std::to_string(id <= 2 ? 7 : (id == 3 ? 8 : 0)));
  EXPECT_EQ(yard.views("viewers: [1, 3, 4]"), "1: 2 3 4 5, 3: 1 2 4 5, 4: 1 2 3 5");
  EXPECT_EQ(yard.views("viewers: [1, 3, 4] enemies_only: true"),
            "1: 3 4 5, 3: 1 2 4 5, 4: 1 2 3 5");
}

TEST(Sight, PassesTheTwoEntitiesOwnParts) {
  Yard yard;
  yard.entity(1, slab(2, 3, "role: ROLE_OBSTACLE"))
      .entity(2, slab(9, 11) + slab(4, 5, "role: ROLE_VOLUME"));
  EXPECT_EQ(yard.views("viewers: 1"), "1: 2");
}

TEST(Sight, MarginsAndEyesLookRoundCover) {
  // From the origin, the cover hides all that is within a fifth of its distance from the axis.
  const std::string cover = slab(5, 5.01, "role: ROLE_OBSTACLE");
  const Yard yard = facing_off().entity(3, cover);
  EXPECT_EQ(yard.views("viewers: 1 margin: 0.66"), "1:");
  EXPECT_EQ(yard.views("viewers: 1 margin: 0.68"), "1: 2");
  EXPECT_EQ(yard.views("viewers: 1 eye_margin: 0.9"), "1:");
  EXPECT_EQ(yard.views("viewers: 1 eye_margin: 1.1"), "1: 2");
  EXPECT_EQ(facing_off("eye {x: 1.1}").entity(3, cover).views("viewers: 1"), "1: 2");
  EXPECT_EQ(facing_off().sheet(0.5).views("viewers: 1 eye_margin: 1"), "1:");
}

TEST(Sight, SeesAPosedHitboxOutsideTheBounds) {
  const auto views = [](const std::string& more) {
    return Yard()
        .sheet(5)
        .entity(1, "")
        .entity(2, slab(9, 11), "part_poses: [0, 0, 7, 0, 0, 0, 1] " + more)
        .views("viewers: 1");
  };
  EXPECT_EQ(views(""), "1: 2");
  EXPECT_EQ(views("disabled_parts: 0"), "1:");
}

TEST(Sight, SeesACosmeticPartOfAHiddenBody) {
  const auto views = [](const std::string& role, const std::string& more = "") {
    Yard yard;
    yard.entity(1, "").entity(2, slab(9, 11) + ball(0, 3, 10, 0.2, role), more);
    return yard.entity(3, slab(5, 5.01, "role: ROLE_OBSTACLE")).views("viewers: 1");
  };
  EXPECT_EQ(views("role: ROLE_COSMETIC"), "1: 2");
  EXPECT_EQ(views("role: ROLE_COSMETIC", "disabled_parts: 1"), "1:");
  EXPECT_EQ(views("role: ROLE_VOLUME"), "1:");
}

TEST(Sight, HasARangeAndAViewTime) {
  EXPECT_EQ(facing_off().views("viewers: 1 range: 10"), "1: 2");
  EXPECT_EQ(facing_off().views("viewers: 1 range: 9.99"), "1:");
  const Yard yard =
      facing_off().sheet(13).snapshot("time: 1").again(1).again(2, "pose {position {z: -8}}");
  EXPECT_EQ(yard.views("viewers: 1 view_time: 0.49"), "1: 2");
  EXPECT_EQ(yard.views("viewers: 1 view_time: 0.51"), "1:");
}

}  // namespace
}  // namespace salvo::mechanics
