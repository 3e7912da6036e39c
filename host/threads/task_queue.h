#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace salvo {

enum class Priority : uint8_t {
  kNormal,
  kBackground,  ///< Normal threads, and so all ticks, get the CPU first.
};

/// Throws std::runtime_error, which says what failed, if the system has no room for it.
[[nodiscard]] std::thread start_thread(std::function<void()> body);

/// Runs tasks on threads of its own, starting them in the order they were posted. Any thread may
/// post, a task included. A task must not throw.
class TaskQueue {
 public:
  using Task = std::function<void()>;

  /// It always has `threads`. Rather than make a task wait, it starts more, up to `most_threads`;
  /// those end once they have been idle for a second.
  explicit TaskQueue(uint32_t threads, Priority priority = Priority::kNormal,
                     size_t most_threads = 0);
  /// Finishes the posted tasks, and any that they post.
  ~TaskQueue();
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;

  /// If it throws std::bad_alloc, the task was not posted.
  void post(Task task);

  /// Posts ahead of the tasks that have not started.
  void post_first(Task task);

  /// Posts unless `max_waiting` tasks have yet to start, and returns whether it did.
  [[nodiscard]] bool try_post(Task task, size_t max_waiting);

 private:
  using Threads = std::list<std::thread>;

  void add_thread(bool is_spare);
  void wake_a_thread() noexcept;
  void run_tasks(Threads::iterator self, bool is_spare);
  void finish();

  const Priority priority_;
  const size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Task> waiting_;
  size_t running_ = 0;
  bool stopping_ = false;
  Threads threads_;
  std::thread last_ended_;  ///< The next thread that ends joins it.
};

}  // namespace salvo
