#include "host/threads/thread_pool.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <latch>

namespace salvo::test {
namespace {

TEST(ThreadPool, RunsEachIndexOnce) {
  ThreadPool pool(3);
  std::vector<int> runs(5000);
  pool.for_each(runs.size(), [&](size_t index, uint32_t /*thread*/) { ++runs[index]; });
  EXPECT_EQ(std::ranges::count(runs, 1), 5000);
}

TEST(ThreadPool, EveryHelperJoinsEachLoopUnderANumberOfItsOwn) {
  ThreadPool pool(3);
  for (int loop = 0; loop < 20; ++loop) {
    std::latch all_running(4);
    std::vector<uint32_t> threads(4);
    pool.for_each(4, [&](size_t index, uint32_t thread) {
      threads[index] = thread;
      all_running.arrive_and_wait();
    });
    std::ranges::sort(threads);
    EXPECT_EQ(threads, (std::vector<uint32_t>{0, 1, 2, 3}));
  }
}

TEST(ThreadPool, HelpersTakePartAtThePriorityOfTheirPool) {
  const int own = getpriority(PRIO_PROCESS, gettid());
  for (const Priority priority : {Priority::kNormal, Priority::kBackground}) {
    ThreadPool pool(1, priority);
    std::latch both_running(2);
    int niceness[2] = {};
    pool.for_each(2, [&](size_t /*index*/, uint32_t thread) {
      both_running.arrive_and_wait();
      niceness[thread] = getpriority(PRIO_PROCESS, gettid());
    });
    EXPECT_EQ(niceness[0], own);
    EXPECT_EQ(niceness[1], priority == Priority::kNormal ? own : std::max(own, 10));
  }
}

TEST(ThreadPool, ALoopEndsWhileAnotherHoldsEveryHelper) {
  ThreadPool pool(1);
  std::latch both_held(2);
  std::latch release(1);
  std::thread holder([&] {
    pool.for_each(2, [&](size_t /*index*/, uint32_t /*thread*/) {
      both_held.count_down();
      release.wait();
    });
  });
  both_held.wait();
  int by_caller = 0;
  pool.for_each(10, [&](size_t /*index*/, uint32_t thread) { by_caller += thread == 0 ? 1 : 0; });
  release.count_down();
  holder.join();
  EXPECT_EQ(by_caller, 10);
}

TEST(ThreadPool, AHelpersExceptionReachesTheCallerAndThePoolGoesOn) {
  ThreadPool pool(1);
  std::latch both_running(2);
  const auto fail_on_helper = [&](size_t /*index*/, uint32_t thread) {
    both_running.arrive_and_wait();
    if (thread != 0) throw std::bad_alloc();
  };
  EXPECT_THROW(pool.for_each(2, fail_on_helper), std::bad_alloc);
  std::atomic<int> runs = 0;
  pool.for_each(100, [&](size_t /*index*/, uint32_t /*thread*/) { ++runs; });
  EXPECT_EQ(runs, 100);
}

}  // namespace
}  // namespace salvo::test
