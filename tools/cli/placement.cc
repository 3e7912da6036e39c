#include "tools/cli/placement.h"

#include <spdlog/spdlog.h>

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/dispatch/select_backend.h"
#include "service/rpc/client.h"

namespace salvo {

CLI::Option* add_backend_flags(CLI::App& command, Placement& placement) {
  add_number(command, "--threads", placement.threads, "Threads that trace; 0 for one a core", 0,
             1024);
  return command.add_option("--backend", placement.backend, "Where to compute (default: auto)")
      ->check(CLI::IsMember({"reference", "cpu", "cuda", "auto"}));
}

CLI::Option* add_server_flags(CLI::App& command, Placement& placement) {
  CLI::Option* server =
      command.add_option("--server", placement.server, "Use this server, as HOST:PORT");
  const auto add_file = [&](const char* flag, std::string& file, const char* meaning) {
    return command.add_option(flag, file, meaning)
        ->type_name("FILE")
        ->group("Access")
        ->needs(server);
  };
  command.add_flag("--tls", placement.tls, "Use TLS, and trust the system's CAs")
      ->group("Access")
      ->needs(server);
  CredentialFiles& files = placement.credentials;
  add_file("--tls-ca", files.ca, "Use TLS, and trust this CA");
  CLI::Option* certificate =
      add_file("--tls-cert", files.certificate, "Use TLS, and show this certificate");
  certificate->needs(add_file("--tls-key", files.key, "Its private key")->needs(certificate));
  add_file("--token-file", files.tokens, "Send the first bearer token in this file");
  return server;
}

void add_placement_flags(CLI::App& command, Placement& placement) {
  add_server_flags(command, placement)->excludes(add_backend_flags(command, placement));
}

std::string backend_name(const Placement& placement) {
  return placement.backend.empty() ? "auto" : placement.backend;
}

uint32_t thread_count(const Placement& placement) {
  return placement.threads > 0 ? placement.threads : usable_cores();
}

std::unique_ptr<Backend> make_local_backend(const Placement& placement) {
  return make_backend(backend_name(placement), {.threads = thread_count(placement)},
                      [](const std::string& warning) { spdlog::warn("{}", warning); });
}

std::unique_ptr<Engine> make_engine(const Placement& placement, const Limits& limits) {
  return std::make_unique<Engine>(make_local_backend(placement), limits,
                                  BatcherOptions{.cores = thread_count(placement)});
}

std::unique_ptr<Endpoint> make_endpoint(const Placement& placement) {
  if (placement.server.empty()) return make_engine(placement);
  return std::make_unique<Client>(placement.server,
                                  read_client_access(placement.credentials, placement.tls));
}

ServerAtHand::ServerAtHand(const Placement& placement)
    : address_(placement.server),
      access_(read_client_access(placement.credentials, placement.tls)) {
  if (!address_.empty()) return;
  engine_ = make_engine(placement);
  server_ = std::make_unique<Server>(*engine_, "127.0.0.1:0", thread_count(placement));
  address_ = server_->address();
}

}  // namespace salvo
