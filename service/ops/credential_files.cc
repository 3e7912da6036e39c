#include "service/ops/credential_files.h"

#include <fmt/chrono.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <sstream>

#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// All of a call's headers must fit in gRPC's 8 KiB.
constexpr size_t kMaxTokenBytes = 4096;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

bool is_token_letter(char letter) {
  // The token syntax of RFC 6750.
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') ||
         std::string_view("-._~+/=").find(letter) != std::string_view::npos;
}

std::string_view without_comment(std::string_view line) {
  const size_t mark = line.find('#');
  const std::string_view before = line.substr(0, mark);
  // A # with no blank before it may be meant as part of the token, so it is kept and then refused.
  const bool is_comment = before.empty() || before.back() == ' ' || before.back() == '\t';
  return trim(is_comment ? before : line);
}

Owned<BIO> reader_of(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
}

/// Without this callback, OpenSSL would prompt for a passphrase.
int give_no_password(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) {
  return -1;
}

std::vector<Owned<X509>> certificates_in(const std::string& text, const std::string& file) {
  const Owned<BIO> reader = reader_of(text);
  std::vector<Owned<X509>> all;
  ERR_clear_error();
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, give_no_password, nullptr))
    all.emplace_back(next, X509_free);
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!reached_end)
    throw FileError(file, fmt::format("certificate {} is damaged or cut short", all.size() + 1));
  if (all.empty()) throw FileError(file, "it holds no certificate in PEM form");
  return all;
}

Owned<EVP_PKEY> key_in(const std::string& text, const std::string& file) {
  Owned<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(reader_of(text).get(), nullptr, give_no_password, nullptr),
      EVP_PKEY_free);
  ERR_clear_error();
  if (!key) throw FileError(file, "it holds no private key in PEM form without a password");
  return key;
}

void check_fit_for_tls(X509& certificate, EVP_PKEY& key, const CredentialFiles& files) {
  const bool matches = X509_check_private_key(&certificate, &key) == 1;
  ERR_clear_error();
  if (!matches) throw FileError(files.key, "this is not the key of " + files.certificate);
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (context && SSL_CTX_use_certificate(context.get(), &certificate) == 1) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw FileError(files.certificate,
                  std::string("TLS will not take it: ") + (reason != nullptr ? reason : "unknown"));
}

std::string read_ca(const std::string& file) {
  if (file.empty()) return "";
  std::string text = read_text(file);
  (void)certificates_in(text, file);
  return text;
}

}  // namespace

std::vector<std::string> read_tokens(const std::string& file) {
  std::istringstream lines(read_text(file));
  std::vector<std::string> tokens;
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::string_view token = without_comment(line);
    if (token.size() > kMaxTokenBytes || !std::ranges::all_of(token, is_token_letter)) {
      throw FileError(file, number,
                      fmt::format("a line has one token, of up to {} letters, digits and -._~+/=, "
                                  "with no quotes or spaces; a comment starts with #",
                                  kMaxTokenBytes));
    }
    if (!token.empty()) tokens.emplace_back(token);
  }
  if (tokens.empty()) throw FileError(file, "it holds no token");
  return tokens;
}

CheckedIdentity read_tls_identity(const CredentialFiles& files) {
  TlsIdentity identity{read_text(files.certificate), read_text(files.key), read_ca(files.ca)};
  const auto chain = certificates_in(identity.certificate_chain, files.certificate);
  check_fit_for_tls(*chain.front(), *key_in(identity.private_key, files.key), files);
  std::tm end{};
  if (ASN1_TIME_to_tm(X509_get0_notAfter(chain.front().get()), &end) != 1)
    throw FileError(files.certificate, "its expiry date makes no sense");
  const time_t expiry = timegm(&end);
  if (expiry < std::time(nullptr))
    throw FileError(files.certificate, fmt::format("it expired at {:%F %T} UTC", end));
  return {std::move(identity), expiry};
}

ClientAccess read_client_access(const CredentialFiles& files, bool tls) {
  ClientAccess access{.tls = tls || !files.ca.empty() || !files.certificate.empty(),
                      .ca = read_ca(files.ca)};
  if (!files.certificate.empty()) {
    TlsIdentity own = read_tls_identity({files.certificate, files.key}).identity;
    access.certificate_chain = std::move(own.certificate_chain);
    access.private_key = std::move(own.private_key);
  }
  if (!files.tokens.empty()) access.token = read_tokens(files.tokens).front();
  return access;
}

}  // namespace salvo
