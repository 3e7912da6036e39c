#pragma once

#include <grpcpp/server_context.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace salvo {

/// Each is PEM text.
struct TlsIdentity {
  std::string certificate_chain;
  std::string private_key;
  std::string client_ca;  ///< If not empty, clients need a certificate that it signed.
};

/// A server's credentials. Whether it has tokens, TLS and a client CA is settled when the server
/// starts; from then on any thread may replace them.
class Access {
 public:
  void set_tokens(const std::vector<std::string>& tokens);
  void set_tls(TlsIdentity identity);

  [[nodiscard]] bool needs_token() const;

  /// Whether an `authorization` header carries one of the tokens. It compares in constant time.
  [[nodiscard]] bool admits(std::string_view header) const;

  /// It grows with each change of the tokens.
  [[nodiscard]] uint64_t token_changes() const { return token_changes_; }

  /// Null without TLS. It is a new object after each change.
  [[nodiscard]] std::shared_ptr<const TlsIdentity> tls() const;

 private:
  using Digest = std::array<unsigned char, 32>;

  [[nodiscard]] static Digest digest_of(std::string_view token);

  mutable std::mutex mutex_;
  std::vector<Digest> token_digests_;
  std::atomic<uint64_t> token_changes_ = 0;
  std::shared_ptr<const TlsIdentity> tls_;
};

/// The header that `admits` takes; empty if the call has none.
[[nodiscard]] std::string authorization_of(const grpc::ServerContextBase& context);

}  // namespace salvo
