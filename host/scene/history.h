// Snapshots in time, for lag compensation.
#pragma once

#include "host/scene/ancestry.h"
#include "host/scene/interval.h"

namespace salvo {

struct SnapshotSpec {
  double time = 0;
  std::vector<SharedEntity> entities;  ///< In order of id, each id once.
  std::vector<uint32_t> removed;       ///< Persistent entities that end here.
};

/// The times of the two snapshots that a client was interpolating between.
struct ViewBlend {
  double from_time;
  double to_time;  ///< Not before `from_time`.
};

/// Where a time falls among the snapshots.
struct Instant {
  uint32_t snapshot;  ///< The one at or before it.
  float fraction;     ///< Of the way to the next.
  double time;
  bool clamped;
  uint32_t skipped = 0;  ///< Snapshots between `snapshot` and the one that counts as the next.
};

/// A copy takes constant time and shares the snapshots, so a tick can work on one and drop it if it
/// fails. Copies must stay with one thread at a time.
class History {
 public:
  History() = default;
  History(const History&) = default;
  History& operator=(const History&) = default;

  /// Its entities whose ancestry would not be sound if it were appended, in order of id.
  [[nodiscard]] std::vector<std::pair<uint32_t, AncestryFault>> ancestry_faults(
      const SnapshotSpec& spec) const;

  /// Its time must be later than the newest one's, and it must have no ancestry faults. A
  /// persistent entity whose ancestry it breaks ends there.
  void append(SnapshotSpec spec);

  /// Keeps the snapshots of the last `seconds` and one more. Beyond `max_count` of them, or
  /// `max_poses` entities and animated parts in all, it drops the oldest.
  void trim(double seconds, size_t max_count, size_t max_poses);

  /// Drops the oldest until `bytes()` is at most so many, or one snapshot is left.
  void trim_to_bytes(size_t max_bytes);

  /// The memory that it holds once shots have looked at every interval, without bodies.
  [[nodiscard]] size_t bytes() const;

  /// A copy that keeps alive nothing that has been trimmed.
  [[nodiscard]] History unshared() const;

  /// Frees what has been trimmed, unless a copy is left.
  void free_trimmed();

  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] std::optional<double> newest_time() const;
  [[nodiscard]] double time_of(uint32_t snapshot) const;

  /// How many entities the newest snapshot has, persistent ones included.
  [[nodiscard]] size_t entity_count() const;
  /// The entities and animated parts that are persistent, have a parent, and were not sent in this
  /// snapshot. Unlike other persistent entities, they cost every snapshot something.
  [[nodiscard]] size_t carried_rider_poses(uint32_t snapshot) const;

  /// Of the newest snapshot, in order of id.
  [[nodiscard]] std::vector<const Entity*> persistent_entities() const;

  [[nodiscard]] bool has_entity(uint32_t snapshot, uint32_t id) const;

  /// The newest snapshot if `time` is not given.
  [[nodiscard]] Instant locate(std::optional<double> time, double max_rewind_seconds) const;

  /// Between the snapshots that are nearest to the blend's times, of those that a shot may see.
  [[nodiscard]] Instant locate(std::optional<double> time, const ViewBlend& blend,
                               double max_rewind_seconds) const;

  /// From a snapshot to the next. It is built when first asked for, and is empty with no snapshots.
  [[nodiscard]] std::shared_ptr<const Interval> interval(uint32_t snapshot) const;

  /// From a snapshot to one that is not the next. It is built each time. Adds to `visited` how many
  /// entities of later snapshots it looked at.
  [[nodiscard]] std::shared_ptr<const Interval> interval_skipping(uint32_t snapshot,
                                                                  uint32_t skipped,
                                                                  size_t& visited) const;

  /// The sorted ids that left or teleported in this snapshot, which must not be the oldest.
  [[nodiscard]] const std::vector<uint32_t>& breaks(uint32_t snapshot) const;

  /// In the newest snapshot that has the entity; 0 if none does.
  [[nodiscard]] uint32_t team_of(uint32_t id) const;

 private:
  struct Snapshot;
  /// With what every tick looks up, so that it touches few snapshots.
  struct Entry {
    double time;
    size_t poses_so_far;  ///< Sent or riding in this snapshot and all before it.
    size_t bytes_so_far;  ///< Likewise, with what each added to the still set.
    size_t own_bytes;     ///< Of this one alone, with its whole still set.
    std::shared_ptr<Snapshot> snapshot;
  };

  [[nodiscard]] const Entry& entry(size_t snapshot) const { return (*log_)[first_ + snapshot]; }
  [[nodiscard]] Snapshot& at(size_t snapshot) const { return *entry(snapshot).snapshot; }
  [[nodiscard]] Snapshot& newest() const { return at(count_ - 1); }

  /// Copies share it, and each sees a range of it. The first to append to that range extends it.
  std::shared_ptr<std::vector<Entry>> log_;
  size_t first_ = 0;
  size_t count_ = 0;
};

}  // namespace salvo
