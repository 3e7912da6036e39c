// Any hits for rays that share an origin and end close together, as lines of sight do. One interval
// test a node serves the whole beam; each ray is tested only against leaves.
#pragma once

#include "host/backends/cpu/simd/beam_bounds.h"
#include "host/backends/cpu/simd/beam_cull.h"
#include "host/backends/cpu/simd/ray_block.h"

namespace salvo::SALVO_SIMD {

class Beams {
 public:
  void begin(const MeshView& mesh) {
    float size = 0;
    for (const auto& [low, high] : mesh.wide_nodes[0].planes) {
      size = max(size, first_lane(greatest_lane(load(high)) - least_lane(load(low))));
    }
    max_width_ = size * kMaxWidthFraction;
  }

  /// In `live`: the ray before the eight. It has no lane, and tries every leaf that the beam
  /// reaches.
  static constexpr uint32_t kLeaderBit = 1U << kLanes;

  /// Takes the rays in `live` among the eight from `first_ray` on, unless they spread too widely.
  /// Those that `finish` finds blocked get their triangle.
  [[nodiscard]] SALVO_INLINE bool add(const MeshView& mesh, RayBlock& block, uint32_t first_ray,
                                      uint32_t live) {
    const RayLanes rays = load_rays(block.rays + first_ray);
    // The beam measures distance in shares of each ray's length.
    const Ray& any_live =
        block.rays[(live & kLeaderBit) != 0 ? first_ray - 1 : first_ray + lowest_bit(live)];
    LaneAabb reach(any_live.direction * max(any_live.end, 0));
    reach.include(mask_of(live), rays.direction * max(rays.end, Floats(0.0F)));
    const Aabb ends = reach.box();
    if (!(max_abs(ends.high - ends.low) <= max_width_)) return false;

    beams_[count_] = {{any_live.origin, ends}, Frustum::of(any_live.origin, ends), first_ray, live};
    rays_.put(count_ * kLanes, rays);
    if (++count_ == kCapacity) finish(mesh, block);
    return true;
  }

  __attribute__((noinline, flatten)) void finish(const MeshView& mesh, RayBlock& block) {
    for (uint32_t first = 0; first < count_; first += kLanes) {
      rays_.put_for_leaves(
          kFirstLeader + first, gather_rays([&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Ray& {
            return block.rays[beams_[fewer(first + lane, count_ - 1)].first_ray - 1];
          }));
    }
    uint32_t height = 0;
    for (; height < count_; ++height) {
      waiting_.beams[height] = height;
      waiting_.items[height] = 0;
    }
    while (height > 0) {
      const uint32_t count = fewer(height, kCapacity);
      height -= count;
      count_steps(kLanes * count);
      test_nodes(mesh, height, count);
      uint32_t leaf_count = 0;
      for (uint32_t at = 0; at < count; ++at) {
        const Visit& visit = visits_[at];
        const Uints children = load(mesh.wide_nodes[visit.node].children);
        const uint32_t leaves = sign_bits(as<int32_t>(children)) & visit.met;
        height = waiting_.add(height, visit.beam, children, visit.met & ~leaves);
        leaf_count = leaf_boxes_.add(leaf_count, visit.beam,
                                     lane_numbers() + Uints(visit.node * kBvhWidth), leaves);
      }
      test_leaves(mesh, block, pair_with_leaves(mesh, leaf_count));
    }
    count_ = 0;
  }

 private:
  static constexpr uint32_t kCapacity = 32;
  /// Among the prepared rays, after each beam's eight.
  static constexpr uint32_t kFirstLeader = kCapacity * kLanes;

  /// Culling a leaf costs as much as testing it with two rays, and often fails.
  static constexpr uint32_t kLeastCulledRays = 4;
  /// Of a level's size. A wider beam may visit far more of it than its rays would alone.
  static constexpr float kMaxWidthFraction = 1.0F / 16;

  struct Beam {
    BeamBounds bounds;
    Frustum frustum;
    uint32_t first_ray;
    uint32_t live;
  };

  struct Visit {
    uint32_t beam, node, met;
  };

  template <uint32_t kCount>
  struct List {
    uint32_t beams[kCount + kLanes];
    uint32_t items[kCount + kLanes];

    SALVO_INLINE uint32_t add(uint32_t size, uint32_t beam, Uints item, uint32_t bits) {
      store(Uints(beam), beams + size);
      return append(items, size, item, bits);
    }
  };

  SALVO_INLINE void test_nodes(const MeshView& mesh, uint32_t first, uint32_t count) {
    for (uint32_t at = 0; at < count; ++at) {
      const Beam& beam = beams_[waiting_.beams[first + at]];
      const WideNode& node = mesh.wide_nodes[waiting_.items[first + at]];
      const uint32_t met = bits_of(beam.bounds.intersect_children(node, 1).met);
      visits_[at] = {waiting_.beams[first + at], waiting_.items[first + at],
                     pick(beam.live != 0, met, 0)};
    }
  }

  /// Tests leaves' boxes against their beams' rays, and returns how many pairs that leaves.
  SALVO_INLINE uint32_t pair_with_leaves(const MeshView& mesh, uint32_t count) {
    for (uint32_t at = 0; at < count; ++at) {
      const uint32_t place = leaf_boxes_.items[at];
      const Beam& beam = beams_[leaf_boxes_.beams[at]];
      const AabbInLanes box = aabb_at(mesh.wide_nodes, place, beam.bounds.origin());
      leaf_rays_[at] =
          (rays_.rays_through(leaf_boxes_.beams[at] * kLanes, box) | kLeaderBit) & beam.live;
      leaf_boxes_.items[at] =
          mesh.wide_nodes[place / kBvhWidth].children[place % kBvhWidth] & ~kLeafBit;
      prefetch(&mesh.wide_leaves[leaf_boxes_.items[at]]);
    }
    uint32_t busy = 0;
    for (uint32_t at = 0; at < count; ++at) {
      busy_leaves_[busy] = at;
      busy += bit_count(leaf_rays_[at]) >= kLeastCulledRays ? 1 : 0;
    }
    for (const uint32_t at : Span<uint32_t>{busy_leaves_, busy}) {
      const Frustum& frustum = beams_[leaf_boxes_.beams[at]].frustum;
      leaf_rays_[at] =
          pick(frustum.may_hit(mesh.wide_leaves[leaf_boxes_.items[at]]), leaf_rays_[at], 0);
    }
    uint32_t pairs = 0;
    for (uint32_t at = 0; at < count; ++at) {
      const uint32_t rays = leaf_rays_[at];
      pair_rays_[pairs] = kFirstLeader + leaf_boxes_.beams[at];
      pair_leaves_[pairs] = leaf_boxes_.items[at];
      pairs += rays >> kLanes;
      store(packing(rays & 0xffU) + Uints(leaf_boxes_.beams[at] * kLanes), pair_rays_ + pairs);
      store(Uints(leaf_boxes_.items[at]), pair_leaves_ + pairs);
      pairs += bit_count(rays & 0xffU);
    }
    return pairs;
  }

  SALVO_INLINE void test_leaves(const MeshView& mesh, RayBlock& block, uint32_t pairs) {
    uint32_t hits = 0;
    for (uint32_t at = 0; at < pairs; ++at) {
      const uint32_t ray = pair_rays_[at];
      const WideLeaf& leaf = mesh.wide_leaves[pair_leaves_[at]];
      const uint32_t bits = bits_of(rays_.intersect_leaf(ray, leaf).met);
      hit_rays_[hits] = ray;
      hit_triangles_[hits] = leaf.triangles[lowest_bit(bits | 0x80U)];
      hits += bits != 0 ? 1 : 0;
    }
    for (uint32_t at = 0; at < hits; ++at) {
      const uint32_t ray = hit_rays_[at];
      const bool is_leader = ray >= kFirstLeader;
      Beam& beam = beams_[pick(is_leader, ray - kFirstLeader, ray / kLanes)];
      beam.live &= ~pick(is_leader, kLeaderBit, 1U << ray % kLanes);
      block.triangles[beam.first_ray + pick(is_leader, kNone, ray % kLanes)] = hit_triangles_[at];
    }
  }

  static constexpr uint32_t kMaxLeaves = kCapacity * kBvhWidth;
  static constexpr uint32_t kMaxPairs = (kMaxLeaves + 1) * (kLanes + 1);

  PreparedRays<kFirstLeader + kCapacity> rays_;
  Beam beams_[kCapacity];
  uint32_t count_ = 0;
  float max_width_;
  Visit visits_[kCapacity];
  /// Nodes, taken from the top. What a round leaves there is deeper than the least deep node that
  /// it took, so no more than one round's children wait for each level.
  List<kMaxLeaves * kMaxBvhDepth> waiting_;
  List<kMaxLeaves> leaf_boxes_;  ///< A node times kBvhWidth, plus a slot; and then its leaf.
  uint32_t leaf_rays_[kMaxLeaves];
  uint32_t busy_leaves_[kMaxLeaves];
  uint32_t pair_rays_[kMaxPairs];
  uint32_t pair_leaves_[kMaxPairs];
  uint32_t hit_rays_[kMaxPairs];
  uint32_t hit_triangles_[kMaxPairs];
};

}  // namespace salvo::SALVO_SIMD
