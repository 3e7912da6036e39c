#pragma once

#include <deque>

#include "service/recording/replay.h"

namespace salvo {

/// What a stream remembers, as the messages that it came in. A match keeps only what it made of
/// them.
class SentWorld {
 public:
  /// `match` has just taken in the tick, and `response` is its answer.
  void add(const v1::PlayRequest& request, const v1::PlayResponse& response, const Match& match);

  /// A request with no shots, in which they would meet just what they would on the stream.
  [[nodiscard]] v1::FireRequest as_request(MeshStore& meshes) const;

 private:
  struct SentBody {
    SharedBody identity;  ///< An entity moves between two snapshots only if this is the same.
    v1::Body message;
  };
  using Bodies = ByName<std::shared_ptr<const SentBody>>;

  struct SentEntity {
    v1::Entity message;
    std::shared_ptr<const SentBody> body;
  };

  struct SentSnapshot {
    double time;
    std::vector<SentEntity> entities;
    std::vector<uint32_t> removed;
  };

  using Persistent = std::map<uint32_t, SentEntity>;

  void add_bodies(const v1::PlayRequest& request, const Catalog& catalog);
  static void carry_past(const SentSnapshot& snapshot, Persistent& persistent);

  v1::Setup setup_;  ///< Without its bodies.
  Bodies bodies_;
  Persistent persistent_;  ///< From before the first of `snapshots_`.
  std::deque<SentSnapshot> snapshots_;
};

}  // namespace salvo
