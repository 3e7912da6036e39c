#include "host/threads/repeater.h"

namespace salvo {

Repeater::Repeater(std::chrono::steady_clock::duration pause, std::function<void()> task)
    : thread_(start_thread([this, pause, own = std::move(task)] {
        const auto is_over = [&] {
          std::unique_lock lock(mutex_);
          return stopped_.wait_for(lock, pause, [this] { return is_stopped_; });
        };
        while (!is_over()) {
          try {
            own();
          } catch (const std::bad_alloc&) {
            continue;
          }
        }
      })) {}

Repeater::~Repeater() {
  {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
  }
  stopped_.notify_one();
  thread_.join();
}

}  // namespace salvo
