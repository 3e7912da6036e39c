// Searches the level for a block of rays, by whichever way suits them.
#pragma once

#include "host/backends/cpu/simd/beams.h"
#include "host/backends/cpu/simd/packet.h"
#include "host/backends/cpu/simd/ray_stream.h"

namespace salvo::SALVO_SIMD {

class LevelSearch {
 public:
  [[nodiscard]] static bool is_absent(const MeshView* level) {
    return level == nullptr || level->triangle_count == 0;
  }

  void find_closest(const MeshView* level, RayBlock& block) {
    if (is_absent(level)) {
      block.miss_all();
      return;
    }
    uint32_t alone = 0;
    for (uint32_t ray = 0; ray < block.count;) {
      const uint32_t count = packet_size_at(block, ray);
      if (count >= kLeastPacketRays) {
        packet_.find_closest(*level, block, ray, count);
        ray += count;
      } else {
        leaders_[alone++] = ray++;
      }
    }
    stream_.search(*level, block, {leaders_, alone}, RayStream::Goal::kClosestHit);
  }

  /// Searches for each ray on its own.
  void find_each(const MeshView* level, RayBlock& block, RayStream::Goal goal) {
    if (is_absent(level)) {
      block.miss_all();
      return;
    }
    for (uint32_t ray = 0; ray < block.count; ray += kLanes) {
      store(lane_numbers() + Uints(ray), leaders_ + ray);
    }
    stream_.search(*level, block, {leaders_, block.count}, goal);
  }

  /// Most lines of sight are blocked, and what blocks one mostly blocks its neighbours. So of rays
  /// that share an origin, one leads: the others try its triangle, or go as a beam if it is clear.
  /// Where leaders have lately been clear, each joins its beam at once.
  void find_any(const MeshView* level, RayBlock& block) {
    block.miss_all();
    if (is_absent(level)) return;
    beams_.begin(*level);
    form_groups(block);
    const uint32_t all_groups = group_count_;
    for (uint32_t n = 0; n < all_groups; ++n) first_leaders_[n] = groups_[n].leader;
    if (were_leaders_clear_) beam_whole_groups(*level, block);
    const bool mostly_groups = 2 * group_count_ > leader_count_;
    stream_.search(*level, block, {leaders_, leader_count_},
                   mostly_groups ? RayStream::Goal::kAnyNearHit : RayStream::Goal::kAnyHit);
    while (group_count_ != 0) {
      try_leaders_triangles(*level, block);
      choose_leaders(*level, block);
      stream_.search(*level, block, {leaders_, leader_count_}, RayStream::Goal::kAnyHit, true);
    }
    beams_.finish(*level, block);

    uint32_t clear = 0;
    for (uint32_t n = 0; n < all_groups; ++n)
      clear += block.triangles[first_leaders_[n]] == kNone ? 1 : 0;
    were_leaders_clear_ = 3 * clear > 2 * all_groups;
  }

 private:
  /// Fewer rays than this are faster alone than as a beam.
  static constexpr uint32_t kLeastBeamRays = 2;

  /// Nor does a packet pay for fewer than this, or for rays that point farther from its first.
  static constexpr uint32_t kLeastPacketRays = 8;
  static constexpr float kLeastPacketCosine = 0.8F;

  [[nodiscard]] static SALVO_INLINE uint32_t packet_size_at(const RayBlock& block, uint32_t first) {
    const Ray& own = block.rays[first];
    if (own.origin.x != block.rays[first + kLeastPacketRays - 1].origin.x) return 1;
    const uint32_t most = fewer(Packet::kMaxRays, block.count - first);
    uint32_t count = 0;
    for (uint32_t step = kLanes; step == kLanes && count < most; count += step) {
      const RayLanes rays = load_rays(block.rays + first + count);
      const Mask is_close = dot(rays.direction, widen(own.direction)) > Floats(kLeastPacketCosine);
      step = lowest_bit(~bits_of(both(has_same_bits(rays.origin, own.origin), is_close)));
    }
    return fewer(count, most);
  }

  struct Group {
    uint32_t leader;
    uint32_t first_follower;
    uint32_t live;  ///< A bit for each follower that is still undecided.
  };

  void form_groups(const RayBlock& block) {
    uint32_t leaders = 0;
    uint32_t groups = 0;
    for (uint32_t ray = 0; ray < block.count; ++ray) {
      leaders_[leaders++] = ray;
      if (block.rays[ray].origin.x != block.rays[ray + 1].origin.x) continue;
      const uint32_t followers = block.followers_of(ray);
      if (followers == 0) continue;
      groups_[groups++] = {ray, ray + 1, followers};
      // A branch lets the CPU start on the next group before it has compared this one.
      ray += __builtin_expect_with_probability(followers == 0xff, 1, 0.999) ? kLanes
                                                                            : bit_count(followers);
    }
    leader_count_ = leaders;
    group_count_ = groups;
  }

  /// Leaves the groups that are too wide, and the rays that are in none.
  __attribute__((flatten)) void beam_whole_groups(const MeshView& level, RayBlock& block) {
    const Group* group = groups_;
    const Group* const end = groups_ + group_count_;
    const Span<uint32_t> all{leaders_, leader_count_};
    leader_count_ = group_count_ = 0;
    for (const uint32_t ray : all) {
      if (group != end && group->leader == ray) {
        const Group own = *group++;
        if (beams_.add(level, block, own.first_follower, own.live | Beams::kLeaderBit)) continue;
        groups_[group_count_++] = own;
      }
      leaders_[leader_count_++] = ray;
    }
  }

  __attribute__((flatten)) void try_leaders_triangles(const MeshView& level, RayBlock& block) {
    for (Group& group : Span<Group>{groups_, group_count_}) {
      const uint32_t index = block.triangles[group.leader];
      if (index == kNone) continue;
      const Triangle triangle = triangle_at(level, block.places[group.leader]);
      const RayLanes rays = load_rays(block.rays + group.first_follower);
      const auto [distance, met, flat_area] = intersect_triangle(
          sheared(widen(block.rays[group.leader].origin), rays.direction),
          TriangleOf<Floats>{widen(triangle.a), widen(triangle.b), widen(triangle.c)});
      const Mask blocked =
          both(both(met, mask_of(group.live)), both(distance >= rays.start, distance <= rays.end));
      uint32_t* triangles = block.triangles + group.first_follower;
      store(choose(blocked, Uints(index), load(triangles)), triangles);
      group.live &= ~bits_of(blocked);
    }
  }

  void choose_leaders(const MeshView& level, RayBlock& block) {
    uint32_t undecided = 0;
    for (const Group group : Span<Group>{groups_, group_count_}) {
      groups_[undecided] = group;
      undecided += group.live != 0 ? 1 : 0;
    }
    leader_count_ = group_count_ = 0;
    for (Group group : Span<Group>{groups_, undecided}) {
      const uint32_t hint = block.places[group.leader];
      if (block.triangles[group.leader] != kNone) {
        group.leader = group.first_follower + lowest_bit(group.live);
        group.live &= group.live - 1;
        lead_with(group.leader, hint, block);
        groups_[group_count_] = group;
        group_count_ += group.live != 0 ? 1 : 0;
      } else if (bit_count(group.live) < kLeastBeamRays ||
                 !beams_.add(level, block, group.first_follower, group.live)) {
        for (uint32_t left = group.live; left != 0; left &= left - 1) {
          lead_with(group.first_follower + lowest_bit(left), hint, block);
        }
      }
    }
  }

  SALVO_INLINE void lead_with(uint32_t ray, uint32_t hint, RayBlock& block) {
    leaders_[leader_count_++] = ray;
    block.places[ray] = hint;
  }

  RayStream stream_;
  Packet packet_;
  Beams beams_;
  Group groups_[RayBlock::kCapacity / 2];
  uint32_t leaders_[RayBlock::kRoom];  ///< The next stream's rays, also those that lead no others.
  uint32_t first_leaders_[RayBlock::kCapacity / 2];
  bool were_leaders_clear_;  ///< Most of them, in the last block.
  uint32_t group_count_;
  uint32_t leader_count_;
};

}  // namespace salvo::SALVO_SIMD
