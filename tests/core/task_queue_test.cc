#include "host/threads/task_queue.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <string>

namespace salvo {
namespace {

TEST(TaskQueue, FinishesPostedTasksInOrderAndThoseThatTheyPost) {
  std::string order;
  std::latch all_posted(1);
  {
    TaskQueue queue(1);
    queue.post([&] {
      all_posted.wait();
      order += 'a';
      queue.post([&] { order += 'c'; });
    });
    queue.post([&] { order += 'b'; });
    all_posted.count_down();
  }
  EXPECT_EQ(order, "abc");
}

TEST(TaskQueue, BoundCountsOnlyWaitingTasksAndPostFirstIgnoresIt) {
  std::string order;
  std::latch started(1);
  std::latch release(1);
  {
    TaskQueue queue(1);
    queue.post([&] {
      started.count_down();
      release.wait();
    });
    started.wait();
    EXPECT_TRUE(queue.try_post([&] { order += 'b'; }, 1));
    EXPECT_FALSE(queue.try_post([&] { order += 'x'; }, 1));
    queue.post_first([&] { order += 'a'; });
    release.count_down();
  }
  EXPECT_EQ(order, "ab");
}

TEST(TaskQueue, OnlyBackgroundThreadsLowerTheirPriority) {
  const auto niceness_at = [](Priority priority) {
    int niceness = 0;
    TaskQueue(1, priority).post([&] { niceness = getpriority(PRIO_PROCESS, gettid()); });
    return niceness;
  };
  EXPECT_EQ(niceness_at(Priority::kNormal), getpriority(PRIO_PROCESS, gettid()));
  EXPECT_GE(niceness_at(Priority::kBackground), 10);
}

TEST(TaskQueue, StartsSpareThreadsRatherThanMakeATaskWait) {
  std::latch all_running(5);
  std::atomic<int> met = 0;
  {
    TaskQueue queue(1, Priority::kNormal, 5);
    for (int n = 0; n < 5; ++n) {
      queue.post([&] {
        all_running.arrive_and_wait();
        ++met;
      });
    }
  }
  EXPECT_EQ(met, 5);
}

}  // namespace
}  // namespace salvo
