#include "host/threads/task_queue.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

namespace salvo {
namespace {

void lower_thread_priority() {
  constexpr int kNiceness = 10;
  // On Linux each thread has its own priority. If it cannot be changed, only latency suffers.
  const auto self = static_cast<id_t>(gettid());
  (void)setpriority(PRIO_PROCESS, self, std::max(getpriority(PRIO_PROCESS, self), kNiceness));
}

}  // namespace

TaskQueue::TaskQueue(uint32_t threads, Priority priority) {
  try {
    for (uint32_t i = 0; i < threads; ++i) {
      threads_.emplace_back([this, priority] {
        if (priority == Priority::kBackground) lower_thread_priority();
        run_tasks();
      });
    }
  } catch (...) {
    finish();
    throw;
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
  has_work_.notify_one();
}

bool TaskQueue::try_post(Task task, size_t max_waiting) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= max_waiting) return false;
  waiting_.push_back(std::move(task));
  has_work_.notify_one();
  return true;
}

void TaskQueue::run_tasks() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

void TaskQueue::finish() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace salvo
