#pragma once

#include <chrono>
#include <string>

namespace salvo {

/// In the order of `kRpcNames`.
enum class Rpc : uint8_t { kPutMesh, kFire, kPlay, kCast, kSight, kEstimate, kGetInfo, kOther };

inline constexpr const char* kRpcNames[] = {"PutMesh", "Fire",     "Play",    "Cast",
                                            "Sight",   "Estimate", "GetInfo", "other"};

/// Is told what a server does, on any thread.
class ServerObserver {
 public:
  virtual ~ServerObserver() = default;

  /// For each one-shot call, each tick, and each stream that is refused. `code` is gRPC's.
  virtual void request_ended(Rpc rpc, int code, const std::string& error,
                             std::chrono::steady_clock::duration taken) = 0;

  /// A one-shot call or a stream is over, and no longer counts toward the server's load.
  virtual void call_closed(Rpc rpc) = 0;

  /// A connection was closed at once, because there are too many.
  virtual void connection_refused() = 0;
};

}  // namespace salvo
