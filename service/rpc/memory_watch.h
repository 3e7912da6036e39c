// Keeps a server's resident memory under its limit, with what no reservation can count.
#pragma once

#include "host/budget/memory_budget.h"
#include "service/engine/limits.h"
#include "service/rpc/connections.h"
#include "service/rpc/server_observer.h"

namespace salvo {

/// How the limit on memory is divided. An eighth is left for the allocator's waste, connections,
/// threads' own buffers and the queue of recordings.
struct MemoryShares {
  /// `resident` is what the process holds before it serves, without meshes. Throws
  /// std::runtime_error if that leaves too little.
  MemoryShares(const Limits& limits, size_t resident);

  size_t arriving_bytes;  ///< For messages that gRPC has begun to receive.
  size_t reserved_bytes;  ///< For meshes, requests and streams.
  size_t unauthenticated_connections;
};

/// The queue of recordings may have this much of the limit.
[[nodiscard]] inline size_t recorder_share(const Limits& limits) {
  return limits.memory_bytes / 32;
}

class MemoryWatch {
 public:
  static constexpr std::chrono::milliseconds kPause{10};

  MemoryWatch(MemoryBudget& budget, Connections& connections, size_t arriving_bytes,
              ServerObserver* observer)
      : budget_(budget),
        connections_(connections),
        arriving_bytes_(arriving_bytes),
        observer_(observer) {}

  /// Call it after each pause, on one thread.
  void check();

 private:
  using Clock = std::chrono::steady_clock;

  MemoryBudget& budget_;
  Connections& connections_;
  size_t arriving_bytes_;
  ServerObserver* observer_;
  size_t least_resident_ = 0;  ///< Since connections were last counted.
  Clock::time_point next_count_;
  Clock::time_point next_release_;
};

}  // namespace salvo
