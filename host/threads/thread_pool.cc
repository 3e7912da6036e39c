#include "host/threads/thread_pool.h"

#include "host/threads/float_mode.h"

namespace salvo {

ThreadPool::ThreadPool(uint32_t helpers, Priority priority) : helpers_(helpers, priority) {
  for (uint32_t helper = helpers; helper > 0; --helper) idle_helpers_.push_back(helper);
}

void ThreadPool::run(Loop& loop) {
  if (loop.count == 0) return;
  std::unique_lock lock(mutex_);
  open_loops_.push_back(&loop);
  start_helpers(loop.count - 1);
  while (loop.next < loop.count) run_next(loop, 0, lock);
  loop.idle.wait(lock, [&] { return loop.running == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::start_helpers(size_t count) {
  try {
    for (; count > 0 && !idle_helpers_.empty(); --count) {
      helpers_.post([this, helper = idle_helpers_.back()] { help(helper); });
      idle_helpers_.pop_back();
    }
  } catch (const std::bad_alloc&) {
    return;  // The caller can finish its loop alone.
  }
}

void ThreadPool::run_next(Loop& loop, uint32_t thread, std::unique_lock<std::mutex>& lock) {
  const size_t index = loop.next++;
  if (loop.next == loop.count) std::erase(open_loops_, &loop);
  ++loop.running;
  lock.unlock();
  std::exception_ptr failure;
  try {
    loop.call(loop.body, index, thread);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure && !loop.failure) {
    loop.failure = std::move(failure);
    loop.next = loop.count;
    std::erase(open_loops_, &loop);
  }
  if (--loop.running == 0) loop.idle.notify_one();
}

/// A helper belongs to no one loop, so a caller need not wait for a helper that starts late.
void ThreadPool::help(uint32_t helper) {
  const StandardFloatMode mode;
  std::unique_lock lock(mutex_);
  while (!open_loops_.empty()) run_next(*open_loops_[turn_++ % open_loops_.size()], helper, lock);
  idle_helpers_.push_back(helper);  // Within the capacity that the constructor left.
}

}  // namespace salvo
