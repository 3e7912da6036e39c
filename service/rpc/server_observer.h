#pragma once

#include <chrono>
#include <string>

namespace salvo {

/// In the order of `kRpcNames`.
enum class Rpc : uint8_t { kPutMesh, kFire, kPlay, kCast, kSight, kEstimate, kGetInfo, kOther };

inline constexpr const char* kRpcNames[] = {"PutMesh", "Fire",     "Play",    "Cast",
                                            "Sight",   "Estimate", "GetInfo", "other"};

/// Why a connection was closed.
enum class Closing : uint8_t {
  kTooMany,          ///< It is new, and all others have authenticated.
  kUnauthenticated,  ///< It is the oldest of too many that have not.
  kTooMuchArriving,  ///< It has the most in messages that are not yet whole.
};

/// Is told what a server does, on any thread.
class ServerObserver {
 public:
  virtual ~ServerObserver() = default;

  /// For each one-shot call, each tick, and each stream that is refused. `code` is gRPC's.
  virtual void request_ended(Rpc rpc, int code, const std::string& error,
                             std::chrono::steady_clock::duration taken) = 0;

  /// A one-shot call or a stream is over, and no longer counts toward the server's load.
  virtual void call_closed(Rpc rpc) = 0;

  virtual void connection_closed(Closing why) = 0;

  /// A stream or a call was ended, for the sake of others or of its token.
  virtual void call_ended(const std::string& cause) = 0;
};

}  // namespace salvo
