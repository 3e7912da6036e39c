#pragma once

#include <span>

#include "host/scene/history.h"
#include "host/scene/setup.h"
#include "host/span.h"

namespace salvo {

/// The owner of one request's SceneView: its setup, the intervals that it looks at, and its lists.
/// It is filled in before any backend sees it.
class Scene {
 public:
  explicit Scene(SharedSetup setup, const History& history = {})
      : setup_(std::move(setup)), history_(history) {}

  /// Snapshots may be added only before the first `moment_at`.
  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] Instant locate(std::optional<double> time) const {
    return history_.locate(time, setup_->spec().max_rewind_seconds);
  }

  [[nodiscard]] Instant locate(std::optional<double> time,
                               const std::optional<ViewBlend>& blend) const {
    return blend ? history_.locate(time, *blend, setup_->spec().max_rewind_seconds) : locate(time);
  }

  /// Adds the instant's interval if it is new.
  [[nodiscard]] Moment moment_at(const Instant& instant);

  /// Extends the timeline to serve these times. Flights may look back as far as the history goes.
  void cover(double from_time, double to_time);

  /// Starts with the lists of an earlier scene, so that ranges of them stay valid.
  void begin_ids(const std::vector<uint32_t>& lists) {
    SALVO_ASSERT(ids_.empty());
    ids_ = lists;
  }

  /// Stores them sorted, each once.
  [[nodiscard]] IndexRange add_ids(std::span<const uint32_t> ids);
  /// The same, with their descendants at that moment.
  [[nodiscard]] IndexRange add_ids_with_descendants(std::span<const uint32_t> ids, Moment moment);
  [[nodiscard]] IndexRange add_look(std::span<const Quat> rotations);

  /// Valid until something is added.
  [[nodiscard]] SceneView view() const;

  [[nodiscard]] Span<const TimelineEntry> timeline() const { return span_of(timeline_); }
  [[nodiscard]] const Setup& setup() const { return *setup_; }
  [[nodiscard]] const SharedSetup& shared_setup() const { return setup_; }
  /// In the order of `view().intervals`.
  [[nodiscard]] const std::vector<std::shared_ptr<const Interval>>& intervals() const {
    return intervals_;
  }

  /// Poses and ids that were made for blends and riders. No request's size bounds these, so its
  /// reader must.
  [[nodiscard]] size_t built_pose_count() const { return built_pose_count_; }

 private:
  [[nodiscard]] uint32_t add_interval(std::shared_ptr<const Interval> interval);
  [[nodiscard]] uint32_t whole_interval(const Instant& instant);
  [[nodiscard]] uint32_t piece_of(uint32_t whole, uint32_t index);
  [[nodiscard]] std::vector<TimelineEntry> timeline_of(uint32_t first_snapshot,
                                                       uint32_t end_snapshot);

  SharedSetup setup_;
  History history_;
  std::vector<uint32_t> interval_of_snapshot_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> blends_;  ///< By snapshot and number skipped.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> pieces_;  ///< By whole interval and piece.
  std::map<std::pair<uint32_t, std::vector<uint32_t>>, IndexRange> families_;
  size_t built_pose_count_ = 0;
  std::vector<std::shared_ptr<const Interval>> intervals_;
  std::vector<IntervalView> interval_views_;
  std::vector<TimelineEntry> timeline_;
  IndexRange timeline_snapshots_{};
  std::vector<uint32_t> ids_;
  std::vector<Quat> looks_;
};

}  // namespace salvo
