#pragma once

#include "service/engine/match.h"
#include "service/recording/recording.h"

namespace salvo {

/// Plays a recording's ticks again, one after another.
class Replay {
 public:
  /// Called with a tick's job after it has run, and before the tick is committed.
  using Inspect = std::function<void(const Job&)>;

  /// Replays that share a store build each mesh once. Without one, it has its own.
  Replay(const RecordingStart& start, Backend& backend, const Limits& limits = highest_limits(),
         MeshStore* shared_meshes = nullptr);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  /// What the server should have answered. The tick must be one that did not fail; if it fails
  /// now, the response says why.
  [[nodiscard]] v1::PlayResponse play(const RecordedTick& tick, const Inspect& inspect = nullptr);

  void drop_flights() { match_.flights = {}; }

  [[nodiscard]] const Match& match() const { return match_; }
  [[nodiscard]] const Context& context() const { return context_; }

 private:
  void adopt_servers_own_words(const v1::PlayResponse& recorded, v1::PlayResponse& response) const;
  void run(const v1::PlayRequest& request, uint32_t kept_snapshots, v1::PlayResponse& response,
           const Inspect& inspect);
  void run_snapshots_first(const RecordedTick& tick, v1::PlayResponse& response,
                           const Inspect& inspect);

  RecordingStart start_;
  Backend& backend_;
  const Limits limits_;
  MeshStore own_meshes_;
  Context context_;
  Match match_;
};

}  // namespace salvo
