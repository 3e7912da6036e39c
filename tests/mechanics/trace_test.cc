// What a ray hits, and what penetration costs.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

Yard piercing(double budget = 10, const std::string& setup = "") {
  return Yard(fmt::format("penetration: {}", budget), setup);
}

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

TEST(Penetration, SheetsArePaidAtEachCrossingWhileTheBudgetCoversThem) {
  const auto tell = [](double budget) {
    return piercing(budget).sheet(2, "glass").sheet(3, "glass").entity(2, slab(8, 9)).tell();
  };
  EXPECT_EQ(tell(10), "glass 2, glass 3, hitbox 2.0 8 for 60");
  EXPECT_EQ(tell(4), "glass 2, glass 3, hitbox 2.0 8");
  EXPECT_EQ(tell(3.9), "glass 2, glass 3");
  EXPECT_EQ(Yard().sheet(2, "leaves").entity(2, slab(8, 9)).tell(),
            "leaves 2, hitbox 2.0 8 for 100");
}

TEST(Penetration, FacesThatAgreeAndNearlyCoincideAreOne) {
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50.0002, "glass").tell(), "glass 50");
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50.001, "glass").tell(), "glass 50, glass 50.001");
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50, "glass", true).tell(), "glass 50, glass 50");
  EXPECT_EQ(piercing().solid(2, 3, "wood").solid(2, 3, "wood").tell(), "wood 2..3");
}

TEST(Penetration, SolidsCostTheirUnionWithEitherWinding) {
  for (const bool flipped : {false, true}) {
    for (const double second : {2.5, 3.0}) {
      Yard yard = piercing();
      yard.solid(2, 3, "wood", flipped).solid(second, 4, "wood", flipped).entity(2, slab(8, 9));
      EXPECT_EQ(yard.tell(), "wood 2..4, hitbox 2.0 8 for 50");
    }
  }
  EXPECT_EQ(piercing().solid(2, 3, "wood").solid(4, 5, "wood").fire().ray_penetration_left().at(0),
            4);
}

TEST(Penetration, ARayWithNoWayOutStopsAtTheEntry) {
  EXPECT_EQ(piercing(5).solid(2, 4, "wood").tell(), "wood 2..4");
  EXPECT_EQ(piercing(1e9).sheet(2, "wood").tell(), "wood 2");
  const v1::ShotResult stopped = piercing(4.9).solid(2, 4, "wood").fire();
  EXPECT_EQ(story(stopped), "wood 2");
  EXPECT_TRUE(stopped.ray_stopped().at(0));
  EXPECT_EQ(stopped.ray_penetration_left().at(0), 4.9F);
}

TEST(Penetration, ThingsInsideASolidAreHitWithItsWholeCostPaid) {
  EXPECT_EQ(piercing().solid(2, 5, "wood").sheet(3, "glass").entity(2, slab(4, 9)).tell(),
            "wood 2..5, glass 3, hitbox 2.0 4 for 10");
}

TEST(Penetration, OverlappingPartsAreOneSolidAndABodyIsHurtOnce) {
  const std::string flesh = "material: 'flesh'";
  Yard yard = piercing();
  yard.entity(2, slab(2, 4, flesh) + slab(3, 5, flesh) + slab(6, 7, flesh)).entity(3, slab(8, 9));
  EXPECT_EQ(yard.tell(), "hitbox 2.0 2..5 for 100, hitbox 2.2 6..7, hitbox 3.0 8 for 60");
  EXPECT_EQ(
      piercing().entity(2, slab(2, 4, "material: 'glass'")).fire().ray_penetration_left().at(0), 8);
}

TEST(Penetration, MeshPartsJoinEachOtherAndShapesInOneSolid) {
  v1::Mesh ends;
  add_solid(ends, 2, 3, "flesh");
  add_solid(ends, 4.5, 5.5, "flesh");
  v1::Mesh middle;
  add_solid(middle, 2.5, 4, "flesh");
  Yard yard = piercing();
  yard.entity(2, mesh_part(ends, "") + mesh_part(middle, "") + slab(3.5, 5, "material: 'flesh'"));
  // The union is 3.5 deep, at a cost of 1 for each unit out of 10.
  EXPECT_EQ(yard.entity(3, slab(8, 9)).tell(), "hitbox 2.0 2..5.5 for 100, hitbox 3.0 8 for 65");
}

TEST(Limits, ARayStopsAtItsSixtyFourthCrossing) {
  Yard yard;
  for (int n = 1; n <= 70; ++n) yard.sheet(n, "leaves");
  const v1::ShotResult result = yard.fire();
  EXPECT_EQ(result.hits_size(), 64);
  EXPECT_EQ(result.ray_distances().at(0), 64);
  EXPECT_TRUE(result.ray_stopped().at(0));
}

TEST(Limits, ASolidOfTooManyFacesStopsTheRay) {
  const auto through = [](int boxes) {
    Yard yard = piercing(1000);
    for (int n = 0; n < boxes; ++n) yard.solid(2 + n * 0.125, 2.25 + n * 0.125, "flesh");
    return yard.tell();
  };
  EXPECT_EQ(through(31), "flesh 2..6");
  EXPECT_EQ(through(300), "flesh 2");
}

TEST(Damage, FallsOffLinearlyAndIsFlatBeyondThePoints) {
  const auto tell = [](double distance) {
    return Yard("falloff {distance: 10 scale: 0.9} falloff {distance: 20 scale: 0.5}")
        .entity(2, slab(distance, 99))
        .tell();
  };
  EXPECT_EQ(tell(5), "hitbox 2.0 5 for 90");
  EXPECT_EQ(tell(12.5), "hitbox 2.0 12.5 for 80");
  EXPECT_EQ(tell(50), "hitbox 2.0 50 for 50");
}

TEST(Damage, IsSummedByEntityAndNamesThePartOfTheLargestHit) {
  Yard yard(
      "pellets: 4 spread {pattern {offsets {right_degrees: 45} offsets {} offsets {} offsets "
      "{up_degrees: 45}}}");
  yard.entity(7, ball(5, 0, 5, 1))
      .entity(3, slab(5, 6, "critical: true") + ball(0, 5, 5, 1, "damage_multiplier: 1.5"));
  const v1::ShotResult result = yard.fire();
  ASSERT_EQ(result.damage_size(), 2);
  EXPECT_EQ(result.damage(0).ShortDebugString(), "entity: 3 amount: 350 critical: true part: 1");
  EXPECT_EQ(result.damage(1).ShortDebugString(), "entity: 7 amount: 100");
}

TEST(Segments, SkipEveryAimingStep) {
  Yard yard(
      "pellets: 9 reticle {up_degrees: 9} spread {ball {amount: 400}} tilt {max_degrees: 9 "
      "base_defense: 1}"
      " assist {hit_degrees: 45 effective_range: 50 per_ray: true} recoil {recovery_seconds: 9}");
  const v1::ShotResult result = yard.entity(2, ball(1, 0, 5, 0.5))
                                    .fire("segment {length: 8} state {to_offset {up_degrees: 5}}");
  EXPECT_EQ(result.ray_distances_size(), 1);
  EXPECT_TRUE(same_point(ray_of(result), {0, 0, -1}, 0));
}

TEST(Segments, CarryOnTheirDistanceAndBudget) {
  Yard yard("penetration: 10 falloff {scale: 1} falloff {distance: 100}");
  yard.sheet(2, "glass").entity(2, slab(5, 6));
  EXPECT_EQ(yard.tell("segment {length: 8 travelled: 45 penetration_left: 6}"),
            "glass 2, hitbox 2.0 5 for 20");
  EXPECT_EQ(yard.fire("segment {length: 8 travelled: 97}").ray_distances().at(0), 3);
  EXPECT_EQ(yard.fire("segment {length: 8 travelled: 200}").ray_distances().at(0), 0);
  const v1::ShotResult launch = yard.fire("first_length: 4");
  EXPECT_EQ(launch.ray_distances().at(0), 4);
  EXPECT_FALSE(launch.ray_stopped().at(0));
  EXPECT_EQ(launch.ray_penetration_left().at(0), 8);
}

TEST(Segments, ResumePastASolidThatTheyPaidFor) {
  const Yard yard = piercing().solid(2, 5, "wood").entity(2, slab(8, 9));
  EXPECT_EQ(yard.tell("first_length: 3"), "wood 2..5");
  EXPECT_EQ(
      yard.tell(
          "origin {z: -3} min_distance: 2.01 segment {length: 9 travelled: 3 penetration_left: 3}"),
      "hitbox 2.0 5 for 30");
}

}  // namespace
}  // namespace salvo::mechanics
