// Finds the moment of a time, for projectiles, which see the world at a new time in every step.
#pragma once

#include "kernels/math/bits.h"
#include "kernels/scene/scene.h"

namespace salvo {

struct TimelinePlace {
  Moment moment;
  double to_time;  ///< The same entities exist until then.
  float seconds;   ///< From fraction 0 to 1.
};

/// The first of the entries that serve a time.
///
/// An interval serves the times after its start, up to and including its end. So what a flight sees
/// at a snapshot's time does not depend on whether a later one has come yet.
[[nodiscard]] SALVO_HD inline uint32_t entry_at(Span<const TimelineEntry> entries, double time) {
  const uint32_t last = entries.size - entries[entries.size - 1].pieces;
  return partition_point(last, [&](uint32_t n) { return entries[n].to_time < time; });
}

/// All that serve the times from one to another.
[[nodiscard]] SALVO_HD inline Span<const TimelineEntry> entries_between(const SceneView& scene,
                                                                        double from, double to) {
  const uint32_t first = entry_at(scene.timeline, from);
  const uint32_t last = entry_at(scene.timeline, to);
  return scene.timeline.slice(first, last + scene.timeline[last].pieces - first);
}

[[nodiscard]] SALVO_HD inline TimelinePlace place_of(const SceneView& scene, double time) {
  const Span<const TimelineEntry> entries = scene.timeline;
  const uint32_t first = entry_at(entries, time);
  const TimelineEntry entry = entries[first];
  const double seconds = entry.to_time - entry.from_time;
  const float fraction = static_cast<float>(min(max((time - entry.from_time) / seconds, 0.0), 1.0));
  const uint32_t piece =
      fewer(static_cast<uint32_t>(fraction * static_cast<float>(entry.pieces)), entry.pieces - 1);
  return {{entries[first + piece].interval, without_negative_zero(fraction)},
          entry.to_time,
          static_cast<float>(min(seconds, 1e30))};
}

}  // namespace salvo
