#include <deque>
#include <thread>

#include "tests/device/fixture.h"

namespace salvo {
namespace {

class Pipeline : public OnDevice {};

constexpr ConformanceSize kSmallScene{.shots = 40, .rays = 40, .players = 6, .viewers = 1};

SharedMesh make_slab() {
  MeshData data;
  add_box(data, {{0, -1, 0}, no_rotation()}, {20, 1, 20}, "stone");
  add_box(data, {{3, 1, 0}, no_rotation()}, {0.1F, 1, 5}, "wood");
  return std::make_shared<const Mesh>(std::move(data));
}

TEST_P(Pipeline, GivesTheReferenceBytesForManyScenesLevelsAndDetailsInOneBatch) {
  constexpr uint32_t kScenes = 3 * kConformanceVariants;
  const auto detail_of = [](uint32_t scene) { return static_cast<Detail>(scene % 3); };
  const SharedMesh slab = make_slab();
  const ConformanceSize size{sized(400, 200), sized(400, 200), sized(24, 12), sized(4, 2)};
  std::deque<ConformanceScene> conformances;
  std::deque<ConformanceRun> runs;
  std::vector<Job*> jobs;
  for (uint32_t scene = 0; scene < kScenes; ++scene) {
    conformances.push_back(
        make_conformance_scene(scene % 5 == 4 ? slab : shared_arena(), scene, size));
    jobs.push_back(&runs.emplace_back(conformances.back(), detail_of(scene)).job());
  }
  DeviceBackend backend(make_device(), {kBlockForEachArray});
  run_together(jobs, backend);
  for (uint32_t scene = 0; scene < kScenes; ++scene) {
    EXPECT_EQ(difference_from_reference(runs[scene], conformances[scene], detail_of(scene)),
              std::nullopt)
        << "scene " << scene;
  }
}

TEST_P(Pipeline, TalliesTrialsInOneBatchWithOtherShots) {
  const ConformanceScene conformance =
      make_conformance_scene(shared_arena(), 2, {sized(300, 100), 0, 6, 1});
  ConformanceRun run(conformance);
  for (const ShotSpec& shot : conformance.shots) {
    if (shot.target == 0) continue;
    run.job().estimate.add(run.job().scene,
                           {{shot, static_cast<uint32_t>(1 + shot.id % 3), {0.1F}}, 3, 30});
  }
  Batch batch;
  run.job().take_slice(run.job().cost_left(), batch);
  std::ranges::reverse(batch.fires);
  Batch again = batch;
  std::deque<FireOutput> expected;
  for (FireTask& task : again.fires) task.output = &expected.emplace_back();
  ReferenceBackend().run(again);
  DeviceBackend(make_device(), {kBlockForEachArray}).run(batch);

  size_t kills = 0;
  for (size_t task = 0; task < expected.size(); ++task) {
    EXPECT_TRUE(same_bytes(*batch.fires[task].output, expected[task])) << "task " << task;
    for (const TrialOutcome& trial : expected[task].trials)
      kills += trial.killing_round != kNone ? 1 : 0;
  }
  EXPECT_GT(kills, 0U);
}

TEST_P(Pipeline, GivesWhatASearchOfAllTrianglesGives) {
  const ConformanceScene conformance = make_conformance_scene(shared_arena(), 21, kSmallScene);
  DeviceBackend backend(make_device());
  ConformanceRun run(conformance);
  run.job().run(backend);
  EXPECT_EQ(difference_from_reference(run, conformance, Detail::kHits, intersect_all_triangles),
            std::nullopt);
}

TEST_P(Pipeline, IsUnharmedByWhatEarlierBatchesLeftInItsMemory) {
  constexpr size_t kTinyBlockBytes = 4096;  // So that the buffers grow as well.
  DeviceBackend backend(make_device(), {kTinyBlockBytes});
  uint64_t seed = 0;
  for (const uint32_t count : {20U, 120U, 3U, 60U}) {
    const ConformanceScene conformance =
        make_conformance_scene(shared_arena(), ++seed, {count, count, 6, 1});
    EXPECT_EQ(run_and_compare(backend, conformance), std::nullopt) << count << " shots";
  }
}

TEST_P(Pipeline, GivesTheSameBytesFromAHistoryThatEarlierBatchesUploaded) {
  ConformanceScene conformance = make_conformance_scene(shared_arena(), 5, {100, 100, 6, 1});
  add_scenery(conformance, 256);
  DeviceBackend backend(make_device());
  ConformanceRun run(conformance);
  run.job().run(backend, run.job().cost_left() / 6);
  EXPECT_EQ(difference_from_reference(run, conformance), std::nullopt);
}

TEST_P(Pipeline, HandlesALevelThatIsMissingOrHasNoTriangles) {
  DeviceBackend backend(make_device(), {kBlockForEachArray});
  for (const SharedMesh& level : {SharedMesh{}, std::make_shared<const Mesh>(MeshData{})}) {
    ConformanceScene conformance = make_conformance_scene(shared_arena(), 2, kSmallScene);
    conformance.setup.level = level;
    EXPECT_EQ(run_and_compare(backend, conformance), std::nullopt);
  }
}

TEST_P(Pipeline, ReportsEveryPaneOfGlassHoweverManyARayPasses) {
  constexpr uint32_t kShots = kMaxCrossings + 4;
  MeshData panes{.materials = {"glass"}};
  for (uint32_t pane = 0; pane < kShots; ++pane) {
    const auto x = static_cast<float>(pane + 1);
    panes.positions.insert(panes.positions.end(), {{x, -1, -1}, {x, 2, -1}, {x, -1, 2}});
    panes.indices.insert(panes.indices.end(), {3 * pane, 3 * pane + 1, 3 * pane + 2});
    panes.material_indices.push_back(0);
  }
  ConformanceScene conformance{.setup = {.level = std::make_shared<const Mesh>(std::move(panes))}};
  conformance.setup.materials["glass"].passage = Passage::kSheet;
  conformance.setup.weapons["rail"].view.range = 100;
  for (uint32_t n = 0; n < kShots; ++n) {
    conformance.shots.push_back(
        {.aim = Vec3{1, 0, 0}, .first_length = static_cast<float>(n) + 0.5F});
  }
  DeviceBackend backend(make_device(), {kBlockForEachArray});
  ConformanceRun run(conformance);
  run.job().run(backend);
  uint32_t panes_in_reach = 0;
  run.job().fire.for_each_report([&](const ShotReport& report) {
    EXPECT_EQ(report.hits.size(), std::min(panes_in_reach++, kMaxCrossings));
  });
  EXPECT_EQ(difference_from_reference(run, conformance), std::nullopt);
}

TEST_P(Pipeline, HandlesShotsThatFireNoRays) {
  ConformanceScene conformance =
      make_conformance_scene(shared_arena(), 3, {.shots = 30, .players = 4, .viewers = 1});
  for (ShotSpec& shot : conformance.shots) {
    shot.segment.reset();
    shot.dry = true;
  }
  DeviceBackend backend(make_device(), {kBlockForEachArray});
  EXPECT_EQ(run_and_compare(backend, conformance), std::nullopt);
}

TEST_P(Pipeline, ClearsTheOutputOfAnEmptyTaskAndLeavesItsNeighboursAlone) {
  const ConformanceScene conformance = make_conformance_scene(shared_arena(), 6, kSmallScene);
  ConformanceRun run(conformance);
  const Scene* scene = &run.job().scene;
  FireOutput stale{{ShotOutcome{}}, {RayOutcome{}}, {Hit{}}, {Damage{}}};
  Batch batch{{{scene, {}, Detail::kHits, &stale}}, {{scene, {}, {}, 0}}, {{scene, {}, nullptr}}};
  DeviceBackend backend(make_device(), {kBlockForEachArray});
  backend.run({});
  backend.run(batch);
  EXPECT_EQ(stale.shots.size() + stale.rays.size() + stale.hits.size() + stale.damage.size(), 0);

  run.job().take_slice(run.job().cost_left(), batch);
  backend.run(batch);
  run.job().run(backend);
  EXPECT_EQ(difference_from_reference(run, conformance), std::nullopt);
}

TEST_P(Pipeline, GivesEachOfSeveralThreadsItsOwnResults) {
  DeviceBackend backend(make_device());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (uint32_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (uint32_t round = 0; round < sized(6, 2); ++round) {
        // Slabs come and go while other threads' batches are in flight.
        const SharedMesh level = round % 2 == 0 ? shared_arena() : make_slab();
        const ConformanceScene conformance =
            make_conformance_scene(level, 10 * thread + round, {20, 20, 4, 1});
        EXPECT_EQ(run_and_compare(backend, conformance), std::nullopt);
      }
    });
  }
}

TEST_P(Pipeline, GivesTheSameBytesHoweverABatchIsCutIntoPiecesAndWindows) {
  const ConformanceScene scene =
      make_conformance_scene(shared_arena(), 1, {sized(200, 40), 50, 6, 3});
  DeviceBackend backend(
      make_device(),
      {.sizes = {
           .piece_cost = 90, .mixes_tasks = true, .wave_rays = 37, .searches = 3, .glances = 8}});
  EXPECT_EQ(run_and_compare(backend, scene), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Host, Pipeline, testing::Values(Where::kHost));
INSTANTIATE_TEST_SUITE_P(Cuda, Pipeline, testing::Values(Where::kCuda));

}  // namespace
}  // namespace salvo
