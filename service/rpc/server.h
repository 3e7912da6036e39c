#pragma once

#include <chrono>

#include "service/engine/engine.h"
#include "service/engine/match_log.h"
#include "service/rpc/access.h"
#include "service/rpc/health.h"
#include "service/rpc/server_observer.h"

namespace salvo {

/// Whether only this machine can reach an address such as "127.0.0.1:50051".
[[nodiscard]] bool is_local_address(const std::string& address);

/// `access` and `observer` must outlive the server.
struct ServerOptions {
  const Access* access = nullptr;  ///< Null for plaintext that is open to all.
  ServerObserver* observer = nullptr;
  std::shared_ptr<Health> health = std::make_shared<Health>();
  std::string health_address;  ///< If not empty, a plaintext port with nothing but health checks.
  OpenMatchLog open_match_log;
};

struct ServerLoad {
  size_t streams;
  size_t calls;  ///< One-shot ones, from their arrival until their answer is sent.
  MemoryBudget::Usage memory;
};

/// Serves an engine over gRPC, with health checks and reflection, for as long as it lives.
class Server {
 public:
  /// The longest that its destructor should take.
  static constexpr std::chrono::seconds kStopTime{12};

  /// Port 0 picks a free one. Throws std::runtime_error if it cannot listen there.
  Server(Engine& engine, const std::string& address, unsigned cores = 1,
         ServerOptions options = {});
  /// Ends every stream with UNAVAILABLE, after the work in flight.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Each with the port that was picked.
  [[nodiscard]] const std::string& address() const;
  [[nodiscard]] const std::string& health_address() const;

  [[nodiscard]] ServerLoad load() const;

  /// Fails readiness checks, refuses new streams, and tells open ones to move. Returns when all
  /// have gone and no call is in flight, or after `grace`.
  void drain(std::chrono::milliseconds grace);

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace salvo
