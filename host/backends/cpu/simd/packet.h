// Closest hits for rays that share an origin and roughly a direction, as pellets do. They share one
// stack, whose entries say which rays reach them, so a node is fetched, ordered and pushed once.
#pragma once

#include "host/backends/cpu/simd/beam_bounds.h"
#include "host/backends/cpu/simd/child_stacks.h"
#include "host/backends/cpu/simd/ray_block.h"

namespace salvo::SALVO_SIMD {

class Packet {
 public:
  static constexpr uint32_t kMaxRays = 32;

  __attribute__((noinline, flatten)) void find_closest(const MeshView& mesh, RayBlock& block,
                                                       uint32_t first, uint32_t count) {
    launch(block.rays + first, count);
    uint32_t top = 0;
    uint32_t child = 0;
    uint32_t live = first_bits(count);
    while (live != 0) {
      count_steps(kLanes);
      if (top != 0) prefetch_child(mesh, children_[top - 1]);
      if ((child & kLeafBit) != 0) {
        keep_nearest_hits(mesh.wide_leaves, child & ~kLeafBit, live);
      } else if (bit_count(live) > kMostRaysAlone) {
        top = push_for_beam(top, mesh.wide_nodes[child], child, live);
      } else {
        top = push_for_each_ray(top, mesh.wide_nodes[child], live);
      }
      for (live = 0; live == 0 && top != 0;) {
        child = children_[--top];
        live = rays_for(top, mesh.wide_nodes, count);
      }
    }
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      store(load(triangles_ + ray), block.triangles + first + ray);
      store(load(rays_.end + ray), block.distances + first + ray);
      store(load(places_ + ray), block.places + first + ray);
    }
  }

 private:
  /// More rays than this take a node together, and are told apart only if a child is visited.
  static constexpr uint32_t kMostRaysAlone = 12;

  SALVO_INLINE void launch(const Ray* rays, uint32_t count) {
    LaneAabb directions(rays[0].direction);
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      const RayLanes lanes = load_rays(rays + ray);
      rays_.put(ray, lanes);
      store(Uints(kNone), triangles_ + ray);
      store(Uints(0), places_ + ray);
      directions.include(lane_numbers() < Uints(count - ray), lanes.direction);
    }
    bounds_ = {rays[0].origin, directions.box()};
  }

  /// Those that still reach an entry of the stack.
  [[nodiscard]] SALVO_INLINE uint32_t rays_for(uint32_t at, const WideNode* nodes,
                                               uint32_t count) const {
    uint32_t live = 0;
#pragma GCC unroll 4
    for (uint32_t ray = 0; ray < kMaxRays; ray += kLanes) {
      live |= bits_of(Ints(entries_[at] - kSlackUlps) < distance_bits(load(rays_.end + ray)))
              << ray;
    }
    live &= reaching_[at];
    if (boxes_[at] == kNone || live == 0) return live;
    const AabbInLanes box = aabb_at(nodes, boxes_[at], bounds_.origin());
    uint32_t through = 0;
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      through |= rays_.rays_through(ray, box) << ray;
    }
    return live & through;
  }

  SALVO_INLINE uint32_t push_for_beam(uint32_t top, const WideNode& node, uint32_t index,
                                      uint32_t live) {
    const auto [entry, met] = bounds_.intersect_children(node, kMaxDistance);
    const Uints order = order_of(node, rays_.octant[lowest_bit(live)]);
    return push(top, node, order, choose(met, entry, Ints(-1)), Uints(live),
                Uints(index * kBvhWidth) + (order & Uints(kBvhWidth - 1)));
  }

  SALVO_INLINE uint32_t push_for_each_ray(uint32_t top, const WideNode& node, uint32_t live) {
    Uints reaching(0);
    Uints nearest(kNone);
    for (uint32_t left = live; left != 0; left &= left - 1) {
      const auto [entry, met] = rays_.intersect_children(lowest_bit(left), node);
      reaching = reaching | choose(met, Uints(left & (0U - left)), Uints(0));
      nearest = choose(met, min(nearest, as<uint32_t>(entry)), nearest);
    }
    const Uints order = order_of(node, rays_.octant[lowest_bit(live)]);
    return push(top, node, order, as<int32_t>(nearest), permuted(reaching, order), Uints(kNone));
  }

  /// `entry` is by slot, and negative for a miss. The last two are in `order` already.
  SALVO_INLINE uint32_t push(uint32_t top, const WideNode& node, Uints order, Ints entry,
                             Uints reaching, Uints boxes) {
    const RankedChildren ranked{permuted(entry, order), permuted(load(node.children), order)};
    append(entries_, top, ranked.entry, ranked.met());
    append(reaching_, top, reaching, ranked.met());
    append(boxes_, top, boxes, ranked.met());
    return append(children_, top, ranked.child, ranked.met());
  }

  SALVO_INLINE void keep_nearest_hits(const WideLeaf* leaves, uint32_t index, uint32_t live) {
#pragma GCC unroll 9
    for (uint32_t row = 0; row < 9; ++row) {
      corners_[row] =
          load(leaves[index].corners[row / 3][row % 3]) - Floats(bounds_.origin()[row / 3]);
    }
    uint32_t hitting = 0;
    for (uint32_t left = live; left != 0; left &= left - 1) {
      const size_t ray = lowest_bit(left);
      const auto [distance, met, flat_area] =
          rays_.intersect_corners(ray, rays_.cycled_corners(ray, corners_));
      distances_[ray] = distance_bits_where(met, distance);
      hitting |= (bits_of(met) + 0xffU) >> kLanes << ray;
    }
    for (; hitting != 0; hitting &= hitting - 1) {
      const uint32_t ray = lowest_bit(hitting);
      const LeafWinner winner = nearest_in(leaves[index], distances_[ray]);
      if (winner.key > hit_key(rays_.end[ray], triangles_[ray])) continue;
      places_[ray] = index * kBvhWidth + winner.slot;
      triangles_[ray] = static_cast<uint32_t>(winner.key);
      rays_.end[ray] = distance_of(winner.key);
    }
  }

  Floats corners_[9];  ///< A leaf's, from the origin.
  Ints distances_[kMaxRays];
  PreparedRays<kMaxRays> rays_;
  BeamBounds bounds_;
  uint32_t triangles_[kMaxRays];
  uint32_t places_[kMaxRays];
  uint32_t children_[kWideStackSize + kLanes];
  uint32_t reaching_[kWideStackSize + kLanes];  ///< A bit for each ray.
  uint32_t boxes_[kWideStackSize + kLanes];   ///< For `aabb_at`; kNone if the rays are told apart.
  int32_t entries_[kWideStackSize + kLanes];  ///< Of the nearest ray.
};

}  // namespace salvo::SALVO_SIMD
