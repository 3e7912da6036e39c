#include "service/ops/credential_watcher.h"

#include "host/formats/text_file.h"
#include "service/ops/log.h"

namespace salvo {
namespace {

constexpr size_t kShortTokenLetters = 16;

bool is_plain_file(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored);
}

/// Changes are detected by content, since a swapped symlink or a copy may keep the old time.
std::string contents_of(const std::vector<std::string>& files) {
  std::string all;
  for (const std::string& file : files) {
    try {
      if (is_plain_file(file)) all += read_bytes(file);
    } catch (const FileError& error) {
      all += error.what();
    }
    all += '\0';
  }
  return all;
}

}  // namespace

CredentialWatcher::CredentialWatcher(CredentialFiles files, Monitor& monitor)
    : files_(std::move(files)), monitor_(monitor) {
  if (!files_.tokens.empty()) watch({"tokens", {files_.tokens}, &CredentialWatcher::load_tokens});
  if (!files_.certificate.empty())
    watch({"tls", {files_.certificate, files_.key, files_.ca}, &CredentialWatcher::load_tls});
}

void CredentialWatcher::watch(Watched watched) {
  std::erase(watched.files, "");
  watched.last_seen = contents_of(watched.files);
  (this->*watched.load)();
  monitor_.credentials_read(watched.kind, true);
  // A pipe can be read only once.
  if (std::ranges::all_of(watched.files, is_plain_file)) watched_.push_back(std::move(watched));
}

void CredentialWatcher::load_tokens() {
  const std::vector<std::string> tokens = read_tokens(files_.tokens);
  access_.set_tokens(tokens);
  if (std::ranges::any_of(tokens, [](const auto& t) { return t.size() < kShortTokenLetters; })) {
    log_event(LogLevel::kWarn, "weak_token",
              "a token is short enough to guess: make one with `openssl rand -hex 32`",
              {{"file", files_.tokens}});
  }
}

void CredentialWatcher::load_tls() {
  CheckedIdentity checked = read_tls_identity(files_);
  access_.set_tls(std::move(checked.identity));
  monitor_.certificate_expires(checked.expiry);
}

void CredentialWatcher::reload() {
  for (Watched& watched : watched_) {
    const std::string contents = contents_of(watched.files);
    if (std::exchange(watched.last_seen, contents) == contents) continue;
    try {
      (this->*watched.load)();
      monitor_.credentials_read(watched.kind, true);
      log_event(LogLevel::kInfo, "credentials_reloaded", "the new credentials are in use",
                {{"kind", watched.kind}});
    } catch (const FileError& error) {
      monitor_.credentials_read(watched.kind, false);
      log_event(LogLevel::kError, "credentials_kept",
                std::string(error.what()) + "; the old credentials stay in use",
                {{"kind", watched.kind}});
    }
  }
}

}  // namespace salvo
