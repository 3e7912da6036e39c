// What holds in any scene.
#include <map>

#include "host/conformance/arena.h"
#include "tests/mechanics/skirmish.h"

namespace salvo::mechanics {
namespace {

TEST(AnyScene, GivesTheSameHitsInEveryEnginesAxesAndUnit) {
  const v1::FireResponse ours = engine().fire(make_skirmish(kGodot, 600));
  std::map<int, int> kinds;
  for (const Convention& convention : {kUnity, kUnreal, kSource}) {
    const v1::FireResponse theirs = engine().fire(make_skirmish(convention, 600));
    for (int n = 0; n < ours.results_size(); ++n) {
      SCOPED_TRACE(fmt::format("{}, shot {}", convention.space, n));
      const v1::ShotResult& a = ours.results(n);
      const v1::ShotResult& b = theirs.results(n);
      ASSERT_EQ(a.error(), "");
      ASSERT_EQ(std::tuple(a.status(), a.assist(), a.hits_size()),
                std::tuple(b.status(), b.assist(), b.hits_size()));
      ASSERT_NEAR(a.look_scale(), b.look_scale(), 1e-3);
      for (int ray = 0; ray < a.ray_distances_size(); ++ray) {
        ASSERT_TRUE(same_point(convention.direction(ray_of(a, ray)), ray_of(b, ray), 1e-4));
      }
      for (int at = 0; at < a.hits_size(); ++at) {
        const v1::Hit& x = a.hits(at);
        const v1::Hit& y = b.hits(at);
        ++kinds[x.kind()];
        ASSERT_EQ(std::tuple(x.kind(), x.entity(), x.part()),
                  std::tuple(y.kind(), y.entity(), y.part()));
        ASSERT_TRUE(same_point(convention.place(point_of(x.position())), point_of(y.position()),
                               2e-3 * convention.per_metre));
        ASSERT_NEAR(x.damage(), y.damage(), 0.01);
      }
    }
  }
  EXPECT_EQ(kinds.size(), 4) << "hitboxes, obstacles, true hits and grazes";
}

TEST(AnyScene, GivesAShotTheSameBitsAloneInAnyOrderAndBesideInvalidShots) {
  const v1::FireRequest whole = make_skirmish(kGodot, 200);
  const v1::FireResponse together = engine().fire(whole);

  // With each state passed by hand, no shot depends on another.
  std::vector<v1::Shot> loose;
  std::map<std::pair<uint32_t, std::string>, v1::RecoilState> states;
  v1::FireRequest request = whole;
  for (v1::Shot shot : whole.shots()) {
    const std::pair key(shot.shooter(), shot.weapon());
    shot.set_continues(false);
    if (states.contains(key)) *shot.mutable_state() = states[key];
    request.clear_shots();
    *request.add_shots() = loose.emplace_back(shot);
    const v1::ShotResult alone = engine().fire(request).results(0);
    ASSERT_EQ(alone.SerializeAsString(),
              together.results(static_cast<int>(shot.id()) - 1).SerializeAsString());
    if (alone.has_state()) states[key] = alone.state();
  }
  request.clear_shots();
  for (int n = 0; n < 200; ++n) {
    *request.add_shots() = loose[n * 77 % 200];
    request.add_shots();
  }
  const v1::FireResponse shuffled = engine().fire(request);
  for (int n = 0; n < 200; ++n) {
    ASSERT_EQ(shuffled.results(2 * n).SerializeAsString(),
              together.results(n * 77 % 200).SerializeAsString());
  }
}

TEST(AnyScene, GivesTheSameDamageAtEveryDetail) {
  v1::FireRequest request = make_skirmish(kGodot, 200);
  v1::FireResponse full = engine().fire(request);
  request.set_detail(v1::DETAIL_RAYS);
  for (v1::ShotResult& result : *full.mutable_results()) result.clear_hits();
  EXPECT_TRUE(engine().fire(request).SerializeAsString() == full.SerializeAsString());
  request.set_detail(v1::DETAIL_DAMAGE);
  for (v1::ShotResult& result : *full.mutable_results()) {
    result.clear_ray_directions();
    result.clear_ray_distances();
    result.clear_ray_stopped();
    result.clear_ray_penetration_left();
  }
  EXPECT_TRUE(engine().fire(request).SerializeAsString() == full.SerializeAsString());
}

uint32_t victim_of(const v1::ShotResult& result) {
  return result.damage().empty() ? 0 : result.damage(0).entity();
}

TEST(AnyScene, AssistHitsOnlyWhatAPlainRayThatWayHitsAndPullStillMisses) {
  v1::FireRequest request = make_skirmish(kGodot, 3000);
  for (v1::Shot& shot : *request.mutable_shots()) shot.set_weapon("magnet");
  const v1::FireResponse helped = engine().fire(request);
  for (int n = 0; n < request.shots_size(); ++n) {
    request.mutable_shots(n)->set_weapon("plain");
    *request.mutable_shots(n)->mutable_aim() = helped.results(n).direction();
  }
  const v1::FireResponse plain = engine().fire(request);
  std::map<int, int> kinds;
  for (int n = 0; n < request.shots_size(); ++n) {
    const v1::ShotResult& result = helped.results(n);
    ++kinds[result.assist()];
    EXPECT_EQ(victim_of(result), victim_of(plain.results(n))) << n;
    if (result.assist() == v1::ASSIST_NONE) continue;
    EXPECT_EQ(victim_of(result) == result.assist_entity(), result.assist() != v1::ASSIST_PULL) << n;
    if (result.assist() == v1::ASSIST_CRITICAL) {
      EXPECT_TRUE(result.damage().at(0).critical()) << n;
    }
  }
  for (int kind = 0; kind < 4; ++kind) EXPECT_GT(kinds[kind], 100) << kind;
}

TEST(AnyScene, AssistSeldomMissesWhatAPlainRayInsideItsCircleHits) {
  v1::FireRequest request = make_skirmish(kGodot, 1500);
  for (v1::Shot& shot : *request.mutable_shots()) {
    shot.set_weapon("magnet");
    shot.set_team(0);
  }
  const v1::FireResponse helped = engine().fire(request);
  merge("pellets: 100 spread {cone {half_angle_degrees: 2.9}}",
        request.mutable_setup()->mutable_weapons()->at("plain"));
  for (v1::Shot& shot : *request.mutable_shots()) shot.set_weapon("plain");
  const v1::FireResponse sprayed = engine().fire(request);
  const auto hitbox_hits = [](const v1::ShotResult& result) {
    return std::ranges::count(result.hits(), v1::HIT_KIND_HITBOX, &v1::Hit::kind);
  };
  int reachable = 0;
  int missed = 0;
  for (int n = 0; n < request.shots_size(); ++n) {
    if (hitbox_hits(sprayed.results(n)) == 0) continue;
    ++reachable;
    missed += hitbox_hits(helped.results(n)) == 0 ? 1 : 0;
  }
  EXPECT_GT(reachable, 500);
  EXPECT_LE(missed, reachable / 100);
}

/// How far down -Z a line enters and leaves a cube of side 2.
std::pair<double, double> cube_interval(Point center, const Turn& turn) {
  const Point origin = turn.times(-1)(center * -1);
  const Point direction = turn.times(-1)({0, 0, -1});
  std::pair interval(-HUGE_VAL, HUGE_VAL);
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    const double middle = -(origin.*axis) / (direction.*axis);
    const double half = 1 / std::abs(direction.*axis);
    interval = {std::max(interval.first, middle - half), std::min(interval.second, middle + half)};
  }
  return interval;
}

TEST(AnyScene, OverlappingBoxesCostTheirUnionAsALevelAMeshPartOrBoxParts) {
  exact::Chance chance;
  for (int trial = 0; trial < 200; ++trial) {
    MeshData data;
    std::string boxes;
    std::vector<std::pair<double, double>> chords;
    for (int n = 0; n < 6; ++n) {
      const Point center = chance.within(1) + Point{0, 0, -chance.between(4, 12)};
      const Turn turn = chance.turn();
      add_box(data, {center.rounded(), turn.rounded()}, splat(1), "flesh");
      boxes += fmt::format(
          "parts {{box {{center {} rotation {} half_extents {{x: 1 y: 1 z: 1}}}} material: "
          "'flesh'}}",
          text_of(center), text_of(turn));
      chords.push_back(cube_interval(center, turn));
    }
    std::ranges::sort(chords);
    double depth = 0;
    double reached = 0;
    for (const auto& [entry, exit] : chords) {
      if (exit <= std::max(entry, reached)) continue;
      depth += exit - std::max(entry, reached);
      reached = exit;
    }

    v1::Mesh mesh;
    for (const Vec3 v : data.positions)
      merge(fmt::format("positions: [{}, {}, {}]", v.x, v.y, v.z), mesh);
    mesh.mutable_indices()->Add(data.indices.begin(), data.indices.end());
    for (int i = 0; i < mesh.indices_size(); i += 3) mesh.add_material_indices(0);
    mesh.add_materials("flesh");
    const Yard empty("penetration: 20");
    for (const Yard& yard : {Yard(empty).level(mesh), Yard(empty).entity(2, mesh_part(mesh, "")),
                             Yard(empty).entity(2, boxes)}) {
      ASSERT_NEAR(yard.fire().ray_penetration_left().at(0), 20 - depth, 2e-3)
          << trial << ": " << yard.tell();
    }
  }
}

TEST(AnyScene, TurningAStepOnLeavesTheOthersDrawsAlone) {
  const std::string spread = "pellets: 8 spread {ball {amount: 100}} ";
  const std::string tilt = "pellets: 8 tilt {max_degrees: 0.1 base_defense: 1} ";
  const std::string recoil = "recoil {top_degrees: 2 right_degrees: 1 recovery_seconds: 1} ";
  const v1::ShotResult all = Yard(spread + tilt + recoil).fire();
  EXPECT_EQ(all.state().SerializeAsString(), Yard(recoil).fire().state().SerializeAsString());
  for (int ray = 0; ray < 8; ++ray) {
    // Small turns add, to within their product.
    const Point sum =
        ray_of(Yard(spread).fire(), ray) + ray_of(Yard(tilt).fire(), ray) - Point{0, 0, -1};
    EXPECT_TRUE(same_point(ray_of(all, ray), sum, 1e-4));
  }
  EXPECT_TRUE(same_point(ray_of(Yard(spread + recoil + "pellets: 20").fire(), 7),
                         ray_of(Yard(spread).fire(), 7), 0));
}

}  // namespace
}  // namespace salvo::mechanics
