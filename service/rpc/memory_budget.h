#pragma once

#include <atomic>
#include <cstddef>

namespace salvo {

/// What all requests in flight may take together. Any thread may use it.
class MemoryBudget {
 public:
  explicit MemoryBudget(size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  [[nodiscard]] size_t used_bytes() const { return used_bytes_; }

 private:
  friend class Reservation;

  size_t limit_bytes_;
  std::atomic<size_t> used_bytes_ = 0;
};

/// One request's part of a budget. The last eighth of the budget is for ticks of a usual size, so
/// that no flood of other requests starves a match.
class Reservation {
 public:
  Reservation(MemoryBudget& budget, bool is_tick) : budget_(budget), is_tick_(is_tick) {}
  ~Reservation() { settle(0); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  /// Makes it `bytes` in all, unless it is larger already. Throws RESOURCE_EXHAUSTED.
  void grow_to(size_t bytes);
  void grow_by(size_t bytes) { grow_to(bytes_ + bytes); }

  /// The same for a request that must wait before its full need is known. It is also refused once
  /// half of the budget is used, or else those that wait would leave no room for any to start.
  void join_queue(size_t bytes);

  /// Sets it to `bytes` with no check, for memory that is already allocated.
  void settle(size_t bytes);

 private:
  MemoryBudget& budget_;
  bool is_tick_;
  size_t bytes_ = 0;
};

}  // namespace salvo
