#include <gmock/gmock.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <thread>

#include "host/budget/machine_memory.h"
#include "host/budget/work_meter.h"

namespace salvo {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Budget : public testing::Test {
 protected:
  /// A stream that has all it can get.
  Reservation& hoarder(Reservation::Evict evict = nullptr) {
    Reservation& added = streams_.emplace_back(budget_, MemoryUse::kStream, std::move(evict));
    added.settle(added.allowed_of(1000000));
    return added;
  }

  std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>(3200);
  std::deque<Reservation> streams_;
};

TEST_F(Budget, HoardersThatKeepAskingEndUpEqualAndLeaveAsMuchFree) {
  EXPECT_EQ(hoarder().bytes(), 1600);
  EXPECT_EQ(hoarder().bytes(), 800);
  EXPECT_EQ(hoarder().bytes(), 400);
  for (int round = 0; round < 20; ++round) {
    for (Reservation& each : streams_) each.settle(each.allowed_of(1000000));
  }
  for (const Reservation& each : streams_)
    EXPECT_NEAR(static_cast<double>(each.bytes()), 3200.0 / 4, 1);
}

TEST_F(Budget, AllCallsTogetherLeaveAQuarter) {
  Reservation first(budget_, MemoryUse::kCall);
  Reservation second(budget_, MemoryUse::kCall);
  EXPECT_THAT([&] { first.grow_to(2401); }, ThrowsMessage<MemoryRefused>(HasSubstr("split it")));
  first.grow_to(2000);
  EXPECT_THAT([&] { second.grow_to(401); }, ThrowsMessage<MemoryRefused>(HasSubstr("try again")));
  second.grow_to(400);
  EXPECT_EQ(budget_->usage().request_bytes(), 2400);
}

TEST_F(Budget, TheGreediestIsTrimmedForASmallerOneAndNeverBelowIt) {
  Reservation& large = hoarder();
  large.offer_trim([](size_t& /*bytes*/) { return nullptr; });
  Reservation small(budget_, MemoryUse::kStream);
  small.grow_to(800);
  EXPECT_EQ(large.bytes(), 1600);
  small.grow_to(900);
  EXPECT_EQ(large.bytes(), 3200 - 2 * 900);
  EXPECT_EQ(small.allowed_of(1300), (3200 - 1300) / 2);
  EXPECT_EQ(large.bytes(), 1300);
}

TEST_F(Budget, OneThatCannotBeTrimmedIsEndedForAFarSmallerOneWhichNeedNotWait) {
  std::vector<std::string> causes(4);
  for (std::string& cause : causes) (void)hoarder([&](const std::string& given) { cause = given; });
  // They hold 1600, 800, 400 and 200, so a tick's fair share is 150.
  Reservation tick(budget_, MemoryUse::kTick);
  tick.grow_to(100);
  Reservation other(budget_, MemoryUse::kTick);
  other.grow_to(90);
  EXPECT_THAT(causes, testing::ElementsAre(HasSubstr("it held 1600 bytes"), "", "", ""));
  EXPECT_EQ(budget_->usage().evictions, 1);
}

TEST_F(Budget, AnAnswerThatIsNotReadInTimeIsEvictedOnce) {
  int evictions[2] = {};
  Reservation stalled(budget_, MemoryUse::kCall, [&](const std::string&) { ++evictions[0]; });
  Reservation read(budget_, MemoryUse::kTick, [&](const std::string&) { ++evictions[1]; });
  for (Reservation* each : {&stalled, &read}) each->expire_at({});
  read.settle(0);
  for (int n = 0; n < 2; ++n) budget_->evict_expired();
  EXPECT_THAT(evictions, testing::ElementsAre(1, 0));
}

TEST(MachineMemory, IsTheLeastLimitOfACgroupAndThoseAboveIt) {
  namespace fs = std::filesystem;
  const fs::path root = testing::TempDir() + "salvo_cgroup_" + std::to_string(getpid());
  const auto put = [&](const std::string& name, const std::string& text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  put("proc/self/cgroup", "0::/pods/one\n");
  put("sys/fs/cgroup/pods/one/memory.max", "max\n");
  put("sys/fs/cgroup/pods/memory.max", "5000000\n");
  EXPECT_EQ(available_memory_bytes(root), 5000000);
  // In a container with version 1, its own cgroup is what is mounted.
  put("proc/self/cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000000\n");
  EXPECT_EQ(available_memory_bytes(root), 7000000);
  fs::remove_all(root);
}

[[noreturn]] void work_for_ever() {
  while (true) count_steps(1);
}

TEST(WorkMeters, StopWorkOnceItHasHadItsCpuTimeAndNotForSleeping) {
  using namespace std::chrono_literals;
  const WorkMeter meter({5ms});
  std::this_thread::sleep_for(20ms);
  EXPECT_NO_THROW(count_steps(2 * kStepsPerCheck));
  EXPECT_THROW(work_for_ever(), Outrun);
  EXPECT_GE(meter.used(), 5ms);
}

TEST(WorkMeters, StopWorkThatIsCancelledButNotWithinAnotherMeterOrAfterwards) {
  const std::atomic<bool> cancelled = true;
  {
    const WorkMeter outer({.interest = {.cancelled = &cancelled}});
    {
      const WorkMeter inner({});
      EXPECT_NO_THROW(count_steps(2 * kStepsPerCheck));
    }
    EXPECT_THROW(work_for_ever(), Lapsed);
  }
  EXPECT_NO_THROW(count_steps(2 * kStepsPerCheck));
}

}  // namespace
}  // namespace salvo
