// Scenes that need far more than the pipeline's guesses, or many rounds. Each must give the
// reference's bytes, on the device and on every instruction set.
#include "host/backends/cpu/cpu_backend.h"
#include "tests/device/fixture.h"

namespace salvo {
namespace {

constexpr Vec3 kAlongX{1, 0, 0};

class HardScenes : public OnDevice {
 protected:
  HardScenes() {
    scene_.setup.level = std::make_shared<const Mesh>(MeshData{});
    scene_.setup.weapons["gun"].view = {.range = 1000, .damage = 1};
    scene_.snapshots.emplace_back();
    scene_.sight.viewers = scene_.sight.targets = {kNone};
  }

  WeaponView& gun() { return scene_.setup.weapons["gun"].view; }

  void place(const SharedBody& body, Vec3 position) {
    auto& entities = scene_.snapshots[0].entities;
    entities.push_back({.id = static_cast<uint32_t>(entities.size() + 1),
                        .body = body,
                        .pose = {position, no_rotation()}});
  }

  static SharedBody body_of(std::vector<PartSpec> parts, std::optional<Aabb> bounds = {}) {
    return std::make_shared<const Body>(std::move(parts), bounds);
  }

  /// A square wall across x, of tiles so small that no one's shadow spares many rays.
  static SharedBody tiled_wall(float half_width) {
    constexpr int kTilesEachWay = 20;
    const float step = half_width / kTilesEachWay;
    MeshData tiles;
    for (int y = -kTilesEachWay; y <= kTilesEachWay; ++y) {
      for (int z = -kTilesEachWay; z <= kTilesEachWay; ++z) {
        const Vec3 middle = Vec3{0, static_cast<float>(y), static_cast<float>(z)} * step;
        add_box(tiles, {middle, no_rotation()}, splat(0.6F * step), "stone");
      }
    }
    return body_of({{.mesh = std::make_shared<const Mesh>(tiles), .role = Role::kObstacle}});
  }

  /// Returns how many hits each shot has.
  std::vector<size_t> expect_reference_bytes(Detail detail = Detail::kHits) {
    ReferenceBackend reference;
    ConformanceRun expected(scene_, detail);
    expected.job().run(reference);

    std::vector<std::unique_ptr<Backend>> backends;
    backends.push_back(
        std::make_unique<DeviceBackend>(make_device(), DeviceOptions{kBlockForEachArray}));
#if SALVO_CPU_BACKEND
    for (const InstructionSet set : usable_instruction_sets()) {
      if (GetParam() == Where::kHost) backends.push_back(make_cpu_backend({set, 2}));
    }
#endif
    for (const std::unique_ptr<Backend>& backend : backends) {
      ConformanceRun run(scene_, detail);
      run.job().run(*backend);
      EXPECT_EQ(run.first_difference(expected), std::nullopt) << backend->device();
    }
    seen_ = expected.job().sight.seen();
    follow_up_hits_ = expected.job().follow_ups.hit_count();
    std::vector<size_t> hits;
    expected.job().fire.for_each_report([&](const ShotReport& report) {
      hits.push_back(report.hits.size());
      outcome_ = report.outcome;
    });
    return hits;
  }

  /// On the host device, a stage that a piece has once is launched again for each overflow.
  template <class Stage>
  void expect_overflow() {
    if (GetParam() == Where::kHost) {
      EXPECT_GT(ledger().launches_of<Stage>(), 1);
    }
  }

  ConformanceScene scene_;
  ShotOutcome outcome_{};  ///< The last shot's.
  std::vector<uint8_t> seen_;
  size_t follow_up_hits_ = 0;  ///< Those of flights, and the victims of blasts.
};

TEST_P(HardScenes, OneRayThroughThousandsOfEntities) {
  const SharedBody ball = body_of({{.shape = sphere_shape({}, 0.3F)}});
  for (uint32_t n = 0; n < 3000; ++n) place(ball, {900 - 0.25F * static_cast<float>(n), 0, 0});
  scene_.shots.assign(3, {.aim = kAlongX});
  EXPECT_EQ(expect_reference_bytes(), std::vector<size_t>(3, 1));
  expect_overflow<AimShots>();

  scene_.shots.clear();
  scene_.rays = {0, 0, 0, 1, 0, 0};
  scene_.ranges = {1000};
  expect_reference_bytes();
  expect_overflow<SpawnCasts>();
}

TEST_P(HardScenes, EveryPelletWithTheMostHits) {
  const SharedBody smoke = body_of({{.shape = box_shape({}, {0.2F, 5, 5}), .role = Role::kVolume}});
  for (uint32_t n = 1; n <= kMaxCrossings + 2; ++n) place(smoke, {static_cast<float>(n), 0, 0});
  gun().pellets = 50;
  scene_.shots.push_back({.aim = kAlongX});
  EXPECT_EQ(expect_reference_bytes(), std::vector<size_t>{50 * kMaxCrossings});
  expect_overflow<AimShots>();
}

TEST_P(HardScenes, AnAimAtThousandsOfPartsBehindAnObstacle) {
  place(tiled_wall(0.2F), {5, 0, 0});
  SeededRandom random(1);
  std::vector<PartSpec> hidden(1000);
  for (PartSpec& part : hidden) part.shape = sphere_shape(random.within(0.6F), 0.002F);
  place(body_of(hidden), {30, 0, 0});
  place(body_of({{.shape = sphere_shape({}, 0.1F)}}), {30, 2, 0});
  gun().assist = {.enabled = true, .hit_degrees = 5, .effective_range = 50, .falloff_range = 60};
  scene_.shots.push_back({.aim = kAlongX});
  expect_reference_bytes();
  EXPECT_EQ(outcome_.assist.entity, 3) << "the only one outside the obstacle's shadow";
  expect_overflow<AimShots>();
}

TEST_P(HardScenes, ATouchCheckWithOneOpenVoxelAmongThousands) {
  // The wall ends just below the line to the target's top layer of voxels.
  MeshData wall;
  add_box(wall, {{19, -3, 0}, no_rotation()}, {0.1F, 10, 20}, "stone");
  scene_.setup.level = std::make_shared<const Mesh>(std::move(wall));
  place(body_of({}, Aabb{splat(-7.5F), splat(7.5F)}), {27.5F, 0.25F, 0});
  gun().tactical.enabled = true;
  scene_.shots.push_back({.origin = {0, 7, 0}, .target = 1});
  scene_.shots.push_back({.origin = {18, -5, 0}, .target = 1});
  const std::vector<size_t> hits = expect_reference_bytes();
  EXPECT_EQ(hits, (std::vector<size_t>{1, 0}));
  EXPECT_EQ(outcome_.no_path, 1);
  expect_overflow<BeginShots>();
}

TEST_P(HardScenes, SightOfBodiesWithAThousandPointsBehindAnObstacle) {
  SeededRandom random(1);
  std::vector<PartSpec> parts(1000);
  for (PartSpec& part : parts) part.shape = sphere_shape(random.within(1), 0.01F);
  for (const float x : {0.0F, 10.0F, 13.0F}) place(body_of(parts), {x, 0, 0});
  place(tiled_wall(1.5F), {5, 0, 0});
  scene_.sight = {};
  expect_reference_bytes();
  EXPECT_EQ(seen_, (std::vector<uint8_t>{0, 0, 0, 0, 0, 1, 0, 1, 0}));
  expect_overflow<PoseForSight>();
}

TEST_P(HardScenes, SolidsNestedUpToAndPastTheLookupLimitTakeFewRounds) {
  scene_.setup.materials["foam"] = {.depth_cost = 0.001F, .passage = Passage::kSolid};
  gun().penetration = 10;
  // Each box has two faces on the ray, so the second heap passes kMaxLookups and stops it.
  MeshData heaps;
  for (const uint32_t boxes : {100U, 300U}) {
    for (uint32_t n = 1; n <= boxes; ++n) {
      const Vec3 middle{20, static_cast<float>(boxes), 0.3F};
      add_box(heaps, {middle, no_rotation()}, {0.05F * static_cast<float>(n), 1, 1}, "foam");
    }
    scene_.shots.push_back({.origin = {0, static_cast<float>(boxes), 0}, .aim = kAlongX});
    scene_.shots.push_back({.origin = {0, static_cast<float>(boxes), 10}, .aim = kAlongX});
  }
  scene_.setup.level = std::make_shared<const Mesh>(std::move(heaps));
  place(body_of({{.mesh = scene_.setup.level, .role = Role::kObstacle}}), {0, 0, 10});
  place(body_of({{.shape = box_shape({}, splat(200))}}), {300, 200, 0});
  EXPECT_EQ(expect_reference_bytes(), (std::vector<size_t>{2, 2, 1, 1}));
  EXPECT_LT(ledger().launches_of<Advance>(), 40) << "not a round for each face";
}

TEST_P(HardScenes, ASegmentWhoseRayStartsBehindAWall) {
  MeshData wall;
  add_box(wall, {{-1, 0, 0}, no_rotation()}, {0.1F, 5, 5}, "stone");
  scene_.setup.level = std::make_shared<const Mesh>(std::move(wall));
  place(body_of({{.shape = sphere_shape({}, 1)}}), {10, 0, 0});
  // The longer one runs to the end of the weapon's range.
  for (const float length : {20.0F, 1000.0F}) {
    scene_.shots = {{.aim = kAlongX, .segment = SegmentSpec{.length = length, .inside = 2}}};
    for (const Detail detail : {Detail::kDamage, Detail::kHits}) {
      expect_reference_bytes(detail);
      EXPECT_EQ(outcome_.damage_count, 1);
    }
  }
}

TEST_P(HardScenes, ShapesSoSmallThatTheirSquaresUnderflow) {
  SeededRandom random(1);
  for (const float size : {1e-18F, 1e-22F, 1e-25F, 1e-30F, 1e-37F, 1e-42F}) {
    SCOPED_TRACE(size);
    scene_.snapshots[0].entities.clear();
    scene_.shots.clear();
    const SharedBody bodies[] = {body_of({{.shape = sphere_shape({}, size)}}),
                                 body_of({{.shape = box_shape({}, splat(size))}}),
                                 body_of({{.shape = capsule_shape({}, {0, size, 0}, size)}})};
    for (uint32_t n = 0; n < 9; ++n) place(bodies[n % 3], random.within(5) * size);
    for (uint32_t n = 0; n < sized(200, 20); ++n) {
      const Vec3 aim = n % 2 == 0 ? kAlongX : unit(random.within(1));
      const Vec3 passed = random.within(5) * size;
      scene_.shots.push_back({.origin = passed - aim * (n % 4 < 2 ? 9 * size : 1), .aim = aim});
    }
    EXPECT_GT(std::ranges::max(expect_reference_bytes()), 0);
  }
}

// nvcc turns `x < 0 ? x : 0` into a minimum that puts -0 below +0, as the emulator's does.
TEST_P(HardScenes, ZerosOfEitherSignInEveryPlace) {
  MeshData level;
  add_box(level, {{0, -1, 0}, no_rotation()}, {9, 1, 9}, "stone");  // Its top is at 0.
  add_box(level, {{6, 0, 0}, no_rotation()}, {1, 2, 2}, "wood");
  scene_.setup.level = std::make_shared<const Mesh>(std::move(level));
  scene_.setup.materials["wood"] = {.depth_cost = 1, .passage = Passage::kSolid};
  scene_.setup.rules.wind = splat(-0.0F);
  const Vec3 zero = splat(-0.0F);
  place(body_of({{.shape = sphere_shape(zero, 0.5F)}}), {3, -0.0F, -0.0F});
  place(body_of({{.shape = box_shape(zero, splat(0.5F))}}), {-0.0F, 0.5F, 3});
  place(body_of({{.shape = capsule_shape(zero, {-0.0F, 1, 0}, 0.5F)}}), {-3, 0, -0.0F});
  place(body_of({{.shape = box_shape(zero, splat(0.5F)), .role = Role::kObstacle}}), {0, 0.5F, -3});
  scene_.sight = {.margin = 0.5F, .eye_margin = 0.5F};

  const auto add_weapon = [&](const char* name) -> WeaponView& {
    return scene_.setup.weapons[name].view = {.range = 20, .damage = 1, .penetration = 5};
  };
  add_weapon("assisted").assist = {true, false, 1, 2, 4, 1, 4, 0.5F, 25, 45};
  add_weapon("thick").thickness = {0.5F, 0.5F};
  WeaponView& grenade = add_weapon("grenade");
  grenade.projectile = {.enabled = true,
                        .speed = 8,
                        .gravity = 8,
                        .lifetime_seconds = 0.5F,
                        .step_seconds = 0.125F,
                        .bounce = {.enabled = true, .restitution = 0.5F}};
  grenade.blast = {.enabled = true, .cover = Cover::kShare, .radius = 4, .damage = 1};

  // Along each axis, from the origin, from above it and from the surfaces of parts.
  for (uint32_t n = 0; n < 6 * 4 * 2; ++n) {
    const float nothing = n % 2 == 0 ? 0.0F : -0.0F;
    const Vec3 origins[] = {
        splat(nothing), {nothing, 0.5F, nothing}, {2.5F, nothing, nothing}, {nothing, 1, 2.5F}};
    const float along = n / 24 == 0 ? 1 : -1;
    const uint32_t axis = n / 8 % 3;
    const Vec3 aim{axis == 0 ? along : nothing, axis == 1 ? along : nothing,
                   axis == 2 ? along : nothing};
    const Vec3 origin = origins[n / 2 % 4];
    for (uint32_t weapon = 0; weapon < 4; ++weapon)
      scene_.shots.push_back(
          {.weapon = weapon, .origin = origin, .aim = aim, .velocity = splat(nothing)});
    scene_.rays.insert(scene_.rays.end(), {origin.x, origin.y, origin.z, aim.x, aim.y, aim.z});
    scene_.ranges.push_back(20);
  }
  EXPECT_GT(std::ranges::max(expect_reference_bytes()), 0);
  EXPECT_GT(follow_up_hits_, 0);
}

TEST_P(HardScenes, AFlightThroughFarMoreThingsThanWasGuessed) {
  const SharedBody smoke = body_of({{.shape = box_shape({}, {0.2F, 5, 5}), .role = Role::kVolume}});
  for (uint32_t n = 1; n <= 900; ++n) place(smoke, {static_cast<float>(n), 0, 0});
  gun().pellets = 6;
  gun().projectile = {.enabled = true, .speed = 1000, .lifetime_seconds = 1};
  scene_.shots.push_back({.aim = kAlongX});
  expect_reference_bytes();
  EXPECT_EQ(follow_up_hits_, 6 * 900);
  expect_overflow<BeginFlights>();
}

TEST_P(HardScenes, ABlastAmongFarMoreEntitiesAndPartsThanWasGuessed) {
  SeededRandom random(1);
  std::vector<PartSpec> parts(20);
  for (PartSpec& part : parts) part.shape = sphere_shape(random.within(0.5F), 0.1F);
  const SharedBody body = body_of(parts);
  for (uint32_t n = 0; n < 200; ++n) place(body, random.within(5));
  gun().blast = {.enabled = true, .cover = Cover::kShare, .radius = 20, .damage = 1, .lift = 1};
  scene_.shots.push_back({.detonate = true});
  expect_reference_bytes();
  EXPECT_EQ(follow_up_hits_, 200);
  expect_overflow<BeginBlasts>();
}

INSTANTIATE_TEST_SUITE_P(Host, HardScenes, testing::Values(Where::kHost));
INSTANTIATE_TEST_SUITE_P(Cuda, HardScenes, testing::Values(Where::kCuda));

}  // namespace
}  // namespace salvo
