#include <gmock/gmock.h>

#include <future>
#include <set>

#include "host/backends/cuda/cuda_device.h"
#include "host/backends/dispatch/audited_backend.h"
#include "host/backends/dispatch/gpu_pool.h"
#include "host/backends/dispatch/select_backend.h"
#include "tests/core/spy_backend.h"

namespace salvo {
namespace {

void expect_right_cast(Backend& backend, uint32_t rays) {
  const ConformanceScene scene = arena_scene(rays, {.rays = rays, .viewers = 0});
  ConformanceRun run(scene);
  run.job().run(backend);
  EXPECT_EQ(difference_from_reference(run, scene), "");
}

struct AutoRig {
  explicit AutoRig(bool fails, std::chrono::seconds rest = std::chrono::hours(1))
      : device_fails(fails),
        backend(
            std::make_unique<SpyBackend>([this](const Batch&) { ++host_batches; }),
            std::make_unique<SpyBackend>(
                [this](const Batch&) {
                  ++device_batches;
                  if (device_fails) throw BackendError("the device is lost");
                },
                true),
            100, [this](const std::string&) { ++warnings; }, rest) {}

  void cast(uint32_t rays) { expect_right_cast(backend, rays); }

  bool device_fails;
  int host_batches = 0;
  int device_batches = 0;
  int warnings = 0;
  AutoBackend backend;
};

TEST(AutoBackend, SendsEachBatchToTheSideThatIsFasterAtItsSize) {
  AutoRig rig(false);
  rig.cast(99);
  EXPECT_EQ(std::pair(rig.host_batches, rig.device_batches), std::pair(1, 0));
  rig.cast(100);
  EXPECT_EQ(std::pair(rig.host_batches, rig.device_batches), std::pair(1, 1));
}

TEST(AutoBackend, AnswersOnTheHostWhenTheDeviceFailsAndSoonStopsTryingIt) {
  AutoRig rig(true);
  for (int n = 0; n < 5; ++n) rig.cast(200);
  EXPECT_EQ(rig.host_batches, 5);
  EXPECT_EQ(rig.device_batches, 3);
  EXPECT_EQ(rig.warnings, 3);
}

TEST(AutoBackend, GoesBackToADeviceThatWorksAgainAfterItsRest) {
  AutoRig rig(true, {});
  for (int n = 0; n < 4; ++n) rig.cast(200);
  rig.device_fails = false;
  rig.cast(200);
  EXPECT_EQ(std::pair(rig.host_batches, rig.device_batches), std::pair(4, 5));
}

/// Three GPUs, each of which first calls `hook` with its number.
struct PoolRig {
  PoolRig(bool has_rescue, const std::function<void(int, const Batch&)>& hook,
          GpuDeadline deadline = std::chrono::hours(1)) {
    std::vector<std::unique_ptr<Backend>> gpus(3);
    for (int n = 0; n < 3; ++n)
      gpus[n] = std::make_unique<SpyBackend>([=](const Batch& batch) { hook(n, batch); }, true);
    GpuPoolOptions options{nullptr, deadline, std::chrono::milliseconds(1)};
    if (has_rescue)
      options.rescue = std::make_unique<SpyBackend>([this](const Batch&) { ++rescues; });
    pool = std::make_unique<GpuPool>(
        std::move(gpus), std::move(options),
        BackendEvents{.gpu_failed = [this](const std::string&) { ++faults; },
                      .gpu_lost = [this](const std::string&,
                                         uint32_t left) { left_after_losses.push_back(left); },
                      .stuck = [this](const std::string&) { stuck.set_value(); }});
  }

  void wait_for(const std::string& devices) const {
    while (pool->device() != devices) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  int faults = 0;
  int rescues = 0;
  std::vector<uint32_t> left_after_losses;
  std::promise<void> stuck;
  std::unique_ptr<GpuPool> pool;
};

TEST(GpuPool, PassesOverAGpuThatIsBusy) {
  Gate gate;
  std::atomic<int> batches[3] = {};
  const PoolRig rig(false, [&](int gpu, const Batch&) {
    ++batches[gpu];
    if (gpu == 0) gate.pass();
  });
  auto slow = std::async(std::launch::async, [&] { expect_right_cast(*rig.pool, 10); });
  gate.wait_for_arrivals(1);
  for (int n = 0; n < 6; ++n) expect_right_cast(*rig.pool, 10);
  gate.open();
  slow.get();
  EXPECT_EQ(batches[0], 1);
  EXPECT_TRUE(batches[1] > 0 && batches[2] > 0);
}

TEST(GpuPool, ABatchThatRuinsOneGpuGoesToTheCpuAndNotToTheOthers) {
  bool is_ruined[3] = {};
  const PoolRig rig(true, [&](int gpu, const Batch& batch) {
    if (!batch.casts.empty() && batch.casts[0].ray_count == 13) is_ruined[gpu] = true;
    if (is_ruined[gpu]) throw BackendError("lost");
  });
  expect_right_cast(*rig.pool, 13);
  for (int n = 0; n < 4; ++n) expect_right_cast(*rig.pool, 10);
  EXPECT_EQ(rig.pool->device(), "spy (lost), spy, spy");
  EXPECT_EQ(rig.rescues, 1);
  expect_right_cast(*rig.pool, 13);
  EXPECT_THROW(expect_right_cast(*rig.pool, 13), GpuUnavailable);
  EXPECT_THAT(rig.left_after_losses, testing::ElementsAre(2, 1, 0));
}

TEST(GpuPool, KeepsAGpuWhoseMemoryOthersHoldForAWhile) {
  bool is_full = true;
  const PoolRig rig(false, [&](int /*gpu*/, const Batch&) {
    if (is_full) throw OutOfGpuMemory("full");
  });
  for (int n = 0; n < 3; ++n) EXPECT_THROW(expect_right_cast(*rig.pool, 10), OutOfGpuMemory);
  is_full = false;
  expect_right_cast(*rig.pool, 10);
  EXPECT_EQ(rig.pool->device(), "spy, spy, spy");
}

TEST(GpuPool, UsesAnOverdueGpuAgainOnceItHasFinishedEvenIfItWasGivenUp) {
  for (const bool is_given_up : {false, true}) {
    std::atomic<bool> hangs = true;
    const auto hook = [&](int gpu, const Batch&) {
      if (gpu == 0 && hangs) throw GpuOverdue("late");
    };
    const PoolRig rig(true, hook, std::chrono::milliseconds(is_given_up ? 100 : 1000000));
    expect_right_cast(*rig.pool, 10);
    EXPECT_EQ(rig.rescues, 1);
    rig.wait_for(is_given_up ? "spy (lost), spy, spy" : "spy (overdue), spy, spy");
    hangs = false;
    rig.wait_for("spy, spy, spy");
  }
}

TEST(GpuPool, ReportsACallThatNeverReturns) {
  Gate gate;
  PoolRig rig(false, [&](int /*gpu*/, const Batch&) { gate.pass(); }, std::chrono::milliseconds(1));
  auto call = std::async(std::launch::async, [&] { expect_right_cast(*rig.pool, 10); });
  EXPECT_EQ(rig.stuck.get_future().wait_for(std::chrono::seconds(30)), std::future_status::ready);
  gate.open();
  call.get();
}

TEST(GpuPool, TriesAgainAfterAPassingFaultAndKeepsAGpuThatOneBatchDoesNotFit) {
  int calls = 0;
  const PoolRig rig(true, [&](int /*gpu*/, const Batch& batch) {
    const bool is_large = !batch.casts.empty() && batch.casts[0].ray_count == 500;
    if (++calls == 1 || is_large) throw BackendError("out of memory");
  });
  expect_right_cast(*rig.pool, 10);
  EXPECT_EQ(rig.faults, 1);
  EXPECT_THROW(expect_right_cast(*rig.pool, 500), BackendError);
  EXPECT_THAT(rig.left_after_losses, testing::IsEmpty());
}

/// The reference, whose outputs are then spoilt.
class Spoiler final : public WrappedBackend {
 public:
  explicit Spoiler(std::function<void(const Batch&)> spoil)
      : WrappedBackend(std::make_unique<ReferenceBackend>()), spoil_(std::move(spoil)) {}

  void run(const Batch& batch) override {
    inner_->run(batch);
    spoil_(batch);
  }

 private:
  std::function<void(const Batch&)> spoil_;
};

TEST(Audit, FindsAChangeInAnyOutputAndAnswersWithTheReference) {
  // Each is tried on the first batch that has work of its kind.
  const auto has_work = [](const Batch& b, const std::string& kind) {
    if (kind == "flights") return !b.flights.empty();
    if (kind == "blasts") return !b.blasts.empty();
    if (kind == "raw rays") return !b.casts.empty();
    return kind == "a sight query" ? !b.sights.empty() : !b.fires.empty();
  };
  const std::vector<std::pair<std::string, std::function<void(const Batch&)>>> spoilers{
      {"flights",
       [](const Batch& b) { b.flights[0].output->flights.back().motion.position.x += 1; }},
      {"flights", [](const Batch& b) { b.flights[0].output->hits.emplace_back(); }},
      {"blasts", [](const Batch& b) { b.blasts[0].victims->emplace_back(); }},
      {"none", [](const Batch&) {}},
      {"shots", [](const Batch& b) { b.fires[0].output->rays.pop_back(); }},
      {"shots", [](const Batch& b) { b.fires[0].output->shots.back().bloom += 1; }},
      {"raw rays", [](const Batch& b) { b.casts[0].columns.distances[19] += 1; }},
      {"raw rays", [](const Batch& b) { ++b.casts[0].columns.entities[19]; }},
      {"raw rays", [](const Batch& b) { ++b.casts[0].columns.parts[19]; }},
      {"raw rays", [](const Batch& b) { ++b.casts[0].columns.triangles[19]; }},
      {"raw rays", [](const Batch& b) { b.casts[0].columns.normals[59] += 1; }},
      {"a sight query", [](const Batch& b) { b.sights[0].seen[1] ^= 1U; }}};
  const ConformanceScene scene =
      arena_scene(0, {.shots = 200, .rays = 20, .players = 4, .viewers = 2});
  ASSERT_FALSE(scene.cast.any_hit);
  for (const auto& spoiler : spoilers) {
    const std::string& expected = spoiler.first;
    bool is_spoilt = false;
    const auto spoil_once = [&](const Batch& batch) {
      if (has_work(batch, expected) && !std::exchange(is_spoilt, true)) spoiler.second(batch);
    };
    std::string reports;
    AuditedBackend backend(std::make_unique<Spoiler>(spoil_once), 1,
                           [&](const auto& found) { reports += found.value_or(""); });
    ConformanceRun run(scene);
    run.job().run(backend);
    EXPECT_EQ(reports.empty() ? "none" : reports, expected);
    EXPECT_EQ(difference_from_reference(run, scene), "");
  }
}

TEST(Audit, TakesItsFractionOfEachMatchThoughTheyTickInTurn) {
  constexpr int kMatches = 10;
  int match = 0;
  int audits[kMatches] = {};
  AuditedBackend backend(std::make_unique<ReferenceBackend>(), 0.1,
                         [&](const auto&) { ++audits[match]; });
  for (int tick = 0; tick < 1000; ++tick) {
    for (match = 0; match < kMatches; ++match) backend.run({});
  }
  for (const int count : audits) EXPECT_NEAR(count, 100, 10);
}

TEST(CudaGpus, AreAllUsed) {
  uint32_t visible = 0;
  try {
    visible = count_cuda_devices();
  } catch (const BackendError& error) {
    GTEST_SKIP() << error.what();
  }
  std::set<uint32_t> used;
  BackendOptions options;
  options.events.make_meter = [&](const std::string&, std::optional<uint32_t> gpu) {
    return [&used, gpu](const Batch&, auto) { used.insert(gpu.value()); };
  };
  const SelectedBackend selected = select_backend("cuda", options);
  for (uint32_t n = 0; n < visible; ++n) expect_right_cast(*selected.backend, 10);
  EXPECT_EQ(selected.gpus, visible);
  EXPECT_EQ(used.size(), visible);
}

TEST(Crossover, IsWhereTheTwoLinesMeet) {
  // The host takes 100 ns a ray. The device takes 90 us, and then 10 ns a ray.
  EXPECT_NEAR(static_cast<double>(crossover_of({100, 10e-6, 91e-6}, {10000, 1000e-6, 190e-6})),
              1000, 1);
  EXPECT_EQ(crossover_of({100, 10e-6, 91e-6}, {10000, 1000e-6, 2000e-6}), kNeverOffload);
  EXPECT_EQ(crossover_of({100, 10e-6, 5e-6}, {10000, 1000e-6, 100e-6}), 100U);
}

TEST(MakeBackend, GivesTheBackendThatWasNamedOrFails) {
  EXPECT_EQ(make_backend("reference")->name(), "reference");
  EXPECT_EQ(make_backend("cpu")->name(), "cpu");
  EXPECT_THROW((void)make_backend("abacus"), BackendError);
}

}  // namespace
}  // namespace salvo
