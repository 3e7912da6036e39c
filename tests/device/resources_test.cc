// What the pipeline allocates, copies and launches, by the host device's ledger.
#include <gmock/gmock.h>

#include "host/backends/cuda/fire_run.h"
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
  ConformanceScene conformance_ = make_conformance_scene(
      shared_arena(), 1, {.shots = 200, .rays = 50, .players = 6, .viewers = 1});
};

TEST_F(DeviceResources, ARepeatedBatchAllocatesNothing) {
  ConformanceRun run(conformance_);
  const Batch batch = whole_batch(run);
  backend_.run(batch);
  const size_t allocations = ledger_.allocations;
  backend_.run(batch);
  EXPECT_GT(allocations, 0);
  EXPECT_EQ(ledger_.allocations, allocations);
}

TEST_F(DeviceResources, AMeshIsUploadedOnceAndFreedAfterItsLastOwnerIsGone) {
  auto mesh = std::make_shared<const Mesh>(make_arena());
  backend_.prepare(mesh);
  const size_t uploaded = ledger_.uploaded_bytes;
  EXPECT_GT(uploaded, mesh->view().triangle_count * sizeof(Triangle));
  backend_.prepare(mesh);
  EXPECT_EQ(ledger_.uploaded_bytes, uploaded);
  EXPECT_EQ(ledger_.allocations, 2) << "one block on the device, and one pinned";

  mesh.reset();
  backend_.run({});
  EXPECT_EQ(ledger_.live_bytes, 0);
}

TEST_F(DeviceResources, ManyStillEntitiesStopTravellingWithEachBatch) {
  constexpr uint32_t kPosts = 2000;
  for (ShotSpec& shot : conformance_.shots) shot.view_time = conformance_.snapshots.back().time;
  conformance_.cast.view_time = conformance_.sight.view_time = conformance_.snapshots.back().time;
  add_scenery(conformance_, kPosts);
  ConformanceRun run(conformance_);
  const Batch batch = whole_batch(run);
  EXPECT_GT(bytes_uploaded_for(batch), kPosts * sizeof(EntityState));
  backend_.run(batch);
  EXPECT_LT(bytes_uploaded_for(batch), kPosts * sizeof(EntityState));
}

TEST_F(DeviceResources, OptionalStepsAreLaunchedOnlyWhenAShotNeedsThem) {
  const auto optional_launches = [&] {
    return std::vector{ledger_.launches_of<BeginTacticalShots>(),
                       ledger_.launches_of<RunRecoilChains>(), ledger_.launches_of<AssistShots>(),
                       ledger_.launches_of<AssistRays>()};
  };
  fire_plain_shots(10, 8, Detail::kHits);
  EXPECT_THAT(optional_launches(), testing::Each(0));
  ConformanceRun run(conformance_);
  backend_.run(whole_batch(run));
  EXPECT_THAT(optional_launches(), testing::Each(1));
}

TEST_F(DeviceResources, RaysCrossTheBusOnlyWhenTheyAreAskedFor) {
  constexpr uint32_t kPellets = 1000;
  fire_plain_shots(10, kPellets, Detail::kDamage);
  EXPECT_LT(ledger_.uploaded_bytes + ledger_.downloaded_bytes, 10 * kPellets);
  fire_plain_shots(10, kPellets, Detail::kRays);
  EXPECT_GT(ledger_.downloaded_bytes, 10 * kPellets * sizeof(RayOutcome));
}

TEST_F(DeviceResources, ABatchWithTooManyRaysIsRefusedBeforeAnyAllocation) {
  EXPECT_THAT(
      [&] { fire_plain_shots(kMaxDeviceFireRays / kMaxPellets + 1, kMaxPellets, Detail::kDamage); },
      testing::ThrowsMessage<BackendError>(testing::HasSubstr("at most")));
  EXPECT_EQ(ledger_.allocations, 0);
}

TEST(DeviceFailure, AtAnyCallLeaksNothingAndLetsTheBatchBeRunAgain) {
  const ConformanceScene conformance = make_conformance_scene(
      shared_arena(), 4, {.shots = 20, .rays = 8, .players = 3, .viewers = 1});
  size_t failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    DeviceLedger ledger;
    ledger.failing_call = failures + 1;
    ConformanceRun run(conformance);
    Batch batch;
    run.job().take_slice(run.job().cost_left(), batch);
    {
      DeviceBackend backend(make_host_device(ledger));
      try {
        backend.run(batch);
        failed = false;
      } catch (const BackendError&) {
        backend.run(batch);
      }
      ASSERT_EQ(failed, ledger.calls >= ledger.failing_call) << "a failure was swallowed";
    }
    ASSERT_EQ(difference_from_reference(run, conformance), std::nullopt) << "call " << failures + 1;
    ASSERT_EQ(ledger.live_bytes, 0) << "call " << failures + 1;
  }
  EXPECT_GT(failures, 20);
}

}  // namespace
}  // namespace salvo
