#include "host/schedule/sight_memory.h"

#include <algorithm>

namespace salvo {
namespace {

/// For each id, its index among the earlier ones, or kNone. Both lists are sorted.
std::vector<uint32_t> places_among(const std::vector<uint32_t>& ids,
                                   const std::vector<uint32_t>& earlier) {
  std::vector<uint32_t> places;
  places.reserve(ids.size());
  for (const uint32_t id : ids) {
    const auto found = std::ranges::lower_bound(earlier, id);
    places.push_back(found != earlier.end() && *found == id
                         ? static_cast<uint32_t>(found - earlier.begin())
                         : kNone);
  }
  return places;
}

}  // namespace

SightHints SightMemory::hints_for(const Scene& scene, const SightQuery& query) {
  const Span<const uint32_t> viewers = ids_of(scene.view(), query.viewers);
  const Span<const uint32_t> targets = ids_of(scene.view(), query.targets);
  const size_t count = size_t{viewers.size} * targets.size;
  if (count > kMaxPairs || setup_ != scene.shared_setup()) *this = {};
  if (count > kMaxPairs) return {};

  if (!std::ranges::equal(viewers, viewers_) || !std::ranges::equal(targets, targets_)) {
    SightMemory next;
    next.setup_ = scene.shared_setup();
    next.viewers_.assign(viewers.begin(), viewers.end());
    next.targets_.assign(targets.begin(), targets.end());
    next.pairs_.resize(count);
    next.triangles_.resize(count);
    const std::vector<uint32_t> columns = places_among(next.viewers_, viewers_);
    size_t pair = 0;
    for (const uint32_t row : places_among(next.targets_, targets_)) {
      for (const uint32_t column : columns) {
        if (row != kNone && column != kNone) {
          next.pairs_[pair] = pairs_[row * viewers_.size() + column];
          next.triangles_[pair] = triangles_[row * viewers_.size() + column];
        }
        ++pair;
      }
    }
    *this = std::move(next);
  }
  return {pairs_.data(), triangles_.data()};
}

}  // namespace salvo
