#include "service/engine/read_snapshots.h"

#include <fmt/format.h>

#include <bit>
#include <unordered_set>

namespace salvo {
namespace {

/// True if no value is NaN or beyond kMaxCoordinate. Floats of one sign compare like their bits,
/// which lets the compiler vectorize the test.
bool are_all_coordinates(std::span<const float> numbers) {
  constexpr auto kLimit = std::bit_cast<int32_t>(kMaxCoordinate);
  int32_t headroom = 0;
  // NOLINTBEGIN(modernize-loop-convert): the pragma needs this form.
#pragma omp simd reduction(| : headroom)
  for (size_t i = 0; i < numbers.size(); ++i) {
    headroom |= kLimit - (std::bit_cast<int32_t>(numbers[i]) & INT32_MAX);
  }
  // NOLINTEND(modernize-loop-convert)
  return headroom >= 0;
}

std::span<const float> checked_part_poses(const v1::Entity& message, uint32_t parts,
                                          const Field& at) {
  const std::span<const float> numbers(message.part_poses().data(), message.part_poses_size());
  if (!numbers.empty() && numbers.size() != size_t{kNumbersPerPose} * parts) {
    at.field("part_poses")
        .refuse(fmt::format("has {} numbers, but {} parts need {}", numbers.size(), parts,
                            kNumbersPerPose * parts));
  }
  // Poses are most of a tick, so they are checked in bulk, and one by one only if that fails.
  if (are_all_coordinates(numbers)) return numbers;
  for (int i = 0; i < message.part_poses_size(); ++i) {
    (void)checked(numbers[i], i % kNumbersPerPose < 3 ? kCoordinate : kFinite,
                  at.item("part_poses", i));
  }
  return numbers;
}

EntityPool pool_for(const v1::Snapshot& snapshot) {
  size_t entities = 0;
  size_t numbers = 0;
  for (const v1::Entity& entity : snapshot.entities()) {
    if (entity.persistent()) continue;
    ++entities;
    numbers += entity.part_poses_size();
  }
  return {entities, numbers / kNumbersPerPose};
}

SharedEntity read_entity(const v1::Entity& message, const LoadedSetup& loaded, EntityPool& pool,
                         const Field& at) {
  count_steps(kStepsPerItem);
  if (message.id() == 0) at.field("id").refuse("must not be 0");
  const SharedBody* body = loaded.find_body(message.body());
  if (body == nullptr)
    at.field("body").refuse("is " + in_quotes(message.body()) + ", which is not in setup.bodies");
  const uint32_t parts = (*body)->parts.size;

  EntitySpec spec{message.id(), *body, message.team()};
  const Field pose = at.field("pose");
  spec.pose = {checked(message.pose().position(), kCoordinate, pose.field("position")),
               checked(message.pose().rotation(), pose.field("rotation"))};
  const std::span<const float> moves = checked_part_poses(message, parts, at);
  check_count(message.disabled_parts_size(), parts, at.field("disabled_parts"));
  for (int i = 0; i < message.disabled_parts_size(); ++i) {
    spec.disabled_parts.push_back(
        checked(message.disabled_parts(i), {0, parts - 1.0}, at.item("disabled_parts", i)));
  }
  if (message.has_eye()) spec.eye = checked(message.eye(), kCoordinate, at.field("eye"));
  spec.speed = checked(message.speed(), kAmount, at.field("speed"));
  spec.evasion = checked(message.evasion(), kAmount, at.field("evasion"));
  spec.teleported = message.teleported();
  spec.persistent = message.persistent();
  spec.parent = message.parent();
  if (spec.persistent) spec.source = std::make_shared<std::string>(message.SerializeAsString());
  return pool.make(std::move(spec), moves);
}

void reject(const RequestError& error, const v1::Entity& message, int snapshot_index, int index,
            Rejections* rejected) {
  if (rejected == nullptr) throw RequestError(error);
  v1::Rejection& rejection = *rejected->Add();
  rejection.set_entity(message.id());
  rejection.set_error(error.what());
  rejection.set_snapshot(snapshot_index);
  rejection.set_index(index);
}

std::string ancestry_problem(AncestryFault fault) {
  switch (fault) {
    case AncestryFault::kUnknownParent:
      return "which is not in this snapshot";
    case AncestryFault::kUnknownAncestor:
      return "which has an ancestor that is not in this snapshot";
    case AncestryFault::kCycle:
      return "which makes a cycle";
    default:
      return fmt::format("which leads to a cycle or to more than {} ancestors", kMaxAncestors);
  }
}

/// The snapshot's other rejections start at `first_rejection`. They stay in order of index.
void reject_unsound_ancestry(const v1::Snapshot& snapshot, int snapshot_index,
                             const History& history, const Field& at, SnapshotSpec& spec,
                             Rejections* rejected, int first_rejection) {
  const auto found = history.ancestry_faults(spec);
  if (found.empty()) return;
  const std::map<uint32_t, AncestryFault> faults(found.begin(), found.end());
  std::vector<bool> is_rejected(snapshot.entities_size());
  for (int n = first_rejection; rejected != nullptr && n < rejected->size(); ++n)
    is_rejected[rejected->Get(n).index()] = true;
  for (int i = 0; i < snapshot.entities_size(); ++i) {
    const v1::Entity& message = snapshot.entities(i);
    const auto fault = faults.find(message.id());
    if (is_rejected[i] || fault == faults.end()) continue;
    const std::string error = fmt::format("{}.parent is {}, {}", at.item("entities", i).path(),
                                          message.parent(), ancestry_problem(fault->second));
    reject({Code::kInvalidArgument, error}, message, snapshot_index, i, rejected);
  }
  std::erase_if(spec.entities, [&](const auto& entity) { return faults.contains(entity->id); });
  if (rejected == nullptr) return;
  std::sort(rejected->pointer_begin() + first_rejection, rejected->pointer_end(),
            [](const v1::Rejection* a, const v1::Rejection* b) { return a->index() < b->index(); });
}

std::vector<SharedEntity> read_entities(const v1::Snapshot& snapshot, int snapshot_index,
                                        const LoadedSetup& loaded, const Field& at,
                                        Rejections* rejected) {
  const auto& messages = snapshot.entities();
  const bool in_order =
      std::adjacent_find(messages.begin(), messages.end(), [](const auto& a, const auto& b) {
        return a.id() >= b.id();
      }) == messages.end();
  std::unordered_set<uint32_t> seen;
  EntityPool pool = pool_for(snapshot);
  std::vector<SharedEntity> entities;
  entities.reserve(messages.size());
  for (int i = 0; i < messages.size(); ++i) {
    const Field here = at.item("entities", i);
    try {
      SharedEntity entity = read_entity(messages[i], loaded, pool, here);
      if (!in_order && !seen.insert(entity->id).second) {
        here.field("id").refuse(fmt::format("is {}, which this snapshot already has", entity->id));
      }
      entities.push_back(std::move(entity));
    } catch (const RequestError& error) {
      reject(error, messages[i], snapshot_index, i, rejected);
    }
  }
  if (!in_order)
    std::sort(entities.begin(), entities.end(),
              [](const auto& a, const auto& b) { return a->id < b->id; });
  return entities;
}

}  // namespace

void read_snapshots(const Snapshots& snapshots, const LoadedSetup& loaded, const Limits& limits,
                    History& history, Rejections* rejected) {
  const Field root;
  check_count(snapshots.size(), limits.snapshots, root.field("snapshots"));
  size_t rider_poses = 0;
  for (int i = 0; i < snapshots.size(); ++i) {
    const v1::Snapshot& snapshot = snapshots[i];
    const Field at = root.item("snapshots", i);
    const double time = checked(snapshot.time(), kTime, at.field("time"));
    if (const auto newest = history.newest_time(); newest && time <= *newest) {
      at.field("time").refuse(
          fmt::format("must be later than the last snapshot's, {}, not {}", *newest, time));
    }
    check_count(snapshot.entities_size(), limits.entities, at.field("entities"));
    check_count(snapshot.removed_size(), limits.entities, at.field("removed"));
    const int first_rejection = rejected != nullptr ? rejected->size() : 0;
    SnapshotSpec spec{time,
                      read_entities(snapshot, i, loaded, at, rejected),
                      {snapshot.removed().begin(), snapshot.removed().end()}};
    reject_unsound_ancestry(snapshot, i, history, at, spec, rejected, first_rejection);
    history.append(std::move(spec));
    rider_poses += history.carried_rider_poses(static_cast<uint32_t>(history.size() - 1));
    if (rider_poses > limits.history_poses) {
      root.field("snapshots")
          .refuse(fmt::format(
              "carry {} poses or more of persistent entities with parents, and the limit is {}",
              rider_poses, limits.history_poses));
    }
    if (history.entity_count() > limits.entities) {
      at.refuse(fmt::format("has {} entities with the persistent ones, and the limit is {}",
                            history.entity_count(), limits.entities));
    }
  }
}

}  // namespace salvo
