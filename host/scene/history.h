// Snapshots in time, for lag compensation.
#pragma once

#include "host/scene/entity_set.h"

namespace salvo {

struct SnapshotSpec {
  double time = 0;
  std::vector<SharedEntity> entities;  ///< In order of id, each id once.
  std::vector<uint32_t> removed;       ///< Persistent entities that end here.
};

/// The owner of an IntervalView. It never changes.
struct Interval {
  EntitySet listed;
  std::shared_ptr<const EntitySet> still;  ///< Never null.
  std::vector<uint32_t> hidden;

  [[nodiscard]] IntervalView view() const;
};

/// Where a time falls among the snapshots.
struct Instant {
  uint32_t snapshot;  ///< The one at or before it.
  float fraction;     ///< Of the way to the next.
  double time;
  bool clamped;
};

/// A copy is cheap and shares the snapshots, so a tick can work on one and drop it if it fails.
/// Copies must stay with one thread at a time.
class History {
 public:
  /// Its time must be later than the newest one's.
  void append(SnapshotSpec spec);

  /// Keeps the snapshots of the last `seconds` and one more. Beyond `max_count` of them, or
  /// `max_poses` entities and animated parts in all, it drops the oldest.
  void trim(double seconds, size_t max_count, size_t max_poses);

  [[nodiscard]] size_t size() const { return snapshots_.size(); }
  [[nodiscard]] std::optional<double> newest_time() const;

  /// How many entities the newest snapshot has, persistent ones included.
  [[nodiscard]] size_t entity_count() const;

  /// The newest snapshot if `time` is not given.
  [[nodiscard]] Instant locate(std::optional<double> time, double max_rewind_seconds) const;

  /// From a snapshot to the next. It is built when first asked for, and is empty with no snapshots.
  [[nodiscard]] std::shared_ptr<const Interval> interval(uint32_t snapshot) const;

  /// In the newest snapshot that has the entity; 0 if none does.
  [[nodiscard]] uint32_t team_of(uint32_t id) const;

 private:
  struct Snapshot;
  std::vector<std::shared_ptr<Snapshot>> snapshots_;
};

}  // namespace salvo
