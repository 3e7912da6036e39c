#pragma once

#include <sys/types.h>

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace salvo {

/// One port's TCP connections. gRPC owns them, but has no way to close one, nor to say which of
/// them fills its buffers. Any thread may use it.
class Connections {
 public:
  struct Connection {
    /// To be told of each message that has arrived whole.
    void count_message(size_t bytes) { taken_bytes += bytes + bytes / 128 + 1024; }

    int descriptor;
    ino_t inode;  ///< It tells whether the descriptor is still this connection's.
    std::string peer;
    std::atomic<uint64_t> taken_bytes = 0;  ///< With more than enough for HTTP/2 and TLS.
    uint64_t received_bytes = 0;
    uint64_t arriving_bytes = 0;  ///< Of messages that are not yet whole.
    bool is_authenticated = false;
  };
  using Shared = std::shared_ptr<Connection>;

  /// Beyond so many that have made no authenticated call, each new one closes the oldest.
  explicit Connections(size_t most_unauthenticated) : most_unauthenticated_(most_unauthenticated) {}

  /// It comes before gRPC has the descriptor. Returns whether it closed another.
  bool add(int descriptor);

  /// Makes room for a new connection. False if all have authenticated.
  bool close_oldest_unauthenticated();

  /// For a call that was let in, by gRPC's name for its peer. Null if that is no TCP connection.
  [[nodiscard]] Shared authenticate(const std::string& grpc_peer);

  /// Closes those that have most on its way until the rest have at most `most_bytes`, and returns
  /// how many. It also forgets closed ones, so call it at least every few seconds.
  size_t limit_arriving_bytes(size_t most_bytes);

 private:
  const size_t most_unauthenticated_;
  std::mutex mutex_;
  std::map<std::string, Shared> by_peer_;
  std::list<Shared> unauthenticated_;  ///< The oldest first.
};

}  // namespace salvo
