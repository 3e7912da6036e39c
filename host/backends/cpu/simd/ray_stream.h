// Thin rays through the level, as a stream.
#pragma once

#include "host/backends/cpu/simd/ray_block.h"
#include "host/backends/cpu/simd/stream_queues.h"
#include "kernels/geometry/occluder.h"

namespace salvo::SALVO_SIMD {

class RayStream : StreamQueues {
 public:
  enum class Goal : uint8_t {
    kClosestHit,
    kAnyHit,
    /// Any hit, but looking near the origin first. It takes longer, and blocks more of the other
    /// rays from that origin, which are closest together there.
    kAnyNearHit,
    kLargeHit,  ///< As an OccluderQuery, with the block's `enough_areas`.
  };

  /// The list has room for eight more entries. With `has_hints`, a search for any hit first tries
  /// the leaf that the block has as each ray's place.
  void search(const MeshView& mesh, RayBlock& block, Span<uint32_t> list, Goal goal,
              bool has_hints = false) {
    store(Uints(0), list.end());
    for (uint32_t first = 0; first < list.size; first += kSize) {
      const uint32_t count = fewer(kSize, list.size - first);
      const uint32_t* listed = list.data + first;
      for (uint32_t ray = 0; ray < count; ray += kLanes) {
        launch(ray, gather_rays([&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Ray& {
                 return block.rays[listed[ray + lane]];
               }));
      }
      at_nodes_.size = count;
      if (has_hints) try_places(mesh, block, listed);
      fly(mesh, goal, block, listed);
      for (uint32_t ray = 0; ray < count; ++ray) {
        const size_t index = listed[ray];
        block.triangles[index] = triangles_[ray];
        block.places[index] = places_[ray];
        block.distances[index] = rays_.end[ray];
      }
    }
  }

 private:
  SALVO_INLINE void launch(uint32_t first, const RayLanes& rays) {
    rays_.put(first, rays);
    store(Uints(kNone), triangles_ + first);
    store(Uints(0), places_ + first);
    start_at_root(first);
  }

  /// Leaves in the queue for nodes only the rays that are not stopped there.
  __attribute__((noinline, flatten)) void try_places(const MeshView& mesh, const RayBlock& block,
                                                     const uint32_t* listed) {
    const uint32_t count = at_leaves_.size = at_nodes_.size;
    for (uint32_t ray = 0; ray < count; ++ray) {
      at_leaves_.rays[ray] = ray;
      at_leaves_.children[ray] = block.places[listed[ray]] / kBvhWidth;
    }
    stop_at_hits(mesh.wide_leaves);
    uint32_t size = 0;
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      const Uints numbers = lane_numbers() + Uints(ray);
      const uint32_t clear = bits_of(load(triangles_ + ray) == Uints(kNone));
      size = at_nodes_.add(size, numbers, Stacks::empty_top(numbers), Uints(0),
                           clear & lanes_below(count - ray));
    }
    at_nodes_.size = size;
  }

  __attribute__((noinline, flatten)) void fly(const MeshView& mesh, Goal goal,
                                              const RayBlock& block, const uint32_t* listed) {
    const auto visit_nodes = [&]() SALVO_INLINE_LAMBDA {
      if (goal == Goal::kAnyHit || goal == Goal::kLargeHit)
        return push_in_slot_order(mesh.wide_nodes);
      push_nearest_last(mesh.wide_nodes, rays_);
    };
    run(visit_nodes, [&]() SALVO_INLINE_LAMBDA {
      if (goal == Goal::kClosestHit) return keep_nearest_hits(mesh.wide_leaves);
      if (goal == Goal::kLargeHit) return keep_largest_hits(mesh.wide_leaves, block, listed);
      stop_at_hits(mesh.wide_leaves);
    });
  }

  SALVO_INLINE void push_in_slot_order(const WideNode* nodes) {
    const size_t count = at_nodes_.begin_sweep();
    for (size_t at = 0; at < count; ++at) {
      prefetch(&nodes[at_nodes_.children[at + kLookAhead]]);
      met_[at] =
          bits_of(rays_.intersect_children(at_nodes_.rays[at], nodes[at_nodes_.children[at]]).met);
    }
    for (size_t at = 0; at < count; ++at) {
      at_nodes_.tops[at] = append(stacks_.children, at_nodes_.tops[at],
                                  load(nodes[at_nodes_.children[at]].children), met_[at]);
    }
  }

  /// Returns the places in the queue of the rays that hit.
  template <bool kKeepsAreas = false>
  SALVO_INLINE Span<uint32_t> test_leaves(const WideLeaf* leaves) {
    const uint32_t count = at_leaves_.begin_sweep();
    for (size_t at = 0; at < count; ++at) {
      prefetch(&leaves[at_leaves_.children[at + kLookAhead] & ~kLeafBit]);
      const auto [distance, met, flat_area] =
          rays_.intersect_leaf(at_leaves_.rays[at], leaves[at_leaves_.children[at] & ~kLeafBit]);
      ranked_[at].entry = distance_bits_where(met, distance);
      if constexpr (kKeepsAreas) store(flat_area, flat_areas_[at]);
      met_[at] = bits_of(met);
    }
    return places_that_met(count);
  }

  SALVO_INLINE void keep_nearest_hits(const WideLeaf* leaves) {
    const Span<uint32_t> hitting = test_leaves(leaves);
    for (const size_t at : hitting) {
      const size_t ray = at_leaves_.rays[at];
      const uint32_t index = at_leaves_.children[at] & ~kLeafBit;
      const LeafWinner winner = nearest_in(leaves[index], ranked_[at].entry);
      // It loses only to an equal distance with a lower index, which is rare.
      if (winner.key > hit_key(rays_.end[ray], triangles_[ray])) continue;
      places_[ray] = index * kBvhWidth + winner.slot;
      triangles_[ray] = static_cast<uint32_t>(winner.key);
      rays_.end[ray] = distance_of(winner.key);
    }
    for (const size_t at : hitting) {
      const uint32_t ray = at_leaves_.rays[at];
      at_leaves_.tops[at] = stacks_.drop_beyond(ray, at_leaves_.tops[at], Floats(rays_.end[ray]));
    }
  }

  SALVO_INLINE void stop_at_hits(const WideLeaf* leaves) {
    for (const size_t at : test_leaves(leaves)) {
      const uint32_t ray = at_leaves_.rays[at];
      const uint32_t index = at_leaves_.children[at] & ~kLeafBit;
      const uint32_t slot = lowest_bit(met_[at]);
      triangles_[ray] = leaves[index].triangles[slot];
      places_[ray] = index * kBvhWidth + slot;
      at_leaves_.tops[at] = Stacks::empty_top(ray);
    }
  }

  SALVO_INLINE void keep_largest_hits(const WideLeaf* leaves, const RayBlock& block,
                                      const uint32_t* listed) {
    for (const size_t at : test_leaves<true>(leaves)) {
      const uint32_t ray = at_leaves_.rays[at];
      const WideLeaf& leaf = leaves[at_leaves_.children[at] & ~kLeafBit];
      const auto [key, slot] = nearest_in(leaf, ranked_[at].entry);
      const float area = shadow_area(flat_areas_[at][slot], distance_of(key), rays_.end[ray]);
      if (triangles_[ray] != kNone && area <= areas_[ray]) continue;
      triangles_[ray] = leaf.triangles[slot];
      areas_[ray] = area;
      if (area >= block.enough_areas[listed[ray]]) at_leaves_.tops[at] = Stacks::empty_top(ray);
    }
  }

  PreparedRays<kSize> rays_;  ///< Each ends at its best hit so far.
  uint32_t triangles_[kSize];
  uint32_t places_[kSize];
  float areas_[kSize];               ///< Of the shadows of the largest hits so far.
  float flat_areas_[kSize][kLanes];  ///< By place in the queue for leaves.
};

}  // namespace salvo::SALVO_SIMD
