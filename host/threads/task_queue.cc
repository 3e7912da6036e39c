#include "host/threads/task_queue.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <system_error>
#include <utility>

namespace salvo {
namespace {

constexpr std::chrono::seconds kSpareThreadIdle{1};

void lower_thread_priority() {
  constexpr int kNiceness = 10;
  // On Linux each thread has its own priority. If it cannot be changed, only latency suffers.
  const auto self = static_cast<id_t>(gettid());
  (void)setpriority(PRIO_PROCESS, self, std::max(getpriority(PRIO_PROCESS, self), kNiceness));
}

}  // namespace

std::thread start_thread(std::function<void()> body) {
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error& error) {
    throw std::runtime_error("cannot start a thread, for a limit on processes or on memory: " +
                             error.code().message());
  }
}

TaskQueue::TaskQueue(uint32_t threads, Priority priority, size_t most_threads)
    : priority_(priority), most_threads_(most_threads) {
  try {
    const std::lock_guard lock(mutex_);
    for (uint32_t i = 0; i < threads; ++i) add_thread(false);
  } catch (...) {
    finish();
    throw;
  }
}

void TaskQueue::add_thread(bool is_spare) {
  Threads added(1);
  added.front() = start_thread([this, is_spare, self = added.begin()] {
    if (priority_ == Priority::kBackground) lower_thread_priority();
    run_tasks(self, is_spare);
  });
  threads_.splice(threads_.end(), added);
}

void TaskQueue::wake_a_thread() noexcept {
  has_work_.notify_one();
  if (stopping_ || threads_.size() >= std::min(most_threads_, running_ + waiting_.size())) return;
  try {
    add_thread(true);
  } catch (const std::exception&) {
    return;  // The task waits for one of the others.
  }
}

TaskQueue::~TaskQueue() { finish(); }

void TaskQueue::post(Task task) {
  (void)try_post(std::move(task), std::numeric_limits<size_t>::max());
}

// Both of these notify under the lock: once a task can start, it may cause the queue's destruction.

void TaskQueue::post_first(Task task) {
  const std::lock_guard lock(mutex_);
  waiting_.push_front(std::move(task));
  wake_a_thread();
}

bool TaskQueue::try_post(Task task, size_t max_waiting) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= max_waiting) return false;
  waiting_.push_back(std::move(task));
  wake_a_thread();
  return true;
}

void TaskQueue::run_tasks(Threads::iterator self, bool is_spare) {
  const auto is_needed = [this] { return stopping_ || !waiting_.empty(); };
  std::unique_lock lock(mutex_);
  while (!is_spare || has_work_.wait_for(lock, kSpareThreadIdle, is_needed)) {
    has_work_.wait(lock, is_needed);
    if (waiting_.empty()) return;
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    ++running_;
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    --running_;
  }
  std::thread earlier = std::exchange(last_ended_, std::move(*self));
  threads_.erase(self);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void TaskQueue::finish() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  if (last_ended_.joinable()) last_ended_.join();
}

}  // namespace salvo
