// What a ray hits.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

TEST(Trace, RunsFromMinDistanceToRangeBothIncluded) {
  EXPECT_EQ(Yard().sheet(100).tell(), "stone 100");
  EXPECT_EQ(Yard().sheet(100.01).tell(), "");
  EXPECT_EQ(Yard().sheet(5).sheet(7, "stone", true).tell("min_distance: 5"), "stone 5");
  EXPECT_EQ(Yard().sheet(5).sheet(7, "stone", true).tell("min_distance: 5.01"), "stone 7");
  EXPECT_EQ(Yard().entity(2, slab(5, 200)).tell("min_distance: 101"), "");
}

TEST(Trace, SkipsTheShooterTheIgnoredAndDisabledParts) {
  Yard yard;
  yard.entity(1, slab(1, 2))
      .entity(2, slab(3, 4))
      .entity(3, slab(5, 6) + slab(7, 8), "disabled_parts: 0");
  EXPECT_EQ(yard.tell("shooter: 1 ignore: [9, 2]"), "hitbox 3.1 7 for 100");
}

TEST(Trace, NormalsFaceTheRayAndAreOppositeToItFromInside) {
  const auto normal = [](const Yard& yard, const std::string& shot) {
    return point_of(yard.fire(shot).hits().at(0).normal());
  };
  const std::string slanted = "aim {x: 3 z: -4}";
  EXPECT_TRUE(same_point(normal(Yard().sheet(5), slanted), {0, 0, 1}));
  EXPECT_TRUE(same_point(normal(Yard().sheet(5, "stone", true), slanted), {0, 0, 1}));
  EXPECT_TRUE(same_point(normal(Yard().entity(2, ball(0.6, 0, 5, 1)), ""), {-0.6, 0, 0.8}));
  EXPECT_TRUE(same_point(normal(Yard().entity(2, slab(-1, 1)), slanted), {-0.6, 0, 0.8}));
  EXPECT_EQ(Yard().entity(2, slab(-1, 4)).tell("min_distance: 2"), "hitbox 2.0 2 for 100");
}

TEST(Trace, TiesGoToTheLevelThenTheLowerIdThenTheLowerPart) {
  EXPECT_EQ(Yard().sheet(4).entity(2, slab(4, 6)).tell(), "stone 4");
  EXPECT_EQ(Yard().entity(3, slab(4, 6)).entity(2, slab(4, 5) + slab(4, 6)).tell(),
            "hitbox 2.0 4 for 100");
}

TEST(Trace, EachRoleActsAsItsOwn) {
  Yard yard;
  yard.entity(2, slab(1, 3, "role: ROLE_VOLUME") + slab(2, 9, "role: ROLE_VOLUME"));
  yard.entity(3, slab(4, 5, "role: ROLE_COSMETIC") +
                     slab(6, 7, "role: ROLE_OBSTACLE damage_multiplier: 0.5"));
  EXPECT_EQ(yard.tell(), "volume 2.0 1..3, volume 2.1 2..6, cosmetic 3.0 4, obstacle 3.1 6 for 50");
}

TEST(Trace, MeshPartsMoveWithTheirPosesAndHaveNoInside) {
  v1::Mesh door;
  add_solid(door, -1, 3, "wood");
  EXPECT_EQ(Yard().entity(2, mesh_part(door, "")).tell(), "hitbox 2.0 3 for 100");
  // The part goes 5 along +X and turns to face it; the entity turns +X onto -Z.
  const std::string posed =
      "part_poses: [5, 0, 0, 0, -1, 0, 1] pose {position {z: -2} rotation {y: 1 w: 1}}";
  EXPECT_EQ(Yard().entity(2, mesh_part(door, "role: ROLE_VOLUME"), posed).tell(),
            "volume 2.0 6..10");
  EXPECT_EQ(Yard().entity(2, mesh_part(door, "role: ROLE_COSMETIC"), posed).tell(),
            "cosmetic 2.0 6");
  EXPECT_EQ(piercing().entity(2, mesh_part(door, "role: ROLE_OBSTACLE"), posed).tell(),
            "obstacle 2.0 6..10 for 100");
  const Yard glazed =
      piercing().entity(2, mesh_part(door, "role: ROLE_OBSTACLE material: 'glass'"), posed);
  EXPECT_EQ(glazed.tell(), "obstacle 2.0 6 for 100, obstacle 2.0 10");
  EXPECT_EQ(glazed.fire().hits().at(0).material(), "glass");
}

TEST(Yielding, AnArmGivesWayOnlyToItsOwnersHitboxNextInLine) {
  const std::string arms = slab(2, 3, "yields: true") + slab(4, 5, "yields: true");
  const std::string head = slab(8, 9, "critical: true damage_multiplier: 2");
  EXPECT_EQ(Yard().entity(2, arms + head).tell(), "hitbox 2.2 8 for 200!");
  EXPECT_EQ(Yard().sheet(6, "leaves").entity(2, arms + head).tell(),
            "leaves 6, hitbox 2.2 8 for 200!");
  EXPECT_EQ(piercing().sheet(6, "glass").entity(2, arms + head).tell(), "hitbox 2.0 2 for 100");
  EXPECT_EQ(Yard().entity(2, arms).entity(3, head).tell(), "hitbox 2.0 2 for 100");
  EXPECT_EQ(Yard("range: 7").entity(2, arms + head).tell(), "hitbox 2.0 2 for 100");
}

TEST(FriendlyFire, BlocksPassesOrDamages) {
  const auto tell = [](const std::string& rule, double near) {
    Yard yard = piercing(10, "friendly_fire: FRIENDLY_FIRE_" + rule);
    yard.entity(1, "", "team: 4")
        .entity(2, slab(near, 3, "material: 'flesh'"), "team: 4")
        .entity(3, slab(8, 9));
    return yard.tell("shooter: 1");
  };
  EXPECT_EQ(tell("BLOCK", 2), "hitbox 2.0 2");
  EXPECT_EQ(tell("BLOCK", -1), "hitbox 3.0 8 for 100");
  EXPECT_EQ(tell("PASS", 2), "hitbox 3.0 8 for 100");
  EXPECT_EQ(tell("DAMAGE", 2), "hitbox 2.0 2..3 for 100, hitbox 3.0 8 for 90");
  EXPECT_EQ(tell("DAMAGE", -1), "hitbox 2.0 0..3 for 100, hitbox 3.0 8 for 70");
}

TEST(FriendlyFire, ATeammateBlocksFromInsideArmourOfTheSameMaterial) {
  Yard yard = piercing();
  yard.entity(2,
              slab(2, 5, "role: ROLE_OBSTACLE material: 'flesh'") + slab(3, 4, "material: 'flesh'"),
              "team: 4");
  EXPECT_EQ(yard.tell("team: 4"), "obstacle 2.0 2..5 for 100, hitbox 2.1 3");
}

TEST(FriendlyFire, TheTeamIsTheShotsOrTheShootersNewest) {
  Yard yard;
  yard.entity(1, "", "team: 5").entity(2, slab(2, 3), "team: 4 persistent: true");
  yard.snapshot("time: 0.1").again(1, "team: 4").snapshot("time: 0.2");
  EXPECT_EQ(yard.tell("shooter: 1 view_time: 0"), "hitbox 2.0 2");
  EXPECT_EQ(yard.tell("shooter: 1 team: 0"), "hitbox 2.0 2 for 100");
  EXPECT_EQ(yard.tell("shooter: 8"), "hitbox 2.0 2 for 100");
}

TEST(Limits, ARayStopsAtItsSixtyFourthCrossing) {
  Yard yard;
  for (int n = 1; n <= 70; ++n) yard.sheet(n, "leaves");
  const v1::ShotResult result = yard.fire();
  EXPECT_EQ(result.hits_size(), 64);
  EXPECT_EQ(result.ray_distances().at(0), 64);
  EXPECT_TRUE(result.ray_stopped().at(0));
}

}  // namespace
}  // namespace salvo::mechanics
