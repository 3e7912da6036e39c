// Many rays in flight at once, each with its own stack. A ray waits in the queue for nodes or in
// the one for leaves, and each queue is swept with no branch on the data, so that the CPU
// works on several rays at a time and never guesses wrong.
#pragma once

#include "host/backends/cpu/simd/child_stacks.h"
#include "host/backends/cpu/simd/ray_block.h"
#include "kernels/geometry/occluder.h"

namespace salvo::SALVO_SIMD {

class RayStream {
 public:
  static constexpr uint32_t kSize = 128;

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
  using Stacks = ChildStacks<kSize>;

  /// A sweep prefetches for the ray that is this far ahead in its queue.
  static constexpr uint32_t kLookAhead = 5;

  struct alignas(32) Queue {
    uint32_t rays[kSize + kLanes];
    uint32_t tops[kSize + kLanes];
    uint32_t children[kSize + kLanes];  ///< The node or leaf that each visits next.
    uint32_t size;

    /// Returns the size, having made it safe to look ahead past the end.
    SALVO_INLINE uint32_t begin_sweep() {
      store(Uints(0), children + size);
      return size;
    }

    SALVO_INLINE uint32_t add(uint32_t at, Uints ray, Uints top, Uints child, uint32_t bits) {
      append(rays, at, ray, bits);
      append(tops, at, top, bits);
      return append(children, at, child, bits);
    }
  };

  SALVO_INLINE void launch(uint32_t first, const RayLanes& rays) {
    rays_.put(first, rays);
    store(Uints(kNone), triangles_ + first);
    store(Uints(0), places_ + first);
    const Uints numbers = lane_numbers() + Uints(first);
    at_nodes_.add(first, numbers, Stacks::empty_top(numbers), Uints(0), first_bits(kLanes));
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
    at_leaves_.size = 0;
    while (at_nodes_.size + at_leaves_.size != 0) {
      if (at_nodes_.size >= at_leaves_.size) {
        if (goal == Goal::kAnyHit || goal == Goal::kLargeHit) {
          push_in_slot_order(mesh.wide_nodes);
        } else {
          push_nearest_last(mesh.wide_nodes);
        }
        advance(at_nodes_);
      } else {
        if (goal == Goal::kClosestHit) {
          keep_nearest_hits(mesh.wide_leaves);
        } else if (goal == Goal::kLargeHit) {
          keep_largest_hits(mesh.wide_leaves, block, listed);
        } else {
          stop_at_hits(mesh.wide_leaves);
        }
        advance(at_leaves_);
      }
    }
  }

  // A sweep is several short loops and not one long one. The CPU can hold only so many
  // instructions that wait for others, so short chains let it overlap more rays.

  SALVO_INLINE void push_nearest_last(const WideNode* nodes) {
    const size_t count = at_nodes_.begin_sweep();
    for (size_t at = 0; at < count; ++at) {
      prefetch(&nodes[at_nodes_.children[at + kLookAhead]]);
      const size_t ray = at_nodes_.rays[at];
      const WideNode& node = nodes[at_nodes_.children[at]];
      const auto [entry, met] = rays_.intersect_children(ray, node);
      ranked_[at] = RankedChildren::of(node, rays_.octant[ray], entry, met);
      met_[at] = ranked_[at].met();
    }
    for (size_t at = 0; at < count; ++at) {
      const RankedChildren ranked = ranked_[at];
      at_nodes_.tops[at] = stacks_.push(at_nodes_.tops[at], ranked, met_[at]);
    }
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
    uint32_t hits = 0;
    for (uint32_t at = 0; at < count; at += kLanes) {
      const uint32_t bits = bits_of(as<int32_t>(load(met_ + at)) > Ints(0));
      hits = append(hitting_, hits, lane_numbers() + Uints(at), bits & lanes_below(count - at));
    }
    return {hitting_, hits};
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

  /// Pops each ray of a queue that has been swept into its next queue, and lets finished rays go.
  SALVO_INLINE void advance(Queue& swept) {
    const uint32_t count = swept.size;
#pragma GCC unroll 4
    for (size_t at = 0; at < count; ++at) {
      swept.children[at] = stacks_.children[size_t{swept.tops[at]} - 1];
    }
    swept.size = 0;
    uint32_t nodes = at_nodes_.size;
    uint32_t leaves = at_leaves_.size;
    for (uint32_t at = 0; at < count; at += kLanes) {
      const Uints ray = load(swept.rays + at);
      const Uints top = load(swept.tops + at) - Uints(1);
      const Uints child = load(swept.children + at);
      const uint32_t real = lanes_below(count - at);
      nodes = at_nodes_.add(nodes, ray, top, child, bits_of(as<int32_t>(child) > Ints(0)) & real);
      leaves = at_leaves_.add(leaves, ray, top, child, sign_bits(as<int32_t>(child)) & real);
    }
    at_nodes_.size = nodes;
    at_leaves_.size = leaves;
  }

  PreparedRays<kSize> rays_;  ///< Each ends at its best hit so far.
  uint32_t triangles_[kSize];
  uint32_t places_[kSize];
  float areas_[kSize];  ///< Of the shadows of the largest hits so far.
  Queue at_nodes_;
  Queue at_leaves_;
  // What one loop of a sweep leaves for the next, by place in the queue.
  RankedChildren ranked_[kSize];
  uint32_t met_[kSize];
  float flat_areas_[kSize][kLanes];
  uint32_t hitting_[kSize + kLanes];
  Stacks stacks_;  ///< They must start zeroed, for their bottoms.
};

}  // namespace salvo::SALVO_SIMD
