#include "host/scene/history.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {
namespace {

const SharedEntity* find_by_id(const std::vector<SharedEntity>& entities, uint32_t id) {
  const auto found =
      std::lower_bound(entities.begin(), entities.end(), id,
                       [](const SharedEntity& entity, uint32_t key) { return entity->id < key; });
  return found != entities.end() && (*found)->id == id ? &*found : nullptr;
}

void sort_members(std::vector<EntitySet::Member>& members) {
  const auto by_id = [](const auto& a, const auto& b) { return a.from->id < b.from->id; };
  if (!std::is_sorted(members.begin(), members.end(), by_id)) {
    std::sort(members.begin(), members.end(), by_id);
  }
}

void sort_unique(std::vector<uint32_t>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

const std::shared_ptr<const EntitySet>& no_entities() {
  static const auto none = std::make_shared<const EntitySet>(std::vector<EntitySet::Member>{});
  return none;
}

}  // namespace

/// Its entities are `sent`, then `carried`, then those of `still` that are not `hidden`.
struct History::Snapshot {
  double time = 0;
  std::vector<SharedEntity> sent;
  std::vector<uint32_t> removed;
  std::vector<SharedEntity> carried;  ///< Persistent, and sent since `still` was built.
  std::shared_ptr<const EntitySet> still = no_entities();
  std::vector<uint32_t> hidden;
  size_t upkeep = 0;        ///< What carrying and hiding have cost since `still` was built.
  size_t poses_so_far = 0;  ///< Sent in this snapshot and all before it.

  // An interval is kept with its later end, so that a tick that fails takes it away with it.
  std::shared_ptr<const Interval> since_previous;
  std::shared_ptr<const Interval> alone;

  [[nodiscard]] const SharedEntity* find_still(uint32_t id) const {
    const EntitySet::Member* member = still->find(id);
    return member != nullptr && !contains(span_of(hidden), id) ? &member->from : nullptr;
  }

  [[nodiscard]] const SharedEntity* find(uint32_t id) const {
    if (const SharedEntity* entity = find_by_id(sent, id)) return entity;
    if (const SharedEntity* entity = find_by_id(carried, id)) return entity;
    return find_still(id);
  }

  void inherit(const Snapshot& previous) {
    for (const auto* list : {&previous.carried, &previous.sent}) {
      for (const SharedEntity& entity : *list) {
        if (entity->persistent() && find_by_id(sent, entity->id) == nullptr &&
            !contains(span_of(removed), entity->id)) {
          carried.push_back(entity);
        }
      }
    }
    std::sort(carried.begin(), carried.end(),
              [](const SharedEntity& a, const SharedEntity& b) { return a->id < b->id; });

    poses_so_far = previous.poses_so_far;
    still = previous.still;
    hidden = previous.hidden;
    const auto hide = [&](uint32_t id) {
      if (previous.find_still(id) != nullptr) hidden.push_back(id);
    };
    for (const SharedEntity& entity : sent) hide(entity->id);
    for (const uint32_t id : removed) hide(id);
    sort_unique(hidden);

    // Rebuild once the exceptions have cost as much as a rebuild does.
    upkeep = previous.upkeep + carried.size() + hidden.size();
    if (upkeep > 4 * still->members().size()) rebuild_still();
  }

  void rebuild_still() {
    std::vector<EntitySet::Member> members;
    for (const EntitySet::Member& member : still->members()) {
      if (!contains(span_of(hidden), member.from->id)) members.push_back(member);
    }
    for (SharedEntity& entity : carried) members.push_back({std::move(entity), nullptr});
    sort_members(members);
    still = std::make_shared<const EntitySet>(std::move(members));
    carried = {};
    hidden = {};
    upkeep = 0;
  }

  /// Where `entity` moves to in this, the following snapshot; null if it stays.
  [[nodiscard]] SharedEntity destination_of(const Entity& entity) const {
    const SharedEntity* next = find_by_id(sent, entity.id);
    const bool moves = next != nullptr && !(*next)->teleported() && (*next)->body == entity.body &&
                       !contains(span_of(removed), entity.id);
    return moves ? *next : nullptr;
  }

  [[nodiscard]] std::shared_ptr<const Interval> interval_to(const Snapshot& next) const {
    std::vector<EntitySet::Member> members;
    members.reserve(sent.size() + carried.size());
    for (const auto* list : {&sent, &carried}) {
      for (const SharedEntity& entity : *list)
        members.push_back({entity, next.destination_of(*entity)});
    }
    std::vector<uint32_t> not_still = hidden;
    for (const SharedEntity& entity : next.sent) {
      if (const SharedEntity* resting = find_still(entity->id)) {
        members.push_back({*resting, next.destination_of(**resting)});
        not_still.push_back(entity->id);
      }
    }
    sort_members(members);
    sort_unique(not_still);
    return std::shared_ptr<const Interval>(
        new Interval{EntitySet(std::move(members)), still, std::move(not_still)});
  }
};

IntervalView Interval::view() const { return {listed.view(), still->view(), span_of(hidden)}; }

void History::append(SnapshotSpec spec) {
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->time = spec.time;
  snapshot->sent = std::move(spec.entities);
  snapshot->removed = std::move(spec.removed);
  sort_unique(snapshot->removed);
  if (!snapshots_.empty()) snapshot->inherit(*snapshots_.back());
  for (const SharedEntity& entity : snapshot->sent) {
    snapshot->poses_so_far += 1 + (entity->part_poses != nullptr ? entity->body->parts.size : 0);
  }
  snapshots_.push_back(std::move(snapshot));
}

void History::trim(double seconds, size_t max_count, size_t max_poses) {
  if (snapshots_.empty()) return;
  const Snapshot& newest = *snapshots_.back();
  size_t first = 0;
  while (first + 1 < snapshots_.size() &&
         (snapshots_[first + 1]->time < newest.time - seconds ||
          snapshots_.size() - first > max_count ||
          newest.poses_so_far - snapshots_[first]->poses_so_far > max_poses)) {
    ++first;
  }
  snapshots_.erase(snapshots_.begin(), snapshots_.begin() + static_cast<ptrdiff_t>(first));
}

std::optional<double> History::newest_time() const {
  if (snapshots_.empty()) return std::nullopt;
  return snapshots_.back()->time;
}

size_t History::entity_count() const {
  if (snapshots_.empty()) return 0;
  const Snapshot& newest = *snapshots_.back();
  return newest.sent.size() + newest.carried.size() + newest.still->members().size() -
         newest.hidden.size();
}

Instant History::locate(std::optional<double> time, double max_rewind_seconds) const {
  if (snapshots_.empty()) return {0, 0, time.value_or(0), false};
  const double newest = snapshots_.back()->time;
  const double oldest = std::max(snapshots_.front()->time, newest - max_rewind_seconds);
  const double wanted = time.value_or(newest);
  const double used = std::clamp(wanted, oldest, newest);
  const auto count = static_cast<uint32_t>(snapshots_.size());
  const uint32_t at =
      partition_point(count, [&](uint32_t i) { return snapshots_[i]->time <= used; }) - 1;
  double fraction = 0;
  if (at + 1 < count) {
    fraction = (used - snapshots_[at]->time) / (snapshots_[at + 1]->time - snapshots_[at]->time);
  }
  return {at, static_cast<float>(fraction), used, used != wanted};
}

std::shared_ptr<const Interval> History::interval(uint32_t snapshot) const {
  if (snapshots_.empty()) return Snapshot{}.interval_to({});
  Snapshot& from = *snapshots_[snapshot];
  if (snapshot + 1 == snapshots_.size()) {
    if (!from.alone) from.alone = from.interval_to({});
    return from.alone;
  }
  Snapshot& to = *snapshots_[snapshot + 1];
  if (!to.since_previous) to.since_previous = from.interval_to(to);
  return to.since_previous;
}

uint32_t History::team_of(uint32_t id) const {
  for (size_t at = snapshots_.size(); at-- > 0;) {
    if (const SharedEntity* entity = snapshots_[at]->find(id)) return (*entity)->team;
  }
  return 0;
}

}  // namespace salvo
