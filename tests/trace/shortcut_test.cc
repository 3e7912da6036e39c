// Hints, patches, blockers, corridors and beams spare rays. The reference traces every one.
#include <gmock/gmock.h>

#include "host/backends/reference/reference_backend.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"
#include "tests/trace/ray_list.h"
#include "tests/trace/town.h"

namespace salvo::test {
namespace {

constexpr Vec3 kFarOff{1900, -300, 700};

void append_to(History& history, const ConformanceSnapshot& snapshot) {
  SnapshotSpec spec{snapshot.time};
  for (const EntitySpec& entity : snapshot.entities)
    spec.entities.push_back(std::make_shared<const Entity>(entity));
  history.append(std::move(spec));
}

/// One stream's sight queries, on every instruction set.
class Watchers {
 public:
  Watchers() {
    for (const InstructionSet set : usable_instruction_sets())
      backends_.push_back(make_cpu_backend({set, 2}));
    memories_.resize(backends_.size());
  }

  /// Returns how many pairs are seen.
  size_t expect_reference_views(const SharedSetup& setup, const History& history,
                                const SightSpec& spec) {
    const auto views = [&](Backend& backend, SightMemory* memory) {
      Job job{Scene(setup, history)};
      job.sight = SightWork(job.scene, spec);
      if (memory != nullptr) job.sight.use_hints(job.scene, *memory);
      job.run(backend, 1500);
      return job.sight.seen();
    };
    ReferenceBackend reference;
    const std::vector<uint8_t> expected = views(reference, nullptr);
    for (size_t n = 0; n < backends_.size(); ++n)
      EXPECT_EQ(views(*backends_[n], &memories_[n]), expected) << backends_[n]->device();
    return std::ranges::count(expected, 1);
  }

 private:
  std::vector<std::unique_ptr<Backend>> backends_;
  std::vector<SightMemory> memories_;
};

void expect_hints_to_change_nothing(Town town, const SightSpec& spec, uint32_t ticks) {
  const auto setup = std::make_shared<const Setup>(town.setup());
  Watchers watchers;
  History history;
  size_t seen = 0;
  for (uint32_t tick = 0; tick < ticks && !testing::Test::HasFailure(); ++tick) {
    append_to(history, town.next_snapshot());
    SCOPED_TRACE("tick " + std::to_string(tick));
    seen += watchers.expect_reference_views(setup, history, spec);
  }
  const size_t pairs = ticks * town.players().size() * town.players().size();
  EXPECT_THAT(seen, testing::AllOf(testing::Gt(pairs / 20), testing::Lt(pairs * 4 / 5)));
}

TEST(SightHints, ChangeNoAnswerWhilePlayersWalkComeAndGo) {
  expect_hints_to_change_nothing(Town(1, {}, 20, 0), {}, workload(40));
  expect_hints_to_change_nothing(Town(2, kFarOff, 20, 30), {.enemies_only = true}, workload(25));
}

TEST(SightHints, ChangeNoAnswerWithMargins) {
  const SightSpec spec{.margin = 0.5F, .eye_margin = 0.3F};
  expect_hints_to_change_nothing(Town(3, kFarOff, 12, 0), spec, workload(25));
  expect_hints_to_change_nothing(Town(4, {}, 12, 30), spec, workload(15));
}

TEST(SightHints, AreDroppedWhenTheWallsTurnToGlass) {
  Town town(5, {}, 12, 0);
  History history;
  append_to(history, town.next_snapshot());
  SetupSpec spec = town.setup();
  Watchers watchers;
  EXPECT_LT(
      watchers.expect_reference_views(std::make_shared<const salvo::Setup>(spec), history, {}),
      100U);
  spec.materials["stone"].see_through = true;
  EXPECT_EQ(
      watchers.expect_reference_views(std::make_shared<const salvo::Setup>(spec), history, {}),
      12U * 11);
}

/// Shots from players' eyes, near the chests of others.
ConformanceScene fight_in(Town town, const WeaponView& weapon, uint32_t shots, float min_distance) {
  ConformanceScene scene{.setup = town.setup()};
  scene.setup.weapons["gun"].view = weapon;
  scene.sight.viewers = {kNone};
  for (int tick = 0; tick < 4; ++tick) scene.snapshots.push_back(town.next_snapshot());
  SeededRandom& random = town.random();
  const auto anyone = [&]() -> const EntitySpec& {
    return town.players()[random.below(town.players().size())];
  };
  while (scene.shots.size() < shots) {
    const EntitySpec& shooter = anyone();
    const Vec3 eye = shooter.pose.position + Vec3{0, kPlayerEyeHeight, 0};
    const Vec3 chest = anyone().pose.position + kPlayerChest;
    scene.shots.push_back({.id = scene.shots.size(),
                           .shooter = shooter.id,
                           .origin = eye,
                           .aim = chest + random.within(0.8F) - eye,
                           .view_time = random.between(0, 0.09F),
                           .controller = true,
                           .min_distance = min_distance});
  }
  return scene;
}

/// Calls `inspect(job)` with the reference's results.
template <class Inspect>
void expect_as_reference(const ConformanceScene& scene, Inspect inspect) {
  ConformanceRun expected(scene);
  ReferenceBackend reference;
  expected.job().run(reference);
  on_each_instruction_set([&](Backend& backend) {
    ConformanceRun found(scene);
    found.job().run(backend);
    EXPECT_EQ(found.first_difference(expected).value_or(""), "");
  });
  inspect(expected.job());
}

TEST(Blockers, ChangeNoAssistInACrowdAmongWallsAndProps) {
  const WeaponView weapon{.range = 60,
                          .damage = 1,
                          .assist = {.enabled = true,
                                     .critical_degrees = 1,
                                     .hit_degrees = 2,
                                     .pull_degrees = 4,
                                     .sticky_inner_degrees = 2,
                                     .sticky_outer_degrees = 5,
                                     .effective_range = 20,
                                     .falloff_range = 30}};
  for (uint32_t seed = 0; seed < 4; ++seed) {
    ConformanceScene scene = fight_in(Town(seed, seed % 2 == 0 ? Vec3{} : kFarOff, 150, 40), weapon,
                                      workload(250), seed < 2 ? 0 : 0.7F);
    scene.setup.rules.friendly_fire = static_cast<FriendlyFire>(seed % 3);
    expect_as_reference(scene, [&](const Job& job) {
      size_t helped = 0;
      job.fire.for_each_report([&](const ShotReport& report) {
        helped += report.outcome.assist.kind != AssistKind::kNoAssist ? 1 : 0;
      });
      EXPECT_THAT(helped, testing::AllOf(testing::Gt(scene.shots.size() / 10),
                                         testing::Lt(scene.shots.size() * 9 / 10)));
    });
  }
}

TEST(Corridors, MissNothingOnArcsThatBulgeFarFromTheirChords) {
  for (const float radius : {0.0F, 0.2F}) {
    // 32 of these steps take a second, in which a flight rises by 5 m and comes down again.
    const WeaponView weapon{.range = 40,
                            .damage = 1,
                            .thickness = {radius, 2 * radius},
                            .projectile = {.enabled = true,
                                           .speed = 6,
                                           .gravity = 40,
                                           .linear_drag = 1,
                                           .lifetime_seconds = 3,
                                           .step_seconds = 1.0F / 32}};
    ConformanceScene scene = fight_in(Town(6, kFarOff, 40, 20), weapon, workload(2000), 0);
    for (ShotSpec& shot : scene.shots) {
      shot.velocity = {0, static_cast<float>(shot.id % 30), 0};
      shot.view_time = 0;
    }
    // A ceiling of props, at the height where many arcs turn.
    for (EntitySpec& prop : std::span(scene.snapshots[0].entities).first(20))
      prop.pose.position.y += 5;
    expect_as_reference(scene, [&](const Job& job) {
      size_t on_entities = 0;
      for (size_t n = 0; n < job.follow_ups.flight_count(); ++n)
        on_entities += job.follow_ups.flight_state(n).anchor.entity != 0 ? 1 : 0;
      EXPECT_GT(on_entities, scene.shots.size() / 50);
    });
  }
}

TEST(Beams, FindEveryHitOfGroupsThatGrazeEdgesAndPlanes) {
  for (const Vec3 middle : {Vec3{}, kFarOff}) {
    const SharedMesh level = Town(7, middle, 0, 0).setup().level;
    const MeshView& mesh = level->view();
    SeededRandom random(1);
    RayList rays;
    std::vector<float> expected;
    while (rays.size() < workload(20000)) {
      // From anywhere, or from a wall's own plane, to just before or behind one of its edges.
      const Triangle wall = triangle_of(mesh, random.below(mesh.triangle_count));
      const Vec3 origin = random.one_in(4) ? lerp(wall.a, wall.b, random.between(-9, -2))
                                           : wall.a + random.within(3);
      const uint32_t size = 2 + random.below(8);
      for (uint32_t n = 0; n < size; ++n) {
        const Aim aim{origin, point_on_edge(wall, random) - origin};
        // Most leaders are clear, so that they join their beams.
        const float range =
            length(aim.direction) * (n == 0 ? 0.8F : random.between(0.999999F, 1.000001F));
        rays.add(aim, range);
        const TriangleHit hit = intersect_wide_bvh(mesh, any_along(ray_of(aim, 0, range)));
        expected.push_back(hit.triangle != kNone ? 0 : kMissDistance);
      }
    }
    EXPECT_GT(std::ranges::count(expected, 0), rays.size() / 5);
    on_each_instruction_set(
        [&](Backend& backend) { EXPECT_EQ(rays.cast(backend, level, true).distances, expected); },
        1);
  }
}

}  // namespace
}  // namespace salvo::test
