// Shots whose muzzle pokes through something.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// The eye is at the origin, and the muzzle 1 ahead of it.
constexpr const char* kPoking = "eye {} origin {z: -1} ";

TEST(Muzzle, ThroughAWallFiresFromJustBeforeIt) {
  const Yard yard = Yard().solid(0.4, 0.6, "stone").entity(2, slab(8, 9));
  EXPECT_EQ(yard.tell("origin {z: -1}"), "hitbox 2.0 7 for 100");
  const v1::ShotResult result = yard.fire(kPoking);
  EXPECT_TRUE(result.damage().empty());
  EXPECT_TRUE(same_point(point_of(result.origin()), {0, 0, -0.4}, 0.01));
  EXPECT_GT(result.origin().z(), -0.4F);
  EXPECT_TRUE(same_point(point_of(result.hits().at(0).position()), {0, 0, -0.4}));
}

TEST(Muzzle, ThroughCoverPaysForIt) {
  const auto damage = [](Yard& yard) {
    return yard.entity(2, slab(8, 9)).fire(kPoking).damage().at(0).amount();
  };
  EXPECT_NEAR(damage(piercing().solid(0.25, 0.75, "wood")), 80, 1e-3);
  EXPECT_NEAR(damage(piercing().solid(0.5, 2, "wood")), 60, 1e-3);
  EXPECT_NEAR(damage(piercing().sheet(0.5, "glass")), 80, 1e-3);
}

TEST(Muzzle, ThroughADoorOrAnEnemyHitsThat) {
  for (const std::string role : {"role: ROLE_OBSTACLE", "role: ROLE_HITBOX"}) {
    const Yard yard = Yard().entity(2, slab(8, 9)).entity(3, slab(0.4, 0.6, role));
    EXPECT_EQ(yard.fire(kPoking).damage().at(0).entity(), 3) << role;
  }
}

TEST(Muzzle, StaysWhereItIsIfNothingSolidIsInTheWay) {
  Yard yard;
  yard.sheet(0.5, "leaves").sheet(-0.1).entity(2, slab(8, 9));
  yard.entity(1, slab(0.1, 0.2), "team: 4")
      .entity(3, slab(0.2, 0.3, "role: ROLE_VOLUME") + slab(0.3, 0.4, "role: ROLE_COSMETIC"))
      .entity(4, slab(0.6, 0.7), "team: 4")
      .entity(5, slab(0.7, 0.8, "role: ROLE_OBSTACLE"));
  const v1::ShotResult result = yard.fire(std::string(kPoking) + "shooter: 1 ignore: 5");
  EXPECT_FALSE(result.has_origin());
  EXPECT_EQ(story(result), "hitbox 2.0 7 for 100");
  EXPECT_EQ(Yard().sheet(5).tell("eye {}"), "stone 5");
}

TEST(Muzzle, NeverEndsUpBeyondAWallFarFromTheOrigin) {
  exact::Chance chance;
  for (const double wall : {1.0, 100.0, 10000.0}) {
    std::vector<std::string> shots;
    for (int n = 0; n < 100; ++n) {
      const Point eye{chance.between(-5, 5), chance.between(-5, 5), chance.between(0.01, 1) - wall};
      const Point muzzle{eye.x + chance.between(-1, 1), eye.y, -chance.between(0.002, 1) - wall};
      shots.push_back("eye " + text_of(eye) + "origin " + text_of(muzzle));
    }
    for (const v1::ShotResult& result : Yard().sheet(wall).burst(shots))
      ASSERT_EQ(result.hits_size(), 1) << shots[result.id() - 1];
  }
}

}  // namespace
}  // namespace salvo::mechanics
