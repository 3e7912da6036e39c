#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "service/rpc/connections.h"
#include "service/rpc/server_observer.h"

namespace salvo {

/// Accepts TCP connections for as long as it lives. gRPC's own listener stops for good the first
/// time that the process is out of file descriptors, which anyone who can connect can bring about.
class TcpPort {
 public:
  /// Both are called on the port's own thread. The first owns the connection from then on.
  using TakeConnection = std::function<void(int listening_socket, int connection)>;
  using TurnedAway = std::function<void(Closing)>;

  /// Port 0 picks a free one. Throws std::runtime_error if it cannot listen on HOST:PORT.
  explicit TcpPort(const std::string& address);
  ~TcpPort();
  TcpPort(const TcpPort&) = delete;
  TcpPort& operator=(const TcpPort&) = delete;

  /// With the port that was picked.
  [[nodiscard]] const std::string& address() const { return address_; }

  /// While the process has `most_descriptors` open, a new connection takes the place of one that
  /// has not authenticated, or is closed at once.
  void start(Connections& connections, int most_descriptors, TakeConnection take,
             TurnedAway turned_away);

 private:
  /// Returns the error's number, or 0.
  [[nodiscard]] int bind_all(const std::string& host, uint16_t& port);
  void accept_until_closed(Connections& connections, int most_descriptors,
                           const TakeConnection& take, const TurnedAway& turned_away) const;
  void close_all();

  std::string address_;
  std::vector<int> sockets_;
  std::thread thread_;
};

}  // namespace salvo
