// One shot of a recording, taken out of its match.
#pragma once

#include "service/recording/replay.h"

namespace salvo {

/// Shooters may number their shots alike, and a bullet keeps its id from segment to segment, so an
/// id alone need not pick one shot.
struct ShotChoice {
  uint64_t id = 0;
  std::optional<uint32_t> shooter;
  std::optional<uint64_t> tick;
};

struct RecordedShot {
  uint64_t tick = 0;
  /// If its tick failed, why; and the rest is then empty.
  std::optional<std::string> tick_error;
  /// It needs nothing else: it has its meshes, the history as the tick saw it, and the one shot
  /// with the recoil that it found. It asks for DETAIL_HITS.
  v1::FireRequest request;
  v1::ShotResult recorded;  ///< What the server answered,
  v1::ShotResult replayed;  ///< and what it should have, in the same detail.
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

/// A request that gives the recorded result. Throws FileError unless the shots that fit were fired
/// by one shooter in one tick. A dry shot gives way to any other, and so does a bullet's segment.
[[nodiscard]] v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                                        const ShotChoice& choice);
[[nodiscard]] v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                                        uint64_t shot_id);

}  // namespace salvo
