// What the pipeline allocates, copies and launches, by the host device's ledger.
#include <gmock/gmock.h>

#include "host/span.h"
#include "tests/device/fixture.h"

namespace salvo {
namespace {

class DeviceResources : public testing::Test {
 protected:
  static Batch whole_batch(ConformanceRun& run) {
    Batch batch;
    run.job().take_slice(run.job().cost_left(), batch);
    return batch;
  }

  size_t bytes_uploaded_for(const Batch& batch) {
    const size_t before = ledger_.uploaded_bytes;
    backend_.run(batch);
    return ledger_.uploaded_bytes - before;
  }

  /// Fires shots of one plain weapon into an empty world.
  void fire_plain_shots(uint32_t count, uint32_t pellets, Detail detail) {
    SetupSpec spec;
    spec.weapons["plain"].view = {.range = 10, .damage = 1, .pellets = pellets};
    const Scene scene = [&] {
      Scene made(std::make_shared<const salvo::Setup>(spec));
      (void)made.moment_at(Instant{});
      return made;
    }();
    const std::vector<Shot> shots(count, Shot{.aim = {1, 0, 0}, .length = 10});
    FireOutput output;
    backend_.run({{{&scene, span_of(shots), detail, &output}}});
  }

  DeviceLedger ledger_;
  DeviceBackend backend_{make_host_device(ledger_)};
  ConformanceScene scene_ = make_conformance_scene(
      shared_arena(), 1, {.shots = 200, .rays = 50, .players = 6, .viewers = 1});
};

TEST_F(DeviceResources, ARepeatedBatchAllocatesNothing) {
  ConformanceRun run(scene_);
  const Batch batch = whole_batch(run);
  backend_.run(batch);
  const size_t allocations = ledger_.allocations;
  backend_.run(batch);
  EXPECT_GT(allocations, 0);
  EXPECT_EQ(ledger_.allocations, allocations);
}

TEST_F(DeviceResources, AMeshIsUploadedOnceAndFreedAfterItsLastOwnerIsGone) {
  DeviceBackend backend(make_host_device(ledger_), {.least_block_bytes = 4096});
  auto mesh = std::make_shared<const Mesh>(make_arena());
  backend.prepare(mesh);
  const size_t uploaded = ledger_.uploaded_bytes;
  EXPECT_GT(uploaded, mesh->view().triangle_count * sizeof(Triangle));
  backend.prepare(mesh);
  EXPECT_EQ(ledger_.uploaded_bytes, uploaded);
  EXPECT_EQ(ledger_.allocations, 2) << "one block on the device, and one pinned";

  mesh.reset();
  backend.wait_for_frees();
  EXPECT_EQ(ledger_.live_bytes, 0);
  EXPECT_EQ(ledger_.frees, 2);
  EXPECT_EQ(ledger_.frees_by_creator, 0) << "the thread that drops a mesh may be running a tick";
}

/// 100 animated players, of whom 8 fire each tick into the last 20 snapshots.
class LiveMatch {
 public:
  static constexpr uint32_t kPlayers = 100;

  void tick(Backend& backend) {
    const double now = ticks_++ / 64.0;
    SnapshotSpec snapshot{now};
    for (uint32_t id = 1; id <= kPlayers; ++id) {
      snapshot.entities.push_back(std::make_shared<const Entity>(EntitySpec{
          .id = id,
          .body = body_,
          .pose = {{random_.between(-30, 30), 0, random_.between(-30, 30)}, no_rotation()},
          .part_moves = stride_moves(random_.between(0, 360))}));
    }
    history_.append(std::move(snapshot));
    history_.trim(20 / 64.0, 100, SIZE_MAX);

    Job job{Scene(setup_, history_)};
    for (uint32_t n = 0; n < 8; ++n) {
      job.fire.add(
          job.scene,
          {.origin = {0, 1, 0}, .aim = random_.direction(), .view_time = now - (0.5 + 2 * n) / 64});
    }
    Batch batch{.is_urgent = true};
    job.take_slice(job.cost_left(), batch);
    backend.run(batch);
  }

  /// What a tick's request must hold at least: each player's pose and its parts'.
  [[nodiscard]] size_t pose_bytes() const {
    return kPlayers * (1 + body_->parts.size) * sizeof(Pose);
  }

 private:
  SharedBody body_ = make_player_body();
  SharedSetup setup_ = std::make_shared<const salvo::Setup>(
      SetupSpec{.level = shared_arena(), .weapons = {{"rifle", {{.range = 100, .damage = 1}}}}});
  History history_;
  SeededRandom random_{1};
  uint32_t ticks_ = 0;
};

TEST_F(DeviceResources, ALiveMatchUploadsEachSnapshotOnceAndThenNeitherAllocatesNorFrees) {
  LiveMatch match;
  for (int tick = 0; tick < 100; ++tick) match.tick(backend_);
  backend_.wait_for_frees();
  const size_t uploaded = ledger_.uploaded_bytes;
  const size_t allocations = ledger_.allocations;
  const size_t frees = ledger_.frees;

  constexpr size_t kTicks = 100;
  for (size_t tick = 0; tick < kTicks; ++tick) match.tick(backend_);
  backend_.wait_for_frees();
  EXPECT_THAT(
      (ledger_.uploaded_bytes - uploaded) / kTicks,
      testing::AllOf(testing::Gt(match.pose_bytes()), testing::Lt(match.pose_bytes() * 3 / 2)));
  EXPECT_EQ(ledger_.allocations, allocations);
  EXPECT_EQ(ledger_.frees, frees);
}

TEST_F(DeviceResources, OnlyUrgentBatchesUseAnUrgentStream) {
  fire_plain_shots(10, 1, Detail::kDamage);
  const size_t bulk_launches = ledger_.all_launches();
  EXPECT_EQ(ledger_.urgent_launches, 0);
  LiveMatch().tick(backend_);
  EXPECT_EQ(ledger_.urgent_launches, ledger_.all_launches() - bulk_launches);
  EXPECT_GT(ledger_.urgent_launches, 0);
}

TEST_F(DeviceResources, StillEntitiesAreUploadedOnce) {
  constexpr uint32_t kPosts = 2000;
  add_scenery(scene_, kPosts);
  ConformanceRun run(scene_);
  const Batch batch = whole_batch(run);
  EXPECT_GT(bytes_uploaded_for(batch), kPosts * sizeof(EntityState));
  EXPECT_LT(bytes_uploaded_for(batch), kPosts * sizeof(EntityState) / 2);
}

TEST_F(DeviceResources, OptionalStagesAreLaunchedOnlyWhenAShotNeedsThem) {
  const auto optional_launches = [&] {
    return std::vector{ledger_.launches_of<BeginTouchChecks>(),
                       ledger_.launches_of<RunRecoilChains>(), ledger_.launches_of<BeginAims>(),
                       ledger_.launches_of<Advance>()};
  };
  fire_plain_shots(10, 8, Detail::kHits);
  EXPECT_THAT(optional_launches(), testing::Each(0));
  EXPECT_EQ(ledger_.waits, 2) << "one for the number of hits, and one for the results";
  ConformanceRun run(scene_);
  backend_.run(whole_batch(run));
  EXPECT_THAT(optional_launches(), testing::Each(testing::Gt(0)));
}

TEST_F(DeviceResources, RaysCrossTheBusOnlyWhenTheyAreAskedFor) {
  constexpr uint32_t kPellets = 1000;
  fire_plain_shots(10, kPellets, Detail::kDamage);
  EXPECT_LT(ledger_.uploaded_bytes + ledger_.downloaded_bytes, 10 * kPellets);
  fire_plain_shots(10, kPellets, Detail::kRays);
  EXPECT_GT(ledger_.downloaded_bytes, 10 * kPellets * sizeof(RayOutcome));
}

TEST(DeviceHeap, GivesEachCopyItsOwnMemoryAndFreesSlabsThatEmpty) {
  constexpr size_t kSlabBytes = 4096;
  DeviceLedger ledger;
  const auto heap = std::make_shared<DeviceHeap>(make_host_device(ledger), kSlabBytes);
  SeededRandom random(1);
  struct Held {
    std::unique_ptr<DeviceHeap::Copy> copy;
    size_t bytes;
  };
  std::vector<Held> held(250);
  for (uint32_t step = 0; step < 5000; ++step) {
    const uint32_t index = random.below(held.size());
    Held& slot = held[index];
    const auto mark = static_cast<std::byte>(index);
    if (slot.copy) {
      ASSERT_EQ(std::count(slot.copy->address(), slot.copy->address() + slot.bytes, mark),
                slot.bytes);
    }
    slot.bytes = 1 + random.below(300);
    slot.copy = std::make_unique<DeviceHeap::Copy>(*heap, slot.bytes);
    std::fill_n(slot.copy->address(), slot.bytes, mark);
  }
  EXPECT_GT(ledger.live_bytes, 8 * kSlabBytes);
  held.clear();
  EXPECT_LE(ledger.live_bytes, 4 * kSlabBytes) << "one slab each of 64, 128, 192 and 256 bytes";
}

TEST(DeviceFailure, AtAnyCallLeaksNothingAndLetsTheBatchBeRunAgain) {
  // Each attempt builds the level's BVH and allocates new blocks, so both are small.
  MeshData level;
  add_box(level, {{0, -1, 0}, no_rotation()}, {12, 1, 12}, "stone");
  add_box(level, {{0, 4, 0}, no_rotation()}, {2, 4, 0.1F}, "wood");
  const DeviceOptions options{.least_block_bytes = size_t{1} << 16U};
  const ConformanceScene scene =
      make_conformance_scene(std::make_shared<const Mesh>(std::move(level)), 4,
                             {.shots = 20, .rays = 8, .players = 3, .viewers = 1});
  ReferenceBackend reference;
  ConformanceRun expected(scene);
  expected.job().run(reference);

  size_t failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    DeviceLedger ledger;
    ledger.failing_call = failures + 1;
    ledger.most_filled_bytes = 4096;  // Filling megabytes is slow under a sanitizer.
    ConformanceRun run(scene);
    Batch batch;
    run.job().take_slice(run.job().cost_left(), batch);
    {
      DeviceBackend backend(make_host_device(ledger), options);
      try {
        backend.run(batch);
        failed = false;
      } catch (const BackendError&) {
        backend.run(batch);
      }
      ASSERT_EQ(failed, ledger.calls >= ledger.failing_call) << "a failure was swallowed";
    }
    run.job().run(reference);
    ASSERT_EQ(run.first_difference(expected), std::nullopt) << "call " << failures + 1;
    ASSERT_EQ(ledger.live_bytes, 0) << "call " << failures + 1;
  }
  EXPECT_GT(failures, 20);
}

}  // namespace
}  // namespace salvo
