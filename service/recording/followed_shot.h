// A recorded shot, followed through the later ticks that its projectiles fly in.
#pragma once

#include "service/recording/recorded_shot.h"
#include "service/recording/sent_world.h"

namespace salvo {

class FollowedShot {
 public:
  /// A shot that launched nothing.
  explicit FollowedShot(RecordedShot shot) : shot_(std::move(shot)) {}

  /// `world` and `history` are from after its tick, whose response lists its `flights`. Pass that
  /// tick to `add_flights`.
  FollowedShot(RecordedShot shot, IndexRange flights, const SentWorld& world,
               const History& history);

  [[nodiscard]] bool is_in_flight() const { return !listed_.empty(); }

  /// For each later tick that did not fail, before `add_flights`.
  void add_world(const v1::PlayRequest& request, const v1::PlayResponse& response,
                 const Match& match);
  /// Both responses must list as many flights.
  void add_flights(const RecordedTick& tick, const v1::PlayResponse& replayed);

  /// Call it once: when it has landed, or the recording has ended.
  [[nodiscard]] RecordedShot finish(const Context& context, Backend& backend);

 private:
  void extend_request(MeshStore& meshes);
  void end_as_the_stream_did();
  [[nodiscard]] bool gives_its_flights(const Context& context, Backend& backend) const;

  RecordedShot shot_;
  SentWorld world_;
  History history_at_launch_;
  std::vector<int> listed_;       ///< Where the next response has those that go on.
  std::vector<v1::Flight> ends_;  ///< The last that was heard of each ray.
  double cut_time_ = 0;           ///< On the flights' clock, unless they ended by themselves.
};

}  // namespace salvo
