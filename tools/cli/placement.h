// Engines and servers, as the command line's arguments ask for them.
#pragma once

#include "service/engine/engine.h"
#include "service/ops/credential_files.h"
#include "service/rpc/server.h"
#include "tools/cli/command_line.h"

namespace salvo {

/// Where a command computes.
struct Placement {
  std::string backend;  ///< Empty for the default.
  std::string server;
  uint32_t threads = 0;  ///< 0 for one a core.
  bool tls = false;
  CredentialFiles credentials;  ///< For the server.
};

/// Each of the first two returns its main flag: --backend, or --server.
CLI::Option* add_backend_flags(CLI::App& command, Placement& placement);
CLI::Option* add_server_flags(CLI::App& command, Placement& placement);
void add_placement_flags(CLI::App& command, Placement& placement);

[[nodiscard]] std::string backend_name(const Placement& placement);
[[nodiscard]] uint32_t thread_count(const Placement& placement);

[[nodiscard]] std::unique_ptr<Backend> make_local_backend(const Placement& placement);
[[nodiscard]] std::unique_ptr<Engine> make_engine(const Placement& placement,
                                                  const Limits& limits = {});

/// A client of the placement's server, or else an engine in this process.
[[nodiscard]] std::unique_ptr<Endpoint> make_endpoint(const Placement& placement);

/// The placement's server, or else one in this process on a free loopback port.
class ServerAtHand {
 public:
  explicit ServerAtHand(const Placement& placement);

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] const ClientAccess& access() const { return access_; }

 private:
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Server> server_;
  std::string address_;
  ClientAccess access_;
};

}  // namespace salvo
