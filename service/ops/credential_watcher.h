#pragma once

#include "service/ops/credential_files.h"
#include "service/ops/monitor.h"

namespace salvo {

/// Keeps a server's credentials in step with their files.
class CredentialWatcher {
 public:
  /// Throws FileError unless all of the files can be used.
  CredentialWatcher(CredentialFiles files, Monitor& monitor);

  [[nodiscard]] const Access& access() const { return access_; }

  /// Reloads the files that changed. If they are invalid, the old credentials stay, and that is
  /// logged once.
  void reload();

 private:
  /// Files that are loaded together.
  struct Watched {
    std::string kind;
    std::vector<std::string> files;
    void (CredentialWatcher::*load)();
    std::string last_seen;
  };

  void watch(Watched watched);
  void load_tokens();
  void load_tls();

  CredentialFiles files_;
  Monitor& monitor_;
  Access access_;
  std::vector<Watched> watched_;
};

}  // namespace salvo
