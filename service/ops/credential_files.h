// Tokens, certificates and keys, from files. Errors are FileErrors, and never quote a file.
#pragma once

#include "service/rpc/access.h"
#include "service/rpc/client.h"

namespace salvo {

/// Paths; an empty one is not used.
struct CredentialFiles {
  std::string certificate;
  std::string key;
  std::string ca;
  std::string tokens;
};

/// One a line, with # comments. There is at least one.
[[nodiscard]] std::vector<std::string> read_tokens(const std::string& file);

struct CheckedIdentity {
  TlsIdentity identity;
  time_t expiry;
};

/// Checks that the certificate has not expired, that the key matches it, and that TLS accepts both.
[[nodiscard]] CheckedIdentity read_tls_identity(const CredentialFiles& files);

/// Any certificate turns TLS on. Of several tokens, the first is used.
[[nodiscard]] ClientAccess read_client_access(const CredentialFiles& files, bool tls);

}  // namespace salvo
