// How much harm a hit does, and how it is reported.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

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
  EXPECT_EQ(protobuf_text(result.damage(0)), "entity: 3 amount: 350 critical: true part: 1");
  EXPECT_EQ(protobuf_text(result.damage(1)), "entity: 7 amount: 100");
}

TEST(Damage, IsListedForEachObstaclePartInOrder) {
  Yard yard(
      "pellets: 4 spread {pattern {offsets {right_degrees: 45} offsets {} offsets {} offsets "
      "{up_degrees: 45}}}");
  const std::string plank = "role: ROLE_OBSTACLE ";
  yard.entity(3, slab(5, 6, plank) + ball(0, 5, 5, 1) + ball(-5, 0, 5, 1, plank) +
                     ball(5, 0, 5, 1, plank + "damage_multiplier: 0.5"));
  for (const v1::Detail detail : {v1::DETAIL_DAMAGE, v1::DETAIL_HITS}) {
    v1::FireRequest request = yard.request({""});
    request.set_detail(detail);
    EXPECT_EQ(protobuf_text(engine().fire(request).results(0).damage().at(0)),
              "entity: 3 amount: 350 parts { amount: 200 } parts { part: 3 amount: 50 }");
  }
}

TEST(Zones, TheWeaponsMultiplierReplacesThePartsWhereItHasOne) {
  const auto tell = [](const std::string& zone) {
    return Yard(
               "zone_multipliers {key: 'head' value: 1.5} zone_multipliers {key: 'armour' value: 0}"
               " zone_multipliers {key: 'leg' value: 0.25}")
        .entity(2, slab(5, 6, "damage_multiplier: 4 zone: '" + zone + "'"))
        .tell();
  };
  EXPECT_EQ(tell("head"), "hitbox 2.0 5 for 150");
  EXPECT_EQ(tell("leg"), "hitbox 2.0 5 for 25");
  EXPECT_EQ(tell("armour"), "hitbox 2.0 5");
  EXPECT_EQ(tell("hand"), "hitbox 2.0 5 for 400");
  EXPECT_EQ(tell(""), "hitbox 2.0 5 for 400");
}

TEST(Zones, DifferByWeaponAndApplyToObstacles) {
  Yard yard("zone_multipliers {key: 'armour' value: 0.5}",
            "weapons {key: 'rocket' value {range: 100 damage: 100"
            " zone_multipliers {key: 'armour' value: 3}}}");
  yard.entity(2, slab(5, 6, "role: ROLE_OBSTACLE zone: 'armour'"));
  EXPECT_EQ(yard.tell(), "obstacle 2.0 5 for 50");
  EXPECT_EQ(yard.tell("weapon: 'rocket'"), "obstacle 2.0 5 for 300");
}

TEST(Pierce, PassesItsCountOfWholeBodiesAndScalesTheDamageAfterEach) {
  Yard yard("pierce {count: 2 damage_scale: 0.5}");
  for (uint32_t id = 1; id <= 4; ++id)
    yard.entity(id, slab(10 * id, 10 * id + 1) + slab(10 * id + 2, 10 * id + 3));
  EXPECT_EQ(yard.tell(),
            "hitbox 1.0 10..13 for 100, hitbox 2.0 20..23 for 50, hitbox 3.0 30 for 25");
}

TEST(Pierce, SpendsNoBudgetUntilItsCountIsUsed) {
  Yard yard("penetration: 10 pierce {count: 1}");
  const std::string flesh = "material: 'flesh'";
  yard.entity(1, slab(2, 4, flesh)).entity(2, slab(5, 8, flesh)).entity(3, slab(9, 10));
  EXPECT_EQ(yard.tell(), "hitbox 1.0 2..4 for 100, hitbox 2.0 5..8 for 100, hitbox 3.0 9 for 70");
}

TEST(Pierce, IsStoppedByWallsObstaclesAndBlockingTeammates) {
  const Yard yard = Yard("pierce {count: 9}").entity(2, slab(8, 9));
  EXPECT_EQ(Yard(yard).sheet(5).tell(), "stone 5");
  EXPECT_EQ(Yard(yard).entity(3, slab(5, 6, "role: ROLE_OBSTACLE")).tell(),
            "obstacle 3.0 5 for 100");
  EXPECT_EQ(Yard(yard).entity(3, slab(5, 6), "team: 4").tell("team: 4"), "hitbox 3.0 5");
}

}  // namespace
}  // namespace salvo::mechanics
