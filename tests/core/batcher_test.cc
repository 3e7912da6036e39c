#include "host/schedule/batcher.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <future>

#include "host/pipeline/cost.h"
#include "tests/core/spy_backend.h"

namespace salvo {
namespace {

constexpr ConformanceSize kSmallJob{.shots = 10, .rays = 10, .players = 4, .viewers = 1};
constexpr ConformanceSize kLargeJob{.shots = 600, .rays = 600};

struct Submitted {
  Submitted(Batcher& batcher, uint64_t seed, const ConformanceSize& size, bool is_tick = false,
            Interest interest = {})
      : scene(arena_scene(seed, size)), run(scene) {
    const auto promise = std::make_shared<std::promise<Ending>>();
    ending = promise->get_future();
    batcher.submit({&run.job(), is_tick, interest,
                    [promise](Ending how, const std::string&) { promise->set_value(how); }});
  }

  void expect_right_answer() {
    ASSERT_EQ(ending.get(), Ending::kDone);
    EXPECT_EQ(difference_from_reference(run, scene), "");
  }

  ConformanceScene scene;
  ConformanceRun run;
  std::future<Ending> ending;
};

/// Occupies both of the threads that a lane has for an offloaded backend.
void occupy_urgent_lane(Batcher& batcher, Gate& gate, std::deque<Submitted>& jobs) {
  for (int n = 1; n <= 2; ++n) {
    jobs.emplace_back(batcher, n, kSmallJob);
    gate.wait_for_arrivals(n);
  }
}

TEST(Batcher, KeepsTwoBatchesInFlightForEachGpuAndReportsEachJobsWaitOnce) {
  Gate gate;
  std::atomic<int> waits = 0;
  SpyBackend backend([&](const Batch&) { gate.pass(); }, true);
  Batcher batcher(backend, {.slice_cost = 5, .gpus = 3, .on_wait = [&](bool, auto) { ++waits; }});
  std::deque<Submitted> jobs;
  for (int n = 1; n <= 6; ++n) {
    jobs.emplace_back(batcher, n, kSmallJob);
    gate.wait_for_arrivals(n);
  }
  gate.open();
  for (Submitted& job : jobs) job.expect_right_answer();
  EXPECT_EQ(waits, 6);
}

TEST(Batcher, SlicesOfAnySizeGiveTheSameBytesThoughTheyCutBursts) {
  for (const size_t slice_cost : {1, 37, 1000}) {
    std::atomic<size_t> batches = 0;
    SpyBackend backend([&](const Batch&) { ++batches; });
    Batcher batcher(backend, {.slice_cost = slice_cost});
    Submitted(batcher, slice_cost, kLargeJob).expect_right_answer();
    EXPECT_GT(batches, 5U);
  }
}

TEST(Batcher, TakesAllThatWaitsAsOneBatch) {
  Gate gate;
  std::atomic<bool> saw_all = false;
  SpyBackend backend(
      [&](const Batch& batch) {
        if (batch.fires.size() == 20) saw_all = true;
        gate.pass();
      },
      true);
  Batcher batcher(backend, {});
  std::deque<Submitted> jobs;
  occupy_urgent_lane(batcher, gate, jobs);
  for (int n = 0; n < 20; ++n) jobs.emplace_back(batcher, n, kSmallJob);
  gate.open();
  for (Submitted& job : jobs) job.expect_right_answer();
  EXPECT_TRUE(saw_all);
}

TEST(Batcher, TicksOfAnySizePassALargeRequest) {
  Gate gate;
  std::atomic<bool> is_first = true;
  SpyBackend backend([&](const Batch&) {
    if (is_first.exchange(false)) gate.pass();
  });
  Batcher batcher(backend, {});
  Submitted large(batcher, 1, kLargeJob);
  gate.wait_for_arrivals(1);
  Submitted(batcher, 2, kSmallJob, true).expect_right_answer();
  Submitted(batcher, 3, kLargeJob, true).expect_right_answer();
  gate.open();
  large.expect_right_answer();
}

TEST(Batcher, DropsCancelledAndLateWorkUnrunAndRefusesWhenFull) {
  Gate gate;
  std::atomic<size_t> tasks = 0;
  SpyBackend backend(
      [&](const Batch& batch) {
        tasks += batch.fires.size();
        gate.pass();
      },
      true);
  Batcher batcher(backend, {.max_waiting = 2});
  std::deque<Submitted> jobs;
  occupy_urgent_lane(batcher, gate, jobs);
  std::atomic<bool> cancelled = false;
  Submitted unwanted(batcher, 3, kSmallJob, false, {.cancelled = &cancelled});
  Submitted late(batcher, 4, kSmallJob, false, {.deadline = std::chrono::steady_clock::now()});
  EXPECT_EQ(Submitted(batcher, 5, kSmallJob).ending.get(), Ending::kQueueFull);
  cancelled = true;
  gate.open();
  EXPECT_EQ(unwanted.ending.get(), Ending::kCancelled);
  EXPECT_EQ(late.ending.get(), Ending::kDeadlinePassed);
  for (Submitted& job : jobs) job.expect_right_answer();
  EXPECT_EQ(tasks, 2U);
}

TEST(Batcher, OneJobsFailureSparesTheRestOfItsBatch) {
  constexpr uint32_t kFatalShots = 13;
  Gate gate;
  SpyBackend backend(
      [&](const Batch& batch) {
        gate.pass();
        for (const FireTask& task : batch.fires) {
          if (task.shots.size == kFatalShots) throw BackendError("out of memory");
        }
      },
      true);
  Batcher batcher(backend, {});
  std::deque<Submitted> jobs;
  occupy_urgent_lane(batcher, gate, jobs);
  jobs.emplace_back(batcher, 3, kSmallJob);
  Submitted fatal(batcher, 4, {.shots = kFatalShots, .viewers = 0});
  jobs.emplace_back(batcher, 5, kSmallJob);
  gate.open();
  EXPECT_EQ(fatal.ending.get(), Ending::kFailed);
  for (Submitted& job : jobs) job.expect_right_answer();
}

TEST(Batcher, TakesTheCpusSliceSizeAndThreadsOnceTheGpuIsLost) {
  constexpr ConformanceSize kManyRays{.rays = 10000, .viewers = 0};
  Gate gate;
  gate.open();
  std::atomic<Gate*> held = &gate;
  std::atomic<size_t> last_largest = 0;
  SpyBackend backend(
      [&](const Batch& batch) {
        if (cost_of(batch) > 5000) last_largest = cost_of(batch);
        held.load()->pass();
      },
      true);
  Gate closed;
  Batcher batcher(backend, {.cores = 3, .small_cost = 1});
  Submitted(batcher, 1, kManyRays, true).expect_right_answer();
  EXPECT_EQ(last_largest, 10000);

  backend.lose_gpu();
  held = &closed;
  std::deque<Submitted> jobs;
  for (int n = 1; n <= 3; ++n) jobs.emplace_back(batcher, n, kManyRays, true);
  closed.wait_for_arrivals(3);
  EXPECT_EQ(last_largest, 8192);
  closed.open();
  for (Submitted& job : jobs) job.expect_right_answer();
}

TEST(Batcher, ASliceThatOutrunsEachLaneIsBegunAgainAtLowPriorityAndOffTheGpu) {
  std::vector<std::tuple<bool, bool, bool>> attempts;
  SpyBackend backend([&](const Batch& batch) {
    attempts.emplace_back(batch.is_urgent, batch.avoids_gpu,
                          getpriority(PRIO_PROCESS, gettid()) >= 10);
    while (attempts.size() < 3) count_steps(1);
  });
  Batcher batcher(backend, {});
  Submitted(batcher, 1, {.rays = 10, .viewers = 0}, true).expect_right_answer();
  const bool is_low = getpriority(PRIO_PROCESS, gettid()) >= 10;
  EXPECT_EQ(attempts,
            (decltype(attempts){{true, false, is_low}, {true, true, is_low}, {false, true, true}}));
}

}  // namespace
}  // namespace salvo
