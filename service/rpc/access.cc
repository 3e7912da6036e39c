#include "service/rpc/access.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace salvo {

Access::Digest Access::digest_of(std::string_view token) {
  Digest digest{};
  const auto* bytes = reinterpret_cast<const unsigned char*>(token.data());
  if (SHA256(bytes, token.size(), digest.data()) == nullptr)
    throw std::runtime_error("OpenSSL could not compute a SHA-256");
  return digest;
}

void Access::set_tokens(const std::vector<std::string>& tokens) {
  std::vector<Digest> digests(tokens.size());
  std::ranges::transform(tokens, digests.begin(), digest_of);
  const std::lock_guard lock(mutex_);
  token_digests_ = std::move(digests);
  ++token_changes_;
}

void Access::set_tls(TlsIdentity identity) {
  const std::lock_guard lock(mutex_);
  tls_ = std::make_shared<const TlsIdentity>(std::move(identity));
}

bool Access::needs_token() const {
  const std::lock_guard lock(mutex_);
  return !token_digests_.empty();
}

bool Access::admits(std::string_view header) const {
  constexpr std::string_view kScheme = "bearer ";
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  if (!std::ranges::equal(header.substr(0, kScheme.size()), kScheme, {}, lower)) return false;
  // Digests have a fixed length, so timing does not reveal a token's length.
  const Digest given = digest_of(header.substr(kScheme.size()));
  int matches = 0;
  const std::lock_guard lock(mutex_);
  for (const Digest& known : token_digests_)
    matches += static_cast<int>(CRYPTO_memcmp(known.data(), given.data(), given.size()) == 0);
  return matches > 0;
}

std::shared_ptr<const TlsIdentity> Access::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

std::string authorization_of(const grpc::ServerContextBase& context) {
  // The last, as when the call was let in.
  const auto [first, end] = context.client_metadata().equal_range("authorization");
  if (first == end) return {};
  return {std::prev(end)->second.data(), std::prev(end)->second.size()};
}

}  // namespace salvo
