#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/server_callback.h>

#include <set>

#include "service/rpc/access.h"
#include "service/rpc/health.h"

namespace salvo {

/// grpc.health.v1.Health. The service "liveness" is whether to restart the server; "" and Salvo's
/// own name are whether to send it work.
///
/// gRPC's own would take in a request of any size from anyone. Where `access` needs a token, this
/// one never reads the request of a caller without, and tells it the state of "".
class HealthService final : public grpc::Service {
 public:
  HealthService(Health& health, const Access* access);
  ~HealthService() override;

  /// Ends every Watch, which would hold up the server's stop.
  void close();

 private:
  class Call;

  using Reactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

  void add_method(const char* path, bool is_watch);
  [[nodiscard]] Reactor* begin_call(const grpc::CallbackServerContext& context, bool is_watch);

  Health& health_;
  const Access* access_;
  std::mutex mutex_;  ///< Also guards each call.
  std::set<Call*> calls_;
  size_t unauthenticated_ = 0;
  int methods_ = 0;
  bool closed_ = false;
};

}  // namespace salvo
