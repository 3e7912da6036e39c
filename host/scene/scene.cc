#include "host/scene/scene.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {

Moment Scene::moment_at(const Instant& instant) {
  if (interval_of_snapshot_.size() <= instant.snapshot) {
    interval_of_snapshot_.resize(instant.snapshot + 1, kNone);
  }
  uint32_t& interval = interval_of_snapshot_[instant.snapshot];
  if (interval == kNone) {
    interval = static_cast<uint32_t>(intervals_.size());
    intervals_.push_back(history_.interval(instant.snapshot));
    interval_views_.push_back(intervals_.back()->view());
  }
  return {interval, instant.fraction};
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
