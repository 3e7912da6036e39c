#include "host/scene/history.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "host/span.h"

namespace salvo {
namespace {

/// Clients often get a snapshot's time rounded to milliseconds.
constexpr double kStampSlackSeconds = 1e-3;

const SharedEntity* find_by_id(const std::vector<SharedEntity>& entities, uint32_t id) {
  const auto found =
      std::lower_bound(entities.begin(), entities.end(), id,
                       [](const SharedEntity& entity, uint32_t key) { return entity->id < key; });
  return found != entities.end() && (*found)->id == id ? &*found : nullptr;
}

size_t pose_count_of(const std::vector<SharedEntity>& entities) {
  size_t count = 0;
  for (const SharedEntity& entity : entities)
    count += 1 + (entity->part_poses != nullptr ? entity->body->parts.size : 0);
  return count;
}

/// With its share of an interval, where a persistent one can also be at the next one's start.
size_t bytes_of(const std::vector<SharedEntity>& entities) {
  constexpr size_t kMemberBytes =
      sizeof(EntitySet::Member) + sizeof(Track) + sizeof(EntityNode) / (kEntityTreeWidth - 1);
  constexpr size_t kRiderBytes = sizeof(Rider) + 2 * (sizeof(Entity) + kAllocationBytes);
  size_t bytes = entities.capacity() * sizeof(SharedEntity);
  for (const SharedEntity& entity : entities) {
    bytes += entity->bytes() + (entity->persistent() ? 2 : 1) * kMemberBytes +
             (entity->parent() != 0 ? kRiderBytes : 0);
  }
  return bytes;
}

void sort_members(std::vector<EntitySet::Member>& members) {
  const auto by_id = [](const auto& a, const auto& b) { return a.from->id < b.from->id; };
  if (!std::is_sorted(members.begin(), members.end(), by_id)) {
    std::sort(members.begin(), members.end(), by_id);
  }
}

void add_still_entities(const TreeNode<IdNode>& node, std::vector<const Entity*>& entities) {
  for (const SharedBranch& child : std::span(node.children, node.count)) {
    if (node.height == 0) {
      entities.push_back(static_cast<const StillEntity&>(*child).entity.get());
    } else {
      add_still_entities(static_cast<const TreeNode<IdNode>&>(*child), entities);
    }
  }
}

void sort_unique(std::vector<uint32_t>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

/// Its entities are those of `sent`, `riding` and `still`, and none is in two of them.
struct History::Snapshot {
  std::vector<SharedEntity> sent;
  std::vector<uint32_t> removed;
  // Persistent, and not sent in this one.
  std::vector<SharedEntity> riding;  ///< With a parent.
  StillSet still;                    ///< Without.

  // An interval is kept with its later end, so that a tick that fails takes it away with it.
  std::shared_ptr<const Interval> since_previous;
  std::shared_ptr<const Interval> alone;
  std::optional<std::vector<uint32_t>> breaks;

  [[nodiscard]] const SharedEntity* find_still(uint32_t id) const {
    const StillEntity* found = still.find(id);
    return found != nullptr ? &found->entity : nullptr;
  }

  [[nodiscard]] const SharedEntity* find(uint32_t id) const {
    if (const SharedEntity* entity = find_by_id(sent, id)) return entity;
    if (const SharedEntity* entity = find_by_id(riding, id)) return entity;
    return find_still(id);
  }

  [[nodiscard]] auto finder() const {
    return [this](uint32_t id) { return find(id); };
  }

  void inherit(const Snapshot& previous) {
    std::vector<SharedEntity> settled;
    for (const auto* list : {&previous.riding, &previous.sent}) {
      for (const SharedEntity& entity : *list) {
        count_steps(1);
        if (entity->persistent() && find_by_id(sent, entity->id) == nullptr &&
            !contains(span_of(removed), entity->id)) {
          (entity->parent() != 0 ? riding : settled).push_back(entity);
        }
      }
    }
    std::ranges::sort(riding, {}, [](const SharedEntity& entity) { return entity->id; });

    std::vector<uint32_t> gone;
    previous.add_woken_by(*this, gone);
    std::ranges::copy_if(removed, std::back_inserter(gone),
                         [&](uint32_t id) { return previous.find_still(id) != nullptr; });
    sort_unique(gone);
    still = previous.still.changed(gone, settled);
    if (!riding.empty()) end_orphans();
  }

  void end_orphans() {
    std::vector<SharedEntity> kept;
    std::ranges::copy_if(riding, std::back_inserter(kept), [&](const SharedEntity& entity) {
      return ancestry_fault(*entity, finder()) == AncestryFault::kSound;
    });
    riding = std::move(kept);
  }

  [[nodiscard]] bool has_teleported_ancestor(const Entity& entity) const {
    for (uint32_t id = entity.parent(); id != 0; id = (*find(id))->parent()) {
      const SharedEntity* ancestor = find_by_id(sent, id);
      if (ancestor != nullptr && (*ancestor)->teleported()) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<uint32_t> breaks_since(const Snapshot& previous) const {
    std::vector<uint32_t> ids = removed;
    for (const SharedEntity& entity : sent) {
      if (entity->teleported()) ids.push_back(entity->id);
    }
    for (const auto* list : {&sent, &riding}) {
      for (const SharedEntity& entity : *list) {
        if (has_teleported_ancestor(*entity)) ids.push_back(entity->id);
      }
    }
    for (const auto* list : {&previous.sent, &previous.riding}) {
      for (const SharedEntity& entity : *list) {
        if (find(entity->id) == nullptr) ids.push_back(entity->id);
      }
    }
    sort_unique(ids);
    return ids;
  }

  /// Where `entity` moves to in this, the following snapshot; null if it stays.
  [[nodiscard]] SharedEntity destination_of(const Entity& entity) const {
    const SharedEntity* next = find_by_id(sent, entity.id);
    const bool moves = next != nullptr && !(*next)->teleported() && (*next)->body == entity.body &&
                       !contains(span_of(removed), entity.id);
    return moves ? *next : nullptr;
  }

  [[nodiscard]] Rider rider_to(const Snapshot& last, const EntitySet::Member& member) const {
    const auto& [from, to] = member;
    if (!to || to->parent() == from->parent())
      return {member, from->parent(), from->pose, (to ? to : from)->pose};
    const Pose start = world_pose_of(*from, finder());
    return {member, 0, start,
            last.has_teleported_ancestor(*to) ? start : world_pose_of(*to, last.finder())};
  }

  /// `woken` has the ids in `still` that may move, and `destination(entity)` says where to.
  template <class Destination>
  [[nodiscard]] std::shared_ptr<const Interval> interval_to(const Snapshot& last,
                                                            std::vector<uint32_t> woken,
                                                            Destination destination) const {
    std::vector<EntitySet::Member> members;
    std::vector<Rider> riders;
    members.reserve(sent.size() + woken.size());
    const auto add = [&](const SharedEntity& entity) {
      count_steps(kStepsPerItem);
      EntitySet::Member member{entity, destination(*entity)};
      if (entity->parent() != 0 || (member.to && member.to->parent() != 0)) {
        riders.push_back(rider_to(last, member));
      } else {
        members.push_back(std::move(member));
      }
    };
    for (const auto* list : {&sent, &riding}) std::ranges::for_each(*list, add);
    sort_unique(woken);
    for (const uint32_t id : woken) add(*find_still(id));
    sort_members(members);
    std::ranges::sort(riders, {}, [](const Rider& rider) { return rider.local.from->id; });
    return std::make_shared<const Interval>(std::move(members), std::move(riders), still,
                                            std::move(woken));
  }

  void add_woken_by(const Snapshot& later, std::vector<uint32_t>& ids) const {
    for (const SharedEntity& entity : later.sent) {
      if (find_still(entity->id) != nullptr) ids.push_back(entity->id);
    }
  }

  [[nodiscard]] std::shared_ptr<const Interval> interval_to(const Snapshot& next) const {
    std::vector<uint32_t> woken;
    add_woken_by(next, woken);
    return interval_to(next, std::move(woken),
                       [&](const Entity& entity) { return next.destination_of(entity); });
  }
};

std::vector<std::pair<uint32_t, AncestryFault>> History::ancestry_faults(
    const SnapshotSpec& spec) const {
  std::vector<std::pair<uint32_t, AncestryFault>> faults;
  if (std::ranges::none_of(spec.entities, &Entity::parent)) return faults;
  std::vector<uint32_t> removed = spec.removed;
  sort_unique(removed);
  const auto find = [&](uint32_t id) -> const SharedEntity* {
    if (const SharedEntity* sent = find_by_id(spec.entities, id)) return sent;
    if (count_ == 0 || contains(span_of(removed), id)) return nullptr;
    const SharedEntity* earlier = newest().find(id);
    return earlier != nullptr && (*earlier)->persistent() ? earlier : nullptr;
  };
  for (const SharedEntity& entity : spec.entities) {
    if (const AncestryFault fault = ancestry_fault(*entity, find); fault != AncestryFault::kSound)
      faults.emplace_back(entity->id, fault);
  }
  return faults;
}

void History::append(SnapshotSpec spec) {
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->sent = std::move(spec.entities);
  snapshot->removed = std::move(spec.removed);
  sort_unique(snapshot->removed);
  if (count_ > 0) snapshot->inherit(newest());
  const size_t bytes = sizeof(Snapshot) + sizeof(Interval) + bytes_of(snapshot->sent) +
                       bytes_of(snapshot->riding) + 2 * snapshot->removed.size() * sizeof(uint32_t);
  Entry added{spec.time, pose_count_of(snapshot->sent) + pose_count_of(snapshot->riding),
              bytes + snapshot->still.new_bytes(), bytes + snapshot->still.bytes(), snapshot};
  if (count_ > 0) {
    added.poses_so_far += entry(count_ - 1).poses_so_far;
    added.bytes_so_far += entry(count_ - 1).bytes_so_far;
    newest().alone = nullptr;  // Only the newest is ever looked at alone.
  }

  if (count_ == 0 || first_ + count_ != log_->size()) *this = unshared();
  log_->push_back(std::move(added));
  ++count_;
}

History History::unshared() const {
  History copy;
  copy.log_ = std::make_shared<std::vector<Entry>>();
  for (; copy.count_ < count_; ++copy.count_) copy.log_->push_back(entry(copy.count_));
  return copy;
}

size_t History::bytes() const {
  if (count_ == 0) return 0;
  return entry(0).own_bytes + entry(count_ - 1).bytes_so_far - entry(0).bytes_so_far;
}

void History::trim_to_bytes(size_t max_bytes) {
  for (; count_ > 1 && bytes() > max_bytes; --count_) ++first_;
}

void History::trim(double seconds, size_t max_count, size_t max_poses) {
  if (count_ == 0) return;
  const Entry& last = entry(count_ - 1);
  while (count_ > 1 && (entry(1).time < last.time - seconds || count_ > max_count ||
                        last.poses_so_far - entry(0).poses_so_far > max_poses)) {
    ++first_;
    --count_;
  }
  free_trimmed();
}

void History::free_trimmed() {
  if (log_.use_count() != 1) return;
  log_->resize(first_ + count_);
  log_->erase(log_->begin(), log_->begin() + static_cast<ptrdiff_t>(std::exchange(first_, 0)));
}

std::optional<double> History::newest_time() const {
  if (count_ == 0) return std::nullopt;
  return entry(count_ - 1).time;
}

double History::time_of(uint32_t snapshot) const { return entry(snapshot).time; }

size_t History::entity_count() const {
  if (count_ == 0) return 0;
  return newest().sent.size() + newest().riding.size() + newest().still.summary().count;
}

size_t History::carried_rider_poses(uint32_t snapshot) const {
  return count_ == 0 ? 0 : pose_count_of(at(snapshot).riding);
}

std::vector<const Entity*> History::persistent_entities() const {
  std::vector<const Entity*> entities;
  if (count_ == 0) return entities;
  for (const auto* list : {&newest().sent, &newest().riding}) {
    for (const SharedEntity& entity : *list) {
      if (entity->persistent()) entities.push_back(entity.get());
    }
  }
  if (const auto& index = newest().still.index()) add_still_entities(*index, entities);
  std::ranges::sort(entities, {}, [](const Entity* entity) { return entity->id; });
  return entities;
}

bool History::has_entity(uint32_t snapshot, uint32_t id) const {
  return at(snapshot).find(id) != nullptr;
}

Instant History::locate(std::optional<double> time, double max_rewind_seconds) const {
  if (count_ == 0) return {0, 0, time.value_or(0), false};
  const double latest = time_of(static_cast<uint32_t>(count_ - 1));
  const double oldest = std::max(time_of(0), latest - max_rewind_seconds);
  const double wanted = time.value_or(latest);
  const double used = std::clamp(wanted, oldest, latest);
  const auto count = static_cast<uint32_t>(count_);
  const uint32_t before =
      partition_point(count, [&](uint32_t i) { return time_of(i) <= used; }) - 1;
  double fraction = 0;
  if (before + 1 < count) {
    fraction = (used - time_of(before)) / (time_of(before + 1) - time_of(before));
  }
  return {before, static_cast<float>(fraction), used, used != wanted};
}

Instant History::locate(std::optional<double> time, const ViewBlend& blend,
                        double max_rewind_seconds) const {
  const double wanted = time.value_or(blend.to_time);
  if (count_ == 0) return locate(wanted, max_rewind_seconds);
  // A stream drops what lies before this, and a Fire must give the same result.
  const Instant oldest = locate(-std::numeric_limits<double>::infinity(), max_rewind_seconds);
  const auto nearest = [&](double stamp) {
    const auto last = static_cast<uint32_t>(count_ - 1);
    return std::max(oldest.snapshot, partition_point(last, [&](uint32_t i) {
                      return stamp - time_of(i) > time_of(i + 1) - stamp;
                    }));
  };
  const uint32_t from = nearest(blend.from_time);
  const uint32_t to = nearest(blend.to_time);
  const double used =
      std::max(std::clamp(time.value_or(time_of(to)), time_of(from), time_of(to)), oldest.time);

  Instant instant = locate(used, max_rewind_seconds);
  if (time_of(from) < used && used < time_of(to)) {
    instant.snapshot = from;
    instant.skipped = to - from - 1;
    instant.fraction = static_cast<float>((used - time_of(from)) / (time_of(to) - time_of(from)));
  }
  instant.clamped = used != time.value_or(time_of(to)) ||
                    std::abs(time_of(from) - blend.from_time) > kStampSlackSeconds ||
                    std::abs(time_of(to) - blend.to_time) > kStampSlackSeconds;
  return instant;
}

std::shared_ptr<const Interval> History::interval(uint32_t snapshot) const {
  if (count_ == 0) return Snapshot{}.interval_to({});
  Snapshot& from = at(snapshot);
  if (snapshot + 1 == count_) {
    if (!from.alone) from.alone = from.interval_to({});
    return from.alone;
  }
  Snapshot& to = at(snapshot + 1);
  if (!to.since_previous) to.since_previous = from.interval_to(to);
  return to.since_previous;
}

std::shared_ptr<const Interval> History::interval_skipping(uint32_t snapshot, uint32_t skipped,
                                                           size_t& visited) const {
  const Snapshot& from = at(snapshot);
  const uint32_t last = snapshot + skipped + 1;
  std::vector<uint32_t> woken;
  std::vector<uint32_t> broken;
  for (uint32_t n = snapshot + 1; n <= last; ++n) {
    count_steps(static_cast<uint32_t>(at(n).sent.size()));
    from.add_woken_by(at(n), woken);
    broken.insert(broken.end(), breaks(n).begin(), breaks(n).end());
    visited += 1 + at(n).sent.size() + breaks(n).size();
  }
  sort_unique(broken);
  const Snapshot& to = at(last);
  return from.interval_to(to, std::move(woken), [&](const Entity& entity) {
    const SharedEntity* next = contains(span_of(broken), entity.id) ? nullptr : to.find(entity.id);
    const bool moves = next != nullptr && next->get() != &entity && (*next)->body == entity.body;
    return moves ? *next : nullptr;
  });
}

const std::vector<uint32_t>& History::breaks(uint32_t snapshot) const {
  Snapshot& now = at(snapshot);
  if (!now.breaks) now.breaks = now.breaks_since(at(snapshot - 1));
  return *now.breaks;
}

uint32_t History::team_of(uint32_t id) const {
  for (size_t n = count_; n-- > 0;) {
    count_steps(kEntityTreeWidth);
    if (const SharedEntity* entity = at(n).find(id)) return (*entity)->team;
  }
  return 0;
}

}  // namespace salvo
