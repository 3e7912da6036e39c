#pragma once

#include <span>

#include "host/scene/history.h"
#include "host/scene/setup.h"

namespace salvo {

/// The owner of one request's SceneView: its setup, the intervals that it looks at, and its lists.
/// It is filled in before any backend sees it.
class Scene {
 public:
  explicit Scene(SharedSetup setup, History history = {})
      : setup_(std::move(setup)), history_(std::move(history)) {}

  /// Snapshots may be added only before the first `moment_at`.
  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] Instant locate(std::optional<double> time) const {
    return history_.locate(time, setup_->spec().max_rewind_seconds);
  }

  /// Adds the instant's interval if it is new.
  [[nodiscard]] Moment moment_at(const Instant& instant);

  /// Stores them sorted, each once.
  [[nodiscard]] IndexRange add_ids(std::span<const uint32_t> ids);
  [[nodiscard]] IndexRange add_look(std::span<const Quat> rotations);

  /// Valid until something is added.
  [[nodiscard]] SceneView view() const;

  [[nodiscard]] const Setup& setup() const { return *setup_; }
  /// In the order of `view().intervals`.
  [[nodiscard]] const std::vector<std::shared_ptr<const Interval>>& intervals() const {
    return intervals_;
  }

 private:
  SharedSetup setup_;
  History history_;
  std::vector<uint32_t> interval_of_snapshot_;
  std::vector<std::shared_ptr<const Interval>> intervals_;
  std::vector<IntervalView> interval_views_;
  std::vector<uint32_t> ids_;
  std::vector<Quat> looks_;
};

}  // namespace salvo
