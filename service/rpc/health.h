#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

namespace salvo {

/// Whether a server should be sent work. The state never improves. It is thread-safe.
class Health {
 public:
  enum class State : uint8_t {
    kServing,
    kDraining,  ///< Not ready, but alive.
    kBroken,    ///< The backend can answer nothing more, and only a restart will help.
  };

  [[nodiscard]] State state() const { return state_; }
  void worsen_to(State state);

  /// `on_change` is called after each change, until `unsubscribe` returns.
  void subscribe(const void* subscriber, std::function<void()> on_change);
  void unsubscribe(const void* subscriber);

 private:
  std::atomic<State> state_ = State::kServing;
  std::mutex mutex_;
  std::map<const void*, std::function<void()>> subscribers_;
};

}  // namespace salvo
