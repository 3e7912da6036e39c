#pragma once

#include <deque>

#include "service/recording/replay.h"

namespace salvo {

/// A stream's state as the original messages, which a Match does not keep.
class SentWorld {
 public:
  /// Call it after the tick is committed to `match`. `response` is the tick's answer.
  void add(const v1::PlayRequest& request, const v1::PlayResponse& response, const Match& match);

  /// A request with no shots and the same scene as the stream, whose history is given.
  [[nodiscard]] v1::FireRequest as_request(const History& history, MeshStore& meshes) const;

  /// Starts a stream with the same bodies and newest snapshot. It brings no meshes.
  [[nodiscard]] v1::PlayRequest as_first_tick(const History& history) const;

  /// Without its bodies.
  [[nodiscard]] const v1::Setup& setup() const { return setup_; }

  /// The one that an entity was last sent with; null if no snapshot that is held has the entity.
  [[nodiscard]] const v1::Body* body_of(uint32_t entity) const;

  /// A copy that from now on drops no snapshot, and takes only the bodies of a new setup.
  [[nodiscard]] SentWorld kept_whole() const;

 private:
  struct SentBody {
    SharedBody identity;  ///< An entity interpolates between two snapshots only if this is the same
                          ///< in both.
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

  /// `first` is where `history` has the first of `snapshots_`.
  [[nodiscard]] v1::FireRequest scene_from(const History& history, uint32_t first) const;
  void keep_newest(size_t count);
  void add_bodies(const v1::PlayRequest& request, const LoadedSetup& loaded);
  static void carry_past(const SentSnapshot& snapshot, Persistent& persistent);

  v1::Setup setup_;
  Bodies bodies_;
  Persistent persistent_;  ///< From before the first of `snapshots_`.
  std::deque<SentSnapshot> snapshots_;
  bool is_kept_whole_ = false;
};

}  // namespace salvo
