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
  return {piece_of(whole, index), instant.fraction};
}

uint32_t Scene::piece_of(uint32_t whole, uint32_t index) {
  const auto [piece, is_new] = pieces_.try_emplace({whole, index});
  if (is_new) {
    piece->second = add_interval(intervals_[whole]->piece(index));
    built_pose_count_ += intervals_.back()->pose_count() + intervals_.back()->hidden.size();
  }
  return piece->second;
}

std::vector<TimelineEntry> Scene::timeline_of(uint32_t first_snapshot, uint32_t end_snapshot) {
  std::vector<TimelineEntry> entries;
  for (uint32_t snapshot = first_snapshot; snapshot < end_snapshot; ++snapshot) {
    const uint32_t whole = whole_interval({snapshot});
    const uint32_t count = intervals_[whole]->piece_count();
    const double from = history_.size() > 0 ? history_.time_of(snapshot) : 0;
    const double to = snapshot + 1 < history_.size() ? history_.time_of(snapshot + 1) : HUGE_VAL;
    for (uint32_t piece = 0; piece < count; ++piece)
      entries.push_back({from, to, count == 1 ? whole : piece_of(whole, piece), count});
  }
  return entries;
}

void Scene::cover(double from_time, double to_time) {
  // As `place_of` has it, a snapshot's own time belongs to the interval before it.
  const auto snapshot_at = [&](double time) {
    const auto later = static_cast<uint32_t>(std::max<size_t>(history_.size(), 1) - 1);
    return partition_point(later, [&](uint32_t n) { return history_.time_of(n + 1) < time; });
  };
  if (!timeline_.empty() && timeline_.front().from_time < from_time &&
      to_time <= timeline_.back().to_time)
    return;
  const uint32_t first = snapshot_at(from_time);
  const uint32_t end = snapshot_at(to_time) + 1;
  if (timeline_.empty()) timeline_snapshots_ = {first, 0};
  const uint32_t old_first = timeline_snapshots_.first;
  const uint32_t old_end = old_first + timeline_snapshots_.count;
  const std::vector<TimelineEntry> before = timeline_of(first, old_first);
  const std::vector<TimelineEntry> after = timeline_of(old_end, end);
  timeline_.insert(timeline_.begin(), before.begin(), before.end());
  timeline_.insert(timeline_.end(), after.begin(), after.end());
  timeline_snapshots_.first = std::min(first, old_first);
  timeline_snapshots_.count = std::max(end, old_end) - timeline_snapshots_.first;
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
  count_steps(static_cast<uint32_t>(std::min<size_t>(ids.size(), kStepsPerCheck)));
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
  view.timeline = span_of(timeline_);
  view.ids = span_of(ids_);
  view.looks = span_of(looks_);
  return view;
}

}  // namespace salvo
