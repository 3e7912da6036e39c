// One shot of a recording, taken out of its match.
#pragma once

#include "service/recording/playhead.h"

namespace salvo {

/// Shooters may number their shots alike, and a bullet keeps its id from segment to segment, so an
/// id alone need not pick one shot.
struct ShotChoice {
  uint64_t id = 0;
  std::optional<uint32_t> shooter;
  std::optional<uint64_t> tick;
};

/// What stopped a shot's projectiles before they ended by themselves.
enum class FlightCut : uint8_t { kUncut, kDetonated, kCancelled, kRecordingEnded };

struct RecordedShot {
  uint64_t tick = 0;
  /// Set if its tick failed. The other members are then empty.
  std::optional<std::string> tick_error;
  /// Self-contained: it has the meshes, the history at that tick, and the one shot with its recoil
  /// state. It asks for DETAIL_HITS. If the shot launched projectiles, it also has the snapshots
  /// that they flew through, and a fuse or `until` where they were cut short.
  v1::FireRequest request;
  v1::ShotResult recorded;  ///< What the server answered.
  v1::ShotResult replayed;  ///< The recomputed result, in the same detail.

  /// Each tick's report of each of its projectiles, as answered and as recomputed.
  std::vector<v1::Flight> recorded_flights;
  std::vector<v1::Flight> replayed_flights;
  uint64_t last_tick = 0;  ///< The last that reported one.
  FlightCut cut = FlightCut::kUncut;
  /// `request` as of the shot's own tick, if it has gained snapshots since.
  std::optional<v1::FireRequest> at_launch;
  /// Whether `request` ends the flights as the stream did. It may not if the setup changed under
  /// them, since a request has one setup.
  bool stands_alone = true;
};

struct ShotSearch {
  Limits limits = highest_limits();
  std::function<void(double fraction_done)> show_progress;
};

/// Replays the match as far as it must, and calls `visit` for each shot that fits the choice.
/// Throws FileError if none does, or if they are of several shooters; the message lists those.
void for_each_recorded_shot(const std::filesystem::path& recording, const ShotChoice& choice,
                            Backend& backend, const std::function<void(RecordedShot&)>& visit,
                            const ShotSearch& search = {});

/// Where a shot is in its file, and all that it takes from earlier ticks but their snapshots.
struct ShotPlace {
  uint64_t tick_offset;  ///< Where a reader stands before its tick.
  int index;
  RecoilState continued;
};

/// Plays no other shot. The playhead must be at or before the oldest snapshot that the shot's tick
/// held. Throws FileError.
[[nodiscard]] RecordedShot recorded_shot_at(Playhead& playhead, const ShotPlace& place);

/// A request that reproduces the recorded result and flights. Throws FileError unless the matching
/// shots are from one shooter in one tick. Dry shots and bullet segments are chosen only if nothing
/// else matches.
[[nodiscard]] v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                                        const ShotChoice& choice);
[[nodiscard]] v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                                        uint64_t shot_id);

}  // namespace salvo
