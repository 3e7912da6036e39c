#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace salvo {

enum class Priority : uint8_t {
  kNormal,
  kBackground,  ///< Normal threads, and so all ticks, get the CPU first.
};

/// Runs tasks on a fixed number of threads, starting them in the order they were posted. Any thread
/// may post, a task included. A task must not throw.
class TaskQueue {
 public:
  using Task = std::function<void()>;

  explicit TaskQueue(uint32_t threads, Priority priority = Priority::kNormal);
  /// Finishes the posted tasks, and any that they post.
  ~TaskQueue();
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;

  [[nodiscard]] size_t thread_count() const { return threads_.size(); }

  /// If it throws std::bad_alloc, the task was not posted.
  void post(Task task);

  /// Posts ahead of the tasks that have not started.
  void post_first(Task task);

  /// Posts unless `max_waiting` tasks have yet to start, and returns whether it did.
  [[nodiscard]] bool try_post(Task task, size_t max_waiting);

 private:
  void run_tasks();
  void finish();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Task> waiting_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace salvo
