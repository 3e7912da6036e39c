// One limit for all the memory that clients can make a process hold.
//
// It is shared by a dynamic threshold, as a switch shares its buffers (Choudhury and Hahne 1998):
// whoever grows must leave free a fixed part of what the others have left. So a hoarder is stopped
// while there is still room for anyone smaller.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace salvo {

enum class MemoryUse : uint8_t {
  kCall,    ///< A one-shot request and its response. All of them grow as one holder.
  kTick,    ///< A stream's request and its response.
  kStream,  ///< What a stream keeps between ticks.
  kMeshes,
};

inline constexpr std::array kMemoryUseNames{"calls", "ticks", "streams", "meshes"};

/// The message is for the client, and names the limit.
class MemoryRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Reservation;

/// Any thread may use it and its reservations.
class MemoryBudget {
 public:
  struct Usage {
    std::array<size_t, kMemoryUseNames.size()> bytes{};
    size_t trims = 0;      ///< Times that a stream got less than it wanted.
    size_t evictions = 0;  ///< Streams and calls that were ended.

    [[nodiscard]] size_t of(MemoryUse use) const { return bytes[static_cast<size_t>(use)]; }
    [[nodiscard]] size_t request_bytes() const {
      return of(MemoryUse::kCall) + of(MemoryUse::kTick);
    }
  };

  explicit MemoryBudget(size_t limit_bytes) : limit_bytes_(limit_bytes), room_(limit_bytes) {}

  /// Leaves reservations only `room_bytes` of the limit, and calls and ticks `request_bytes`.
  void restrict_to(size_t room_bytes, size_t request_bytes);

  [[nodiscard]] size_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] Usage usage() const;

  /// Evicts those whose `expire_at` has passed.
  void evict_expired();

 private:
  friend class Reservation;
  struct Afterwards;

  [[nodiscard]] size_t holder_bytes(const Reservation& own) const;
  [[nodiscard]] size_t fair_bytes(const Reservation& own) const;
  [[nodiscard]] size_t allowed_bytes(const Reservation& own) const;
  [[nodiscard]] size_t usual_bytes() const { return room_ / 32; }
  void check_request_limit(const Reservation& own, size_t bytes) const;
  [[noreturn]] void refuse(const Reservation& own, size_t bytes) const;
  void make_room(const Reservation& own, size_t bytes, Afterwards& afterwards);
  void evict(Reservation& victim, const std::string& cause, Afterwards& afterwards);
  void resize(Reservation& own, size_t bytes);

  const size_t limit_bytes_;
  mutable std::mutex mutex_;
  size_t room_;
  size_t request_limit_ = SIZE_MAX;
  size_t used_ = 0;
  Usage usage_;
  std::list<Reservation*> reservations_;
};

class Reservation {
 public:
  /// Ends its holder, soon, for this cause. It may be called after the holder is gone.
  using Evict = std::function<void(const std::string& cause)>;
  /// Shrinks its holder toward `bytes`, and sets that to what is left. It must be quick, so it
  /// returns what is to be freed.
  using Trim = std::function<std::shared_ptr<void>(size_t& bytes)>;

  Reservation(std::shared_ptr<MemoryBudget> budget, MemoryUse use, Evict evict = nullptr);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  [[nodiscard]] const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }
  [[nodiscard]] size_t bytes() const;

  /// Makes it `bytes` in all, unless it is larger already. Throws MemoryRefused.
  void grow_to(size_t bytes) { grow(bytes, 0); }
  void grow_by(size_t bytes) { grow(0, bytes); }

  /// The same for a request that must wait before its full need is known. It is also refused once
  /// requests hold half of what they may, or those that wait would leave none room to start.
  void join_queue(size_t bytes);

  /// How much of `bytes` it may have in all, which can be less than it has now.
  [[nodiscard]] size_t allowed_of(size_t bytes);

  /// Sets it to `bytes` with no check, for memory that is already allocated.
  void settle(size_t bytes);

  /// While it is not null, others who need room may call it, on their threads.
  void offer_trim(Trim trim);
  void expire_at(std::chrono::steady_clock::time_point time);

 private:
  friend class MemoryBudget;

  void grow(size_t least, size_t more);
  [[nodiscard]] bool is_request() const { return use_ <= MemoryUse::kTick; }

  std::shared_ptr<MemoryBudget> budget_;
  MemoryUse use_;
  // The budget's mutex guards the rest.
  size_t bytes_ = 0;
  Evict evict_;
  bool is_evicted_ = false;
  Trim trim_;
  std::chrono::steady_clock::time_point expiry_ = std::chrono::steady_clock::time_point::max();
  std::list<Reservation*>::iterator place_;
};

}  // namespace salvo
