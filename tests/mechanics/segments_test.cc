// Bullets that the game flies, one segment a tick.
#include <map>

#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// Flies a bullet down -Z in steps of `length`, as the docs tell a game to. Returns the damage by
/// entity, to three decimals: "2: 50 3: 25".
std::string damage_in_steps(const Yard& yard, double length) {
  std::map<uint32_t, double> damage;
  v1::ShotResult last = yard.fire(fmt::format("first_length: {}", length));
  for (int step = 1;; ++step) {
    EXPECT_EQ(last.error(), "");
    for (const v1::Damage& dealt : last.damage()) damage[dealt.entity()] += dealt.amount();
    if (last.ray_stopped().at(0) || step * length > 25) break;
    last = yard.fire(fmt::format(
        "origin {{z: -{1}}} segment {{length: {0} travelled: {1} penetration_left: {2} inside: {3}"
        " pierced: {4}}}",
        length, step * length, last.ray_penetration_left(0),
        last.ray_inside().empty() ? 0 : last.ray_inside(0),
        last.ray_pierced().empty() ? 0 : last.ray_pierced(0)));
  }
  std::string text;
  for (const auto& [entity, amount] : damage)
    text +=
        fmt::format("{}{}: {:g}", text.empty() ? "" : " ", entity, std::round(amount * 1e3) / 1e3);
  return text;
}

/// These end before, inside and exactly on the faces of things at whole distances.
constexpr double kStepLengths[] = {0.3, 0.5, 1, 1.7, 2, 2.5, 3, 4, 5.5, 7, 30};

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

TEST(Segments, AnArmYieldsToAHeadPastTheirEnd) {
  const std::string body = slab(2, 3, "yields: true") + slab(5, 6, "damage_multiplier: 2");
  EXPECT_EQ(Yard().entity(2, body).tell("first_length: 4"), "");
  EXPECT_EQ(Yard().sheet(4.5).entity(2, body).tell("first_length: 4"), "hitbox 2.0 2 for 100");
  for (const double length : kStepLengths)
    EXPECT_EQ(damage_in_steps(Yard().entity(2, body), length), "2: 200") << length;
}

TEST(Segments, HitAPlayerInsideAHedgeThatTheyPaidForOnce) {
  v1::Mesh hedge;
  add_solid(hedge, 2, 8, "flesh");
  const std::string obstacle = "role: ROLE_OBSTACLE material: 'flesh' damage_multiplier: 0.25";
  for (const double length : kStepLengths) {
    SCOPED_TRACE(length);
    const Yard yard = piercing().entity(2, slab(6, 7));
    EXPECT_EQ(damage_in_steps(Yard(yard).level(hedge), length), "2: 40");
    EXPECT_EQ(damage_in_steps(Yard(yard).entity(3, slab(2, 8, obstacle)), length), "2: 40 3: 25");
    EXPECT_EQ(damage_in_steps(Yard(yard).entity(3, mesh_part(hedge, obstacle)), length),
              "2: 40 3: 25");
  }
}

TEST(Segments, PayAsOneRayWouldWhereverTheyEnd) {
  Yard yard = piercing(20);
  yard.solid(2, 4, "wood").solid(3, 5, "wood").sheet(6, "glass").solid(7, 9, "flesh");
  yard.entity(2, slab(10, 12, "material: 'flesh'") + slab(11, 14, "material: 'flesh'"));
  yard.entity(3, slab(16, 17));
  // Of 20, the wood takes 7, the glass 2, the level's flesh 2 and the first body 4.
  for (const double length : kStepLengths)
    EXPECT_EQ(damage_in_steps(yard, length), "2: 45 3: 25") << length;
}

TEST(Segments, CountEachPiercedBodyOnce) {
  Yard yard("pierce {count: 2 damage_scale: 0.5}");
  for (uint32_t id = 1; id <= 4; ++id)
    yard.entity(id, slab(5 * id, 5 * id + 1) + slab(5 * id + 2, 5 * id + 3));
  for (const double length : kStepLengths)
    EXPECT_EQ(damage_in_steps(yard, length), "1: 100 2: 50 3: 25") << length;
}

TEST(Segments, ThatEndInTheOpenCarryNothingOver) {
  const v1::ShotResult result = piercing().solid(2, 3, "wood").fire("first_length: 4");
  EXPECT_TRUE(result.ray_inside().empty());
  EXPECT_TRUE(result.ray_pierced().empty());
}

}  // namespace
}  // namespace salvo::mechanics
