#include "service/rpc/connections.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace salvo {
namespace {

using Connection = Connections::Connection;

/// For what an idle connection receives between two counts, such as pings.
constexpr uint64_t kIdleBytes = 1024;

ino_t inode_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

bool is_open(const Connection& connection) {
  return inode_of(connection.descriptor) == connection.inode;
}

/// "HOST:PORT", the same from gRPC's URI as from the socket, so with no brackets and no zone.
std::string peer_key(const std::string& address) {
  const std::string plain = absl::StrReplaceAll(
      address, {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", ""}, {"%5D", ""}, {"[", ""}, {"]", ""}});
  const size_t colon = std::min(plain.rfind(':'), plain.size());
  const std::string host = plain.substr(0, std::min(plain.find('%'), colon));
  const bool is_mapped = host.starts_with("::ffff:") && host.find('.') != std::string::npos;
  return (is_mapped ? host.substr(7) : host) + plain.substr(colon);
}

std::string peer_of(int descriptor) {
  sockaddr_storage address{};
  socklen_t length = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  if (getpeername(descriptor, generic, &length) == 0) {
    (void)getnameinfo(generic, length, host, sizeof host, port, sizeof port,
                      NI_NUMERICHOST | NI_NUMERICSERV);
  }
  return peer_key(std::string(host) + ':' + port);
}

/// gRPC then sees the connection end. The copy cannot be closed and reused under us.
bool shut(const Connection& connection) {
  const int copy = fcntl(connection.descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return false;
  const bool is_same = inode_of(copy) == connection.inode;
  if (is_same) {
    const linger reset_at_close{1, 0};  // A sender that waits for room would never see a FIN.
    (void)setsockopt(copy, SOL_SOCKET, SO_LINGER, &reset_at_close, sizeof reset_at_close);
    shutdown(copy, SHUT_RDWR);
  }
  close(copy);
  return is_same;
}

void count_arriving(Connection& connection) {
  const uint64_t taken = connection.taken_bytes.exchange(0) + kIdleBytes;
  tcp_info info{};
  socklen_t length = sizeof info;
  if (getsockopt(connection.descriptor, IPPROTO_TCP, TCP_INFO, &info, &length) != 0) return;
  const uint64_t received = std::max<uint64_t>(info.tcpi_bytes_received, connection.received_bytes);
  connection.arriving_bytes += received - std::exchange(connection.received_bytes, received);
  connection.arriving_bytes -= std::min(connection.arriving_bytes, taken);
}

}  // namespace

bool Connections::add(int descriptor) {
  const auto added =
      std::make_shared<Connection>(descriptor, inode_of(descriptor), peer_of(descriptor));
  const std::lock_guard lock(mutex_);
  by_peer_[added->peer] = added;
  unauthenticated_.push_back(added);
  if (unauthenticated_.size() <= most_unauthenticated_) return false;
  const Shared oldest = std::move(unauthenticated_.front());
  unauthenticated_.pop_front();
  return shut(*oldest);
}

bool Connections::close_oldest_unauthenticated() {
  const std::lock_guard lock(mutex_);
  for (; !unauthenticated_.empty(); unauthenticated_.pop_front()) {
    if (!shut(*unauthenticated_.front())) continue;
    unauthenticated_.pop_front();
    return true;
  }
  return false;
}

Connections::Shared Connections::authenticate(const std::string& grpc_peer) {
  const std::string key = peer_key(grpc_peer);
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(key);
  if (found == by_peer_.end()) return nullptr;
  if (!std::exchange(found->second->is_authenticated, true)) unauthenticated_.remove(found->second);
  return found->second;
}

size_t Connections::limit_arriving_bytes(size_t most_bytes) {
  // Thousands of system calls must not keep new calls from the lock.
  std::vector<Shared> all;
  std::unique_lock lock(mutex_);
  all.reserve(by_peer_.size());
  for (const auto& [peer, connection] : by_peer_) all.push_back(connection);
  lock.unlock();
  const auto closed =
      std::ranges::partition(all, [](const Shared& each) { return is_open(*each); });
  lock.lock();
  for (const Shared& each : closed) {
    if (const auto found = by_peer_.find(each->peer);
        found != by_peer_.end() && found->second == each)
      by_peer_.erase(found);
    each->descriptor = -1;
  }
  unauthenticated_.remove_if([](const Shared& each) { return each->descriptor < 0; });
  lock.unlock();
  all.erase(closed.begin(), closed.end());

  uint64_t arriving = 0;
  for (const Shared& each : all) {
    count_arriving(*each);
    arriving += each->arriving_bytes;
  }
  size_t shut_count = 0;
  for (; arriving > most_bytes; ++shut_count) {
    Connection& greediest = **std::ranges::max_element(all, {}, &Connection::arriving_bytes);
    arriving -= std::exchange(greediest.arriving_bytes, 0);
    shut(greediest);
  }
  return shut_count;
}

}  // namespace salvo
