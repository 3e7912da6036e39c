// Opening a port: its credentials, and the bounds on what gRPC itself may hold.
#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "service/rpc/access.h"
#include "service/rpc/server_observer.h"
#include "service/rpc/tcp_port.h"

namespace salvo {

inline constexpr std::string_view kHealthPathPrefix = "/grpc.health.v1.Health/";

struct ListenerOptions {
  std::string address;
  Connections& connections;
  size_t message_bytes;
  size_t buffer_bytes;  ///< For all connections. Beyond it gRPC resets calls.
  size_t calls_per_connection;
  size_t most_descriptors;  ///< For the whole process. Beyond it connections are refused.
  bool reflection = false;
  const Access* access = nullptr;      ///< Null for plaintext that is open to all.
  ServerObserver* observer = nullptr;  ///< Is told of refused calls and connections.
};

struct Listener {
  std::shared_ptr<grpc::ServerCredentials> credentials;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<TcpPort> port;  ///< Null for a socket file. Destroy it before the server stops.
  std::string address;            ///< With the port that was picked.
};

/// Of this process, less those to keep spare.
[[nodiscard]] size_t descriptor_ceiling(size_t most_descriptors, size_t spare_descriptors);

/// Starts serving what is registered with `builder`. Throws std::runtime_error.
[[nodiscard]] Listener listen(grpc::ServerBuilder& builder, const ListenerOptions& options);

}  // namespace salvo
