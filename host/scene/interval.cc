#include "host/scene/interval.h"

#include <algorithm>
#include <array>
#include <set>

#include "host/scene/ancestry.h"
#include "host/span.h"

namespace salvo {
namespace {

/// The chord of such an arc is off by at most 0.06% of its radius.
constexpr float kMaxPieceDegrees = 4;
constexpr uint32_t kMaxPieces = 64;
/// Intervals share their parts' poses on the host, so a part costs less than an entity.
constexpr uint32_t kPartsPerEntity = 4;
/// Kernels turn by the shorter arc, so a track cannot turn by more.
constexpr float kMaxTrackDegrees = 179;

float degrees_between(Quat from, Quat to) {
  return from == to ? 0 : degrees_of(inverse(from) * to);
}

uint32_t id_of_member(const EntitySet::Member& member) { return member.from->id; }
uint32_t id_of_rider(const Rider& rider) { return rider.local.from->id; }

/// Kernels trust coordinates to be in range, which a sum of them need not be.
SharedEntity placed(const SharedEntity& local, Pose pose) {
  pose.position = clamp(pose.position, splat(-kMaxCoordinate), splat(kMaxCoordinate));
  return std::make_shared<const Entity>(local, pose);
}

/// A rider's motion in its parent's frame, its parent's in the next, and so on to the world's.
class RiderPath {
 public:
  RiderPath(const Rider& rider, const std::vector<Rider>& riders,
            const std::vector<EntitySet::Member>& members, const StillSet& still) {
    for (const Rider* link = &rider;;) {
      add(link->start, link->end);
      const uint32_t frame = link->frame;
      if (frame == 0) return;
      const auto next = std::ranges::lower_bound(riders, frame, {}, id_of_rider);
      if (next != riders.end() && id_of_rider(*next) == frame) {
        link = &*next;
        continue;
      }
      const auto listed = std::ranges::lower_bound(members, frame, {}, id_of_member);
      const bool is_listed = listed != members.end() && id_of_member(*listed) == frame;
      const EntitySet::Member root =
          is_listed ? *listed : EntitySet::Member{still.find(frame)->entity};
      add(root.from->pose, (root.to ? root.to : root.from)->pose);
      return;
    }
  }

  [[nodiscard]] bool moves() const { return moves_; }

  [[nodiscard]] uint32_t piece_count() const {
    uint32_t count = 1;
    while (count < kMaxPieces && swing_degrees_ > kMaxPieceDegrees * static_cast<float>(count))
      count *= 2;
    return count;
  }

  [[nodiscard]] Pose at(float fraction) const {
    const auto pose_of = [&](uint32_t link) {
      const auto& [start, end] = links_[link];
      return fraction == 1 ? end : blend(start, end, fraction);
    };
    Pose pose = pose_of(link_count_ - 1);
    for (uint32_t link = link_count_ - 1; link-- > 0;) pose = composed(pose, pose_of(link));
    return pose;
  }

  /// The ends of a straight track over the whole interval, which meets the path at both ends of
  /// one piece.
  [[nodiscard]] std::pair<Pose, Pose> chord(uint32_t piece, uint32_t count) const {
    if (count == 1) return {at(0), at(1)};
    const auto before = static_cast<float>(piece);
    const auto all = static_cast<float>(count);
    const Pose first = at(before / all);
    const Pose last = at((before + 1) / all);
    const bool can_turn = degrees_between(first.rotation, last.rotation) * all < kMaxTrackDegrees;
    const Quat step = inverse(first.rotation) * last.rotation;
    const auto after = [&](float pieces) {
      return Pose{first.position + (last.position - first.position) * pieces,
                  unit(first.rotation * partial_rotation(step, can_turn ? pieces : 0.5F))};
    };
    return {after(-before), after(all - before)};
  }

 private:
  void add(const Pose& start, const Pose& end) {
    SALVO_ASSERT(link_count_ <= kMaxAncestors);
    if (link_count_ > 0) swing_degrees_ += degrees_between(start.rotation, end.rotation);
    moves_ = moves_ || start.rotation != end.rotation || !is_zero(end.position - start.position);
    links_[link_count_++] = {start, end};
  }

  std::array<std::pair<Pose, Pose>, kMaxAncestors + 1> links_;
  uint32_t link_count_ = 0;
  float swing_degrees_ = 0;
  bool moves_ = false;
};

}  // namespace

Interval::Interval(std::vector<EntitySet::Member> members, std::vector<Rider> riders,
                   StillSet still_set, std::vector<uint32_t> hidden_ids, uint32_t piece)
    : riders_(std::move(riders)),
      listed(with_riders(std::move(members), still_set, piece)),
      still(std::move(still_set)),
      hidden(std::move(hidden_ids)) {}

std::vector<EntitySet::Member> Interval::with_riders(std::vector<EntitySet::Member> members,
                                                     const StillSet& still_set, uint32_t piece) {
  const auto count_poses = [&](const EntitySet::Member& member) {
    const auto& [from, to] = member;
    const bool is_animated = from->part_poses != nullptr || (to && to->part_poses != nullptr);
    pose_count_ += 1 + (is_animated ? from->body->parts.size / kPartsPerEntity : 0);
  };
  std::ranges::for_each(members, count_poses);
  if (riders_.empty()) return members;

  for (const Rider& rider : riders_) {
    count_steps(kStepsPerItem);
    count_poses(rider.local);
    piece_count_ =
        std::max(piece_count_, RiderPath(rider, riders_, members, still_set).piece_count());
    if (const uint32_t parent = rider.local.from->parent(); parent != 0)
      parent_and_child_.emplace_back(parent, id_of_rider(rider));
  }
  std::ranges::sort(parent_and_child_);

  std::vector<EntitySet::Member> all = members;
  for (const Rider& rider : riders_) {
    const RiderPath path(rider, riders_, members, still_set);
    // Each has its own pieces, so that where it is does not depend on other riders.
    const uint32_t count = piece == kNone ? 1 : path.piece_count();
    const auto [start, end] = path.chord(count == 1 ? 0 : piece * count / piece_count_, count);
    const auto& [from, to] = rider.local;
    all.push_back(
        {placed(from, start), to || path.moves() ? placed(to ? to : from, end) : nullptr});
  }
  std::ranges::sort(all, {}, id_of_member);
  return all;
}

IntervalView Interval::view() const { return {listed.view(), still.view(), span_of(hidden)}; }

std::shared_ptr<const Interval> Interval::piece(uint32_t index) const {
  std::vector<EntitySet::Member> members;
  for (const EntitySet::Member& member : listed.members()) {
    if (!std::ranges::binary_search(riders_, id_of_member(member), {}, id_of_rider))
      members.push_back(member);
  }
  return std::make_shared<const Interval>(std::move(members), riders_, still, hidden, index);
}

void Interval::add_descendants(std::vector<uint32_t>& ids) const {
  std::set<uint32_t> seen(ids.begin(), ids.end());
  ids.assign(seen.begin(), seen.end());
  for (size_t next = 0; next < ids.size(); ++next) {
    for (const auto& [parent, child] : std::ranges::equal_range(
             parent_and_child_, ids[next], {}, &std::pair<uint32_t, uint32_t>::first)) {
      if (seen.insert(child).second) ids.push_back(child);
    }
  }
}

}  // namespace salvo
