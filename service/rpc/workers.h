#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace salvo {

/// Threads for parsing large requests and building BVHs, which would hold up gRPC's own threads.
class Workers {
 public:
  Workers(unsigned threads, bool background, size_t max_waiting);
  /// Finishes what was posted.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Throws RESOURCE_EXHAUSTED if the queue is full.
  void post(std::function<void()> task);

  /// For the last step of work that is in flight: it goes first, and is never refused.
  void post_first(std::function<void()> task);

 private:
  void serve();

  size_t max_waiting_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::function<void()>> waiting_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace salvo
