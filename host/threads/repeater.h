#pragma once

#include <chrono>

#include "host/threads/task_queue.h"

namespace salvo {

/// Calls a task again and again on a thread of its own, for as long as it lives.
class Repeater {
 public:
  /// A call that runs out of memory is skipped. The task must throw nothing else.
  Repeater(std::chrono::steady_clock::duration pause, std::function<void()> task);
  ~Repeater();
  Repeater(const Repeater&) = delete;
  Repeater& operator=(const Repeater&) = delete;

 private:
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopped_ = false;
  std::thread thread_;
};

}  // namespace salvo
