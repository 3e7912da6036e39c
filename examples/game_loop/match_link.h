#pragma once

#include <chrono>
#include <optional>

#include "examples/game_loop/journal.h"

namespace grpc {
class ChannelCredentials;
}  // namespace grpc

namespace game {

class PlayStream;

struct LinkOptions {
  /// Tried in turn. Behind a load balancer, one is enough.
  std::vector<std::string> addresses;
  /// The meshes that the setup names. They are sent only to a server that lacks them.
  std::vector<v1::Mesh> meshes;
  /// From `grpc::SslCredentials`, for TLS or mutual TLS. Null is no encryption.
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  /// A bearer token, if the servers ask for one.
  std::string token;
  /// How long to wait for one answer before giving up on a stream.
  std::chrono::milliseconds timeout{5000};
  /// How long to keep trying new streams for one tick.
  std::chrono::milliseconds persistence{30000};
};

/// A match's Play stream, which outlives lost connections and servers that stop.
class MatchLink {
 public:
  explicit MatchLink(LinkOptions options);
  ~MatchLink();

  /// The first tick has the setup. The answer is the one that an unbroken stream would have given.
  /// Throws std::runtime_error if no server answers in time, or at once if one refuses the token.
  [[nodiscard]] v1::PlayResponse tick(v1::PlayRequest request);

  [[nodiscard]] size_t streams_opened() const { return streams_opened_; }

 private:
  [[nodiscard]] bool resume();
  void drop_stream();
  [[nodiscard]] std::optional<v1::PlayResponse> ask(const v1::PlayRequest& request);

  LinkOptions options_;
  Journal journal_;
  std::unique_ptr<PlayStream> stream_;
  size_t nudges_ = 0;  ///< Empty ticks whose answers have not been read.
  size_t streams_opened_ = 0;
  std::string last_failure_;
};

}  // namespace game
