#include "host/scene/scene.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {

uint32_t Scene::add_interval(std::shared_ptr<const Interval> interval) {
  interval_views_.push_back(interval->view());
  intervals_.push_back(std::move(interval));
  return static_cast<uint32_t>(intervals_.size() - 1);
}

uint32_t Scene::whole_interval(const Instant& instant) {
  if (instant.skipped > 0) {
    const auto [blend, is_new] = blends_.try_emplace({instant.snapshot, instant.skipped});
    if (is_new) {
      blend->second = add_interval(
          history_.interval_skipping(instant.snapshot, instant.skipped, built_pose_count_));
      built_pose_count_ += intervals_.back()->pose_count() + intervals_.back()->hidden.size();
    }
    return blend->second;
  }
  if (interval_of_snapshot_.size() <= instant.snapshot) {
    interval_of_snapshot_.resize(instant.snapshot + 1, kNone);
  }
  uint32_t& interval = interval_of_snapshot_[instant.snapshot];
  if (interval == kNone) {
    interval = add_interval(history_.interval(instant.snapshot));
    built_pose_count_ += history_.carried_rider_poses(instant.snapshot);
  }
  return interval;
}

Moment Scene::moment_at(const Instant& instant) {
  const uint32_t whole = whole_interval(instant);
  const uint32_t count = intervals_[whole]->piece_count();
  if (count == 1 || instant.fraction == 0) return {whole, instant.fraction};
  const uint32_t index =
      std::min(static_cast<uint32_t>(instant.fraction * static_cast<float>(count)), count - 1);
  const auto [piece, is_new] = pieces_.try_emplace({whole, index});
  if (is_new) {
    piece->second = add_interval(intervals_[whole]->piece(index));
    built_pose_count_ += intervals_.back()->pose_count() + intervals_.back()->hidden.size();
  }
  return {piece->second, instant.fraction};
}

IndexRange Scene::add_ids_with_descendants(std::span<const uint32_t> ids, Moment moment) {
  const Interval& interval = *intervals_[moment.interval];
  if (!interval.has_riders()) return add_ids(ids);
  std::vector<uint32_t> all(ids.begin(), ids.end());
  const auto [family, is_new] = families_.try_emplace({moment.interval, all});
  if (is_new) {
    interval.add_descendants(all);
    family->second = add_ids(all);
    built_pose_count_ += all.size();
  }
  return family->second;
}

IndexRange Scene::add_ids(std::span<const uint32_t> ids) {
  const auto first = static_cast<uint32_t>(ids_.size());
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  std::sort(ids_.begin() + first, ids_.end());
  ids_.erase(std::unique(ids_.begin() + first, ids_.end()), ids_.end());
  return {first, static_cast<uint32_t>(ids_.size()) - first};
}

IndexRange Scene::add_look(std::span<const Quat> rotations) {
  const auto first = static_cast<uint32_t>(looks_.size());
  looks_.insert(looks_.end(), rotations.begin(), rotations.end());
  return {first, static_cast<uint32_t>(rotations.size())};
}

SceneView Scene::view() const {
  SceneView view = setup_->view();
  view.intervals = span_of(interval_views_);
  view.ids = span_of(ids_);
  view.looks = span_of(looks_);
  return view;
}

}  // namespace salvo
