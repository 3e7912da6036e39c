// What it costs to pass sheets and solids.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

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

TEST(Penetration, CoincidentSheetsOfOneMaterialAreOneWhicheverWayTheyFace) {
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50.0002, "glass").tell(), "glass 50");
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50.001, "glass").tell(), "glass 50, glass 50.001");
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50, "glass", true).tell(), "glass 50");
  EXPECT_EQ(piercing().sheet(50, "glass").sheet(50, "leaves").tell(), "glass 50, leaves 50");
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

TEST(Penetration, AWallWithTwoMaterialsIsPaidByTheSideThatTheRayEnters) {
  for (const bool flipped : {false, true}) {
    Yard yard = piercing();
    yard.sheet(2, "wood", flipped).sheet(4, "flesh", !flipped).entity(2, slab(8, 9));
    yard.entity(3, slab(-2, -1));
    EXPECT_EQ(yard.tell(), "wood 2..4, hitbox 2.0 8 for 50");
    EXPECT_EQ(yard.tell("origin {z: -6} aim {z: 1}"), "flesh 2..4, hitbox 3.0 7 for 80");
  }
}

TEST(Penetration, SolidsThatAreFlushAtOneEndCostTheLonger) {
  EXPECT_EQ(piercing().solid(2, 3, "wood").solid(2, 4, "wood").tell(), "wood 2..4");
  EXPECT_EQ(piercing().solid(3, 4, "wood").solid(2, 4, "wood").tell(), "wood 2..4");
}

TEST(Penetration, ADoubleSidedSolidCostsItsDepthOnce) {
  const auto tell = [](double budget) {
    Yard yard = piercing(budget);
    return yard.solid(2, 4, "wood").solid(2, 4, "wood", true).entity(2, slab(8, 9)).tell();
  };
  EXPECT_EQ(tell(10), "wood 2..4, hitbox 2.0 8 for 50");
  EXPECT_EQ(tell(4.9), "wood 2");
}

TEST(Penetration, ADoubleSidedPaneIsPaidOnceInALevelOrAPart) {
  v1::Mesh pane;
  add_solid(pane, 5, 5, "glass");
  EXPECT_EQ(piercing().level(pane).fire().ray_penetration_left().at(0), 8);
  const Yard window = piercing().entity(2, mesh_part(pane, "role: ROLE_OBSTACLE"));
  EXPECT_EQ(window.fire().ray_penetration_left().at(0), 8);
}

TEST(Penetration, ClippingACornerIsNoWayIntoADoubleSidedSolid) {
  v1::Mesh post;
  add_brush(post, {-4, -1, -5}, {5, 1, -4}, "flesh");
  // The line x = z touches the edge at x = -4, z = -4, and then runs beside the brush.
  for (const char* origin : {"", "origin {x: 0.00001}"}) {
    const v1::ShotResult result =
        piercing().level(post).fire(std::string("aim {x: -1 z: -1} ") + origin);
    EXPECT_FALSE(result.ray_stopped().at(0)) << origin;
    EXPECT_NEAR(result.ray_penetration_left().at(0), 10, 1e-3) << origin;
  }
}

TEST(Penetration, ARepeatedFaceCountsOnce) {
  EXPECT_EQ(piercing().solid(2, 4, "wood").sheet(2, "wood").entity(2, slab(8, 9)).tell(),
            "wood 2..4, hitbox 2.0 8 for 50");
  EXPECT_EQ(piercing().solid(2, 4, "wood").sheet(4, "wood", true).entity(2, slab(8, 9)).tell(),
            "wood 2..4, hitbox 2.0 8 for 50");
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

TEST(Limits, ASolidOfTooManyFacesStopsTheRay) {
  const auto through = [](int boxes) {
    Yard yard = piercing(1000);
    for (int n = 0; n < boxes; ++n) yard.solid(2 + n * 0.125, 2.25 + n * 0.125, "flesh");
    return yard.tell();
  };
  EXPECT_EQ(through(31), "flesh 2..6");
  EXPECT_EQ(through(300), "flesh 2");
}

}  // namespace
}  // namespace salvo::mechanics
