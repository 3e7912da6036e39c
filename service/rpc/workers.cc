#include "service/rpc/workers.h"

#include "host/threads/background.h"
#include "service/engine/engine.h"

namespace salvo {

Workers::Workers(unsigned threads, bool background, size_t max_waiting)
    : max_waiting_(max_waiting) {
  for (unsigned i = 0; i < threads; ++i) {
    threads_.emplace_back([this, background] {
      if (background) become_background_thread();
      serve();
    });
  }
}

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= max_waiting_) throw error_of(Ending::kQueueFull);
  waiting_.push_back(std::move(task));
  has_work_.notify_one();
}

void Workers::post_first(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  waiting_.push_front(std::move(task));
  has_work_.notify_one();
}

void Workers::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const std::function<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace salvo
