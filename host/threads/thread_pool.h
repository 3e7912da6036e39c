#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "host/threads/task_queue.h"

namespace salvo {

/// A parallel for loop. A caller works on its own loop only, so it never waits for another's.
/// It does wait for a helper that is at work on its own, so give urgent loops a pool at their
/// priority.
class ThreadPool {
 public:
  explicit ThreadPool(uint32_t helpers, Priority priority = Priority::kBackground);

  /// Calls `body(index, thread)` for each index below `count`, where `thread` is 0 for the caller
  /// and counts the helpers from 1. If a call throws, so does this, once no call is running.
  /// Several threads may call it at once.
  template <class Body>
  void for_each(size_t count, const Body& body) {
    Loop loop{count, &body, [](const void* erased, size_t index, uint32_t thread) {
                (*static_cast<const Body*>(erased))(index, thread);
              }};
    run(loop);
  }

 private:
  struct Loop {
    size_t count;
    const void* body;
    void (*call)(const void* body, size_t index, uint32_t thread);
    size_t next = 0;
    uint32_t running = 0;
    std::exception_ptr failure;
    std::condition_variable idle;
  };

  void run(Loop& loop);
  void start_helpers(size_t count);
  void run_next(Loop& loop, uint32_t thread, std::unique_lock<std::mutex>& lock);
  void help(uint32_t helper);

  std::mutex mutex_;
  std::vector<Loop*> open_loops_;  ///< Those with indices left.
  size_t turn_ = 0;
  std::vector<uint32_t> idle_helpers_;  ///< The `thread` numbers that no posted task holds.
  TaskQueue helpers_;                   ///< Last, because its tasks use the other members.
};

}  // namespace salvo
