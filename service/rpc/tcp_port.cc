#include "service/rpc/tcp_port.h"

#include <linux/tcp.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <charconv>
#include <climits>
#include <cstring>
#include <memory>
#include <set>
#include <system_error>

#include "host/threads/task_queue.h"

namespace salvo {
namespace {

constexpr std::chrono::milliseconds kAcceptPause{20};
/// Pings cannot find a peer that has stopped reading, since they wait behind what it has not read.
constexpr int kUnreadMilliseconds = 20000;
/// Those that we have shut stay open until gRPC notices.
constexpr int kClosingDescriptors = 16;

void set_socket_option(int socket, int level, int name, int value) {
  (void)setsockopt(socket, level, name, &value, sizeof value);
}

/// A socket that listens, or -1 with `errno` set. It fills in a port of 0.
int listening_socket(const addrinfo& place, uint16_t& port) {
  const int made = socket(place.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (made < 0) return -1;
  set_socket_option(made, SOL_SOCKET, SO_REUSEADDR, 1);
  if (place.ai_family == AF_INET6) set_socket_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  sockaddr_in6 own{};  // sockaddr_in has its port at the same offset.
  std::memcpy(&own, place.ai_addr, place.ai_addrlen);
  own.sin6_port = htons(port);
  socklen_t length = place.ai_addrlen;
  auto* generic = reinterpret_cast<sockaddr*>(&own);
  if (bind(made, generic, length) != 0 || ::listen(made, INT_MAX) != 0 ||
      getsockname(made, generic, &length) != 0) {
    const int error = errno;
    close(made);
    errno = error;
    return -1;
  }
  port = ntohs(own.sin6_port);
  return made;
}

/// Closes it unless it returns true. It gets the options that gRPC's own listener would set.
bool admit(int connection, Connections& connections, int most_descriptors,
           const TcpPort::TurnedAway& turned_away) {
  try {
    const bool is_full = connection >= most_descriptors;
    if (!is_full || connections.close_oldest_unauthenticated()) {
      set_socket_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
      set_socket_option(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnreadMilliseconds);
      if (connections.add(connection) || is_full) turned_away(Closing::kUnauthenticated);
      return true;
    }
    turned_away(Closing::kTooMany);
  } catch (const std::bad_alloc&) {
    close(connection);
    return false;
  }
  close(connection);
  return false;
}

}  // namespace

TcpPort::TcpPort(const std::string& address) {
  const auto refuse = [&](const std::string& cause) {
    close_all();
    throw std::runtime_error("cannot listen on " + address + ": " + cause);
  };
  const size_t colon = address.rfind(':');
  const char* end = address.data() + address.size();
  uint16_t port = 0;
  const auto parsed = std::from_chars(address.data() + (colon + 1), end, port);
  if (colon == 0 || colon == std::string::npos || parsed.ec != std::errc() || parsed.ptr != end)
    refuse("it is not HOST:PORT");
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  // Either wildcard means all of IPv6 and IPv4, or just the second where there is no first.
  const bool is_wildcard = host == "::" || host == "0.0.0.0";
  int error = bind_all(is_wildcard ? "::" : host, port);
  if (is_wildcard && error != 0 && error != EADDRINUSE) error = bind_all("0.0.0.0", port);
  if (error != 0)
    refuse(error == EADDRINUSE ? "is it in use?" : std::generic_category().message(error));
  address_ = address.substr(0, colon + 1) + std::to_string(port);
}

int TcpPort::bind_all(const std::string& host, uint16_t& port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return EADDRNOTAVAIL;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> places(first, freeaddrinfo);
  std::set<std::string> seen;
  int error = EADDRNOTAVAIL;
  for (const addrinfo* place = first; place != nullptr; place = place->ai_next) {
    if (!seen.emplace(reinterpret_cast<const char*>(place->ai_addr), place->ai_addrlen).second)
      continue;
    const int socket = listening_socket(*place, port);
    if (socket >= 0) sockets_.push_back(socket);
    if (socket < 0) error = errno;
    if (error == EADDRINUSE) return error;
  }
  return sockets_.empty() ? error : 0;
}

TcpPort::~TcpPort() {
  for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);  // This wakes the thread.
  if (thread_.joinable()) thread_.join();
  close_all();
}

void TcpPort::close_all() {
  for (const int socket : sockets_) close(socket);
}

void TcpPort::start(Connections& connections, int most_descriptors, TakeConnection take,
                    TurnedAway turned_away) {
  thread_ = start_thread([=, this, &connections] {
    accept_until_closed(connections, most_descriptors, take, turned_away);
  });
}

void TcpPort::accept_until_closed(Connections& connections, int most_descriptors,
                                  const TakeConnection& take, const TurnedAway& turned_away) const {
  std::vector<pollfd> waits(sockets_.size());
  for (size_t i = 0; i < waits.size(); ++i) waits[i] = {sockets_[i], POLLIN, 0};
  while (true) {
    if (poll(waits.data(), waits.size(), -1) <= 0) continue;
    for (const pollfd& wait : waits) {
      if ((wait.revents & POLLHUP) != 0) return;
      if (wait.revents == 0) continue;
      const int connection = accept4(wait.fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      // The kernel assigns the lowest free number.
      if (connection < 0 || connection >= most_descriptors + kClosingDescriptors)
        std::this_thread::sleep_for(kAcceptPause);
      if (connection >= 0 && admit(connection, connections, most_descriptors, turned_away))
        take(wait.fd, connection);
    }
  }
}

}  // namespace salvo
