// All entities from one snapshot to a later one, in the world's frame.
#pragma once

#include "host/scene/entity_set.h"
#include "host/scene/still_set.h"

namespace salvo {

/// An entity that has a parent at either end of an interval.
struct Rider {
  EntitySet::Member local;
  uint32_t frame;  ///< The entity in whose frame it moves; 0 for the world, if it changes parent.
  Pose start;      ///< In that frame.
  Pose end;
};

/// The owner of an IntervalView. It never changes.
///
/// Kernels move entities in straight lines, but a turning parent swings its riders along arcs. So
/// such an interval is cut into equal pieces of time, and each piece has the chords of its arcs.
class Interval {
 public:
  /// `members` have no parent. They and `riders` are in order of id, and `hidden_ids` are sorted.
  Interval(std::vector<EntitySet::Member> members, std::vector<Rider> riders, StillSet still_set,
           std::vector<uint32_t> hidden_ids, uint32_t piece = kNone);

  [[nodiscard]] IntervalView view() const;
  /// Of `listed` and of `still`.
  [[nodiscard]] std::array<const EntitySummary*, 2> summaries() const {
    return {&listed.summary(), &still.summary()};
  }

  /// A power of two. If it is 1, this interval serves for the whole time.
  [[nodiscard]] uint32_t piece_count() const { return piece_count_; }
  /// Serves for fractions from `index / piece_count()` to the next piece's.
  [[nodiscard]] std::shared_ptr<const Interval> piece(uint32_t index) const;

  [[nodiscard]] bool has_riders() const { return !riders_.empty(); }
  /// Appends the descendants of `ids` at the interval's start.
  void add_descendants(std::vector<uint32_t>& ids) const;

  /// What it took to build: one for each entity, and a quarter for each animated part.
  [[nodiscard]] size_t pose_count() const { return pose_count_; }

 private:
  [[nodiscard]] std::vector<EntitySet::Member> with_riders(std::vector<EntitySet::Member> members,
                                                           const StillSet& still_set,
                                                           uint32_t piece);

  // `with_riders` sets these while `listed` is made, so they come first.
  std::vector<Rider> riders_;
  std::vector<std::pair<uint32_t, uint32_t>> parent_and_child_;  ///< Sorted.
  uint32_t piece_count_ = 1;
  size_t pose_count_ = 0;

 public:
  const EntitySet listed;
  const StillSet still;
  const std::vector<uint32_t> hidden;
};

}  // namespace salvo
