// Thick rays, projectiles and blasts, against geometry and mechanics.
#include <gmock/gmock.h>

#include "service/engine/engine.h"
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

v1::Flight only_flight(const Yard& yard, const std::string& shot = "") {
  return engine().fire(yard.request({shot})).flights().at(0);
}

/// "2: 50 3: 25", to three decimals.
template <class Result>
std::string harm_of(const Result& result) {
  std::string text;
  for (const v1::Damage& dealt : result.damage()) {
    text += fmt::format("{}{}: {:g}", text.empty() ? "" : " ", dealt.entity(),
                        std::round(dealt.amount() * 1e3) / 1e3);
  }
  return text;
}

TEST(ThickRays, AreGenerousToHitboxesButDoNotReachThroughWalls) {
  const std::string aside = ball(0.8, 0, 5, 0.5);
  EXPECT_EQ(Yard("hitbox_radius: 0.5").entity(2, aside).tell(), "hitbox 2.0 4.4 for 100");
  EXPECT_EQ(Yard("hitbox_radius: 1").sheet(5).entity(2, slab(5.2, 6)).tell(), "stone 5");
  EXPECT_EQ(Yard("radius: 0.5").sheet(5).tell(), "stone 4.5");
}

TEST(ThickRays, OfASwingDamageEachEntityOnce) {
  const std::string swing = "radius: 0.2 pellets: 3 ";
  EXPECT_EQ(harm_of(Yard(swing).entity(2, slab(1, 2)).fire()), "2: 300");
  EXPECT_EQ(harm_of(Yard(swing + "damage_once: true").entity(2, slab(1, 2)).fire()), "2: 100");
}

TEST(Projectiles, FollowTheClosedFormsOfGravityDragAndWind) {
  const auto end_of = [](const std::string& forces, const std::string& setup = "") {
    const Yard yard("projectile {speed: 30 lifetime_seconds: 2 " + forces + "}", setup);
    return point_of(only_flight(yard).position());
  };
  EXPECT_TRUE(same_point(end_of("gravity: 10"), {0, -20, -60}, 1e-5));
  EXPECT_TRUE(same_point(end_of("drag: 0.02"), {0, 0, -std::log(1 + 0.02 * 30 * 2) / 0.02}, 1e-3));
  const double lag = (1 - std::exp(-0.5 * 2)) / 0.5;
  EXPECT_TRUE(
      same_point(end_of("linear_drag: 0.5", "wind {x: 4}"), {4 * (2 - lag), 0, -30 * lag}, 1e-3));
}

TEST(Projectiles, RicochetOnlyAtASmallAngle) {
  Yard yard("projectile {speed: 50 lifetime_seconds: 1 bounce {restitution: 1 max_degrees: 20}}");
  yard.sheet(1);
  EXPECT_EQ(only_flight(yard, "aim {x: 2 z: -1}").status(), v1::FLIGHT_STATUS_HIT);
  const v1::Flight glancing = only_flight(yard, "aim {x: 4 z: -1}");
  EXPECT_TRUE(same_point(point_of(glancing.velocity()), Point{4, 0, 1}.unit() * 50, 1e-4));
}

TEST(Projectiles, ThatStickRideTheirPartAndFallWhenItGoes) {
  Yard yard("projectile {speed: 100 gravity: 1 lifetime_seconds: 9 sticks: true}");
  yard.entity(2, slab(5, 6)).snapshot("time: 1").again(2);
  yard.snapshot("time: 2").again(2, "pose {position {x: 3}}");
  yard.snapshot("time: 2.01").again(2, "pose {position {x: 3}}");
  const std::string shot = "view_time: 1.01 aim {x: 0.01 z: -1}";
  const v1::Flight riding = only_flight(yard, shot);
  EXPECT_NEAR(riding.position().x(), 0.05 + 3 * (1 - 0.06), 0.02);
  EXPECT_NEAR(riding.position().y(), 0, 0.01);
  EXPECT_LT(only_flight(yard.snapshot("time: 2.011").snapshot("time: 2.012"), "view_time: 1.02")
                .position()
                .y(),
            -25);
}

TEST(Projectiles, ThatAreThinAndStraightHaveTheHitsOfOneRayWhereverTheirStepsEnd) {
  exact::Chance chance;
  for (int scene = 0; scene < 300; ++scene) {
    const auto fill = [](Yard yard, exact::Chance places) {
      for (uint32_t id = 1; id <= 6; ++id) {
        const double near = places.between(1, 20);
        const double far = near + places.between(0.05, 3);
        const int kind = places.below(6);
        if (kind == 0) yard.solid(near, far, "wood");
        if (kind == 1) yard.sheet(near, "glass");
        if (kind == 2) yard.entity(id, slab(near, far, "role: ROLE_VOLUME"));
        if (kind == 3) yard.entity(id, slab(near, far, "role: ROLE_OBSTACLE material: 'wood'"));
        if (kind == 4) yard.entity(id, slab(near, far, "material: 'flesh'"));
        if (kind == 5)
          yard.entity(
              id, slab(near, far, "yields: true") + slab(far + 1, far + 2, "damage_multiplier: 2"));
      }
      return yard;
    };
    const std::string gun = fmt::format("penetration: 20 pierce {{count: {}}} ", scene % 3);
    const std::string projectile =
        fmt::format("projectile {{speed: {} lifetime_seconds: 9}}", chance.between(30, 1500));
    const v1::ShotResult ray = fill(Yard(gun), chance).fire();
    const v1::Flight flight = only_flight(fill(Yard(gun + projectile), chance));
    ASSERT_EQ(flight.hits_size(), ray.hits_size()) << scene << ": " << story(ray);
    for (int n = 0; n < ray.hits_size(); ++n) {
      ASSERT_EQ(flight.hits(n).entity(), ray.hits(n).entity()) << scene << ": " << story(ray);
      ASSERT_NEAR(flight.hits(n).distance(), ray.hits(n).distance(), 1e-4) << scene;
      ASSERT_NEAR(flight.hits(n).damage(), ray.hits(n).damage(), 1e-2) << scene;
    }
  }
}

v1::FireRequest grenade_in_a_room() {
  v1::Mesh room;
  add_brush(room, {-3, -1, -4}, {3, 2, 4}, "stone");
  Yard yard(
      "radius: 0.05 blast {radius: 20 damage: 50} projectile {speed: 12 gravity: 10 drag: 0.01"
      " lifetime_seconds: 3 bounce {restitution: 0.6 friction: 0.1}}");
  return yard.level(room).entity(2, ball(2, 1, 0, 0.2)).request({"aim {x: 1 y: 1 z: -3} time: 0"});
}

/// Without what depends on where it was cut.
std::string ending_of(v1::Flight flight) {
  flight.clear_hits();
  return flight.SerializeAsString();
}

TEST(Flights, HaveTheSameBitsHoweverTheyAreCutIntoCalls) {
  const v1::Flight whole = engine().fire(grenade_in_a_room()).flights().at(0);
  ASSERT_EQ(whole.explosions().at(0).victims_size(), 1);
  for (const double rate : {20, 64, 128}) {
    v1::FireRequest request = grenade_in_a_room();
    v1::Flight last;
    std::string hits;
    for (int call = 1; call == 1 || !last.state().empty(); ++call) {
      request.set_until(call / rate);
      last = engine().fire(request).flights().at(0);
      for (const v1::Hit& hit : last.hits()) hits += hit.SerializeAsString();
      request.clear_shots();
      request.clear_flights();
      request.add_flights(last.state());
    }
    std::string expected;
    for (const v1::Hit& hit : whole.hits()) expected += hit.SerializeAsString();
    EXPECT_TRUE(hits == expected && ending_of(last) == ending_of(whole)) << rate;
  }
}

TEST(Flights, HaveTheSameBitsOnStreamsOfAnyRateAndAfterAMoveToAnother) {
  const v1::FireRequest fire = grenade_in_a_room();
  const v1::Flight whole = engine().fire(fire).flights().at(0);
  for (const int rate : {20, 64, 128}) {
    Match match;
    v1::Flight last;
    for (int tick = 0; tick == 0 || !last.state().empty(); ++tick) {
      v1::PlayRequest request;
      *request.add_snapshots() = fire.snapshots(0);
      if (tick == 0) *request.mutable_shots() = fire.shots();
      if (tick == rate) {
        match = {};
        request.add_flights(last.state());
      }
      if (tick == 0 || tick == rate) *request.mutable_setup() = fire.setup();
      request.mutable_snapshots(0)->set_time(static_cast<double>(tick) / rate);
      last = dynamic_cast<Engine&>(engine()).play(match, request).flights().at(0);
    }
    EXPECT_TRUE(ending_of(last) == ending_of(whole)) << rate;
  }
}

TEST(Flights, WithADamagedStateAreRefusedByNameAndWithNoWeaponAreCancelled) {
  v1::FireRequest request = grenade_in_a_room();
  request.set_until(1);
  const std::string state = engine().fire(request).flights().at(0).state();
  request.clear_shots();
  std::string& sent = *request.add_flights();
  for (size_t at = 0; at < state.size(); ++at) {
    sent = state;
    sent[at] ^= 1;
    EXPECT_THAT(error_for(request), testing::StartsWith("flights[0] is damaged"));
    sent = state.substr(0, at);
    EXPECT_THAT(error_for(request), testing::StartsWith("flights[0] is "));
  }
  sent = state;
  request.mutable_setup()->clear_weapons();
  const v1::Flight orphan = engine().fire(request).flights().at(0);
  EXPECT_EQ(orphan.status(), v1::FLIGHT_STATUS_CANCELLED);
  EXPECT_EQ(orphan.explosions_size(), 0);
}

TEST(Blasts, FallOffToTheNearestPointAndAreStoppedByCoverThatLiftDoesNotClear) {
  const auto harm = [](const std::string& more, double wall_top) {
    v1::Mesh wall;
    add_brush(wall, {-5, -5, -1.1}, {5, wall_top, -1}, "stone");
    Yard yard("blast {radius: 10 damage: 100 " + more + "}");
    return harm_of(yard.level(wall).entity(2, ball(0, 0, 5, 1)).fire("detonate: true"));
  };
  EXPECT_EQ(harm("", -1), "2: 60");
  EXPECT_EQ(harm("", 0.2), "");
  EXPECT_EQ(harm("lift: 0.5", 0.2), "2: 60");
  EXPECT_EQ(harm("lift: 0.5", 2), "");
  EXPECT_EQ(harm("cover: COVER_NONE", 2), "2: 60");
}

}  // namespace
}  // namespace salvo::mechanics
