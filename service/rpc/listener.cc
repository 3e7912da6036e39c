#include "service/rpc/listener.h"

#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <unistd.h>

#include <climits>
#include <span>

namespace salvo {
namespace {

/// A peer that answers no ping for this long is gone, and its streams are freed.
constexpr int kKeepAliveMilliseconds = 20000;
constexpr int kLeastClientPingMilliseconds = 1000;
constexpr int kHandshakeMilliseconds = 10000;
/// Only reflection takes a thread for each call.
constexpr int kReflectionThreads = 16;

std::string_view text_of(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

Rpc rpc_at(std::string_view path) {
  const auto* found = std::ranges::find_if(kRpcNames, [&](const char* name) {
    return path == std::string("/salvo.v1.SalvoService/") + name;
  });
  return found == std::end(kRpcNames) ? Rpc::kOther : static_cast<Rpc>(found - kRpcNames);
}

/// Made with gRPC's C interface, since its C++ one can neither check tokens without TLS nor be
/// handed a certificate that we have checked first.
class PortGuard {
 protected:
  PortGuard(const Access& access, ServerObserver* observer)
      : access_(access), observer_(observer) {}

  /// They refer to this.
  grpc_server_credentials* make_credentials() {
    const std::shared_ptr<const TlsIdentity> tls = access_.tls();
    grpc_server_credentials* const credentials =
        !tls ? grpc_insecure_server_credentials_create()
             : grpc_ssl_server_credentials_create_with_options(
                   grpc_ssl_server_credentials_create_options_using_config_fetcher(
                       tls->client_ca.empty()
                           ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                           : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
                       fetch_identity, this));
    if (access_.needs_token())
      grpc_server_credentials_set_auth_metadata_processor(credentials, {check_call, nullptr, this});
    return credentials;
  }

 private:
  /// gRPC calls this before each handshake.
  static grpc_ssl_certificate_config_reload_status fetch_identity(
      void* self, grpc_ssl_server_certificate_config** config) {
    auto& port = *static_cast<PortGuard*>(self);
    const std::lock_guard lock(port.mutex_);
    const std::shared_ptr<const TlsIdentity> tls = port.access_.tls();
    if (std::exchange(port.in_use_, tls) == tls)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->private_key.c_str(), tls->certificate_chain.c_str()};
    // gRPC insists on a CA even where it asks no client for a certificate.
    const std::string& ca = tls->client_ca.empty() ? tls->certificate_chain : tls->client_ca;
    *config = grpc_ssl_server_certificate_config_create(ca.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  /// gRPC calls this when a call's headers arrive, and reads no message of a refused call.
  static void check_call(void* self, grpc_auth_context* /*peer*/, const grpc_metadata* headers,
                         size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
    const char* refusal = static_cast<const PortGuard*>(self)->refusal_of({headers, count});
    done(call, nullptr, 0, nullptr, 0,
         refusal == nullptr ? GRPC_STATUS_OK : GRPC_STATUS_UNAUTHENTICATED, refusal);
  }

  [[nodiscard]] const char* refusal_of(std::span<const grpc_metadata> headers) const {
    std::string_view path;
    std::string_view authorization;
    for (const grpc_metadata& header : headers) {
      if (text_of(header.key) == ":path") path = text_of(header.value);
      if (text_of(header.key) == "authorization") authorization = text_of(header.value);
    }
    if (path.starts_with(kHealthPathPrefix) || access_.admits(authorization)) return nullptr;
    const char* refusal = authorization.empty()
                              ? "this server needs the header \"authorization: Bearer TOKEN\""
                              : "the authorization header is not \"Bearer\" and a known token";
    if (observer_ != nullptr)
      observer_->request_ended(rpc_at(path), GRPC_STATUS_UNAUTHENTICATED, refusal, {});
    return refusal;
  }

  const Access& access_;
  ServerObserver* observer_;
  std::mutex mutex_;
  std::shared_ptr<const TlsIdentity> in_use_;
};

#if __has_include(<grpc/credentials.h>)
class GuardedPort final : private PortGuard, public grpc::ServerCredentials {
 public:
  GuardedPort(const Access& access, ServerObserver* observer)
      : PortGuard(access, observer), ServerCredentials(make_credentials()) {}
};
#else
/// Earlier releases of gRPC leave it to their credentials to add the port.
class GuardedPort final : private PortGuard, public grpc::ServerCredentials {
 public:
  GuardedPort(const Access& access, ServerObserver* observer) : PortGuard(access, observer) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {
    throw std::logic_error("this port checks its own tokens");
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* const credentials = make_credentials();
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }
};
#endif

/// Plugins are registered for the whole process.
class WithoutPlugins final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

int as_int(size_t value) { return static_cast<int>(std::min<size_t>(value, INT_MAX)); }

void bound_resources(grpc::ServerBuilder& builder, const ListenerOptions& options) {
  builder.SetMaxReceiveMessageSize(as_int(options.message_bytes));
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(options.buffer_bytes).SetMaxThreads(kReflectionThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, as_int(options.calls_per_connection));
  // gRPC would inflate a message whole, a thousandfold at worst, before it looked at the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);

  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastClientPingMilliseconds);
}

}  // namespace

size_t descriptor_ceiling(size_t most_descriptors, size_t spare_descriptors) {
  const auto allowed = static_cast<size_t>(sysconf(_SC_OPEN_MAX));
  return std::min(most_descriptors, allowed - std::min(spare_descriptors, allowed / 2));
}

Listener listen(grpc::ServerBuilder& builder, const ListenerOptions& options) {
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;
  Listener listener{.address = options.address};
  listener.credentials = options.access != nullptr
                             ? std::make_shared<GuardedPort>(*options.access, options.observer)
                             : grpc::InsecureServerCredentials();
  std::shared_ptr<Acceptor> acceptor;
  if (options.address.starts_with("unix:")) {
    builder.AddListeningPort(options.address, listener.credentials);
  } else {
    listener.port = std::make_unique<TcpPort>(options.address);
    listener.address = listener.port->address();
    acceptor = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        listener.credentials);
  }
  bound_resources(builder, options);
  if (!options.reflection) builder.SetOption(std::make_unique<WithoutPlugins>());
  listener.server = builder.BuildAndStart();
  if (!listener.server) throw std::runtime_error("cannot listen on " + options.address);
  if (!listener.port) return listener;
  listener.port->start(
      options.connections, as_int(options.most_descriptors),
      [acceptor](int listening_socket, int connection) {
        Acceptor::NewConnectionParameters given{listening_socket, connection};
        acceptor->HandleNewConnection(&given);
      },
      [observer = options.observer](Closing why) {
        if (observer != nullptr) observer->connection_closed(why);
      });
  return listener;
}

}  // namespace salvo
