#include "host/threads/thread_pool.h"

#include <algorithm>

#include "host/threads/background.h"
#include "host/threads/float_mode.h"

namespace salvo {

ThreadPool::ThreadPool(uint32_t helpers) {
  try {
    for (uint32_t thread = 1; thread <= helpers; ++thread) {
      helpers_.emplace_back([this, thread] { help(thread); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::run(Loop& loop) {
  if (loop.count == 0) return;
  std::unique_lock lock(mutex_);
  open_loops_.push_back(&loop);
  for (size_t woken = 0; woken < std::min(loop.count - 1, helpers_.size()); ++woken) {
    has_work_.notify_one();
  }
  while (loop.next < loop.count) run_next(loop, 0, lock);
  loop.idle.wait(lock, [&] { return loop.running == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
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
  if (failure) loop.failure = std::move(failure);
  if (--loop.running == 0) loop.idle.notify_one();
}

void ThreadPool::help(uint32_t thread) {
  become_background_thread();
  const StandardFloatMode mode;
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return stopping_ || !open_loops_.empty(); });
    if (stopping_) return;
    run_next(*open_loops_[turn_++ % open_loops_.size()], thread, lock);
  }
}

}  // namespace salvo
