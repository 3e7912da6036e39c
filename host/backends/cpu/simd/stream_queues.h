// Many rays in flight at once, each with its own stack. A ray waits in the queue for nodes or in
// the one for leaves, and each queue is swept with no branch on the data, so that the CPU
// works on several rays at a time and never guesses wrong.
#pragma once

#include "host/backends/cpu/simd/child_stacks.h"

namespace salvo::SALVO_SIMD {

class StreamQueues {
 public:
  static constexpr uint32_t kSize = 128;

 protected:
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

  /// Puts eight rays from `first` on at the root. The caller then sets the queue's size.
  SALVO_INLINE void start_at_root(uint32_t first) {
    const Uints numbers = lane_numbers() + Uints(first);
    at_nodes_.add(first, numbers, Stacks::empty_top(numbers), Uints(0), first_bits(kLanes));
  }

  /// Sweeps the longer queue until both are empty.
  template <class VisitNodes, class VisitLeaves>
  SALVO_INLINE void run(VisitNodes visit_nodes, VisitLeaves visit_leaves) {
    at_leaves_.size = 0;
    while (at_nodes_.size + at_leaves_.size != 0) {
      count_steps(at_nodes_.size + at_leaves_.size);
      if (at_nodes_.size >= at_leaves_.size) {
        visit_nodes();
        advance(at_nodes_);
      } else {
        visit_leaves();
        advance(at_leaves_);
      }
    }
  }

  // A sweep is several short loops and not one long one. The CPU can hold only so many
  // instructions that wait for others, so short chains let it overlap more rays.

  /// `rays` has each one's `octant`, and can `intersect_children`.
  template <class Prepared>
  SALVO_INLINE void push_nearest_last(const WideNode* nodes, const Prepared& rays) {
    const size_t count = at_nodes_.begin_sweep();
    for (size_t at = 0; at < count; ++at) {
      prefetch(&nodes[at_nodes_.children[at + kLookAhead]]);
      const size_t ray = at_nodes_.rays[at];
      const WideNode& node = nodes[at_nodes_.children[at]];
      const auto [entry, met] = rays.intersect_children(ray, node);
      ranked_[at] = RankedChildren::of(node, rays.octant[ray], entry, met);
      met_[at] = ranked_[at].met();
    }
    for (size_t at = 0; at < count; ++at) {
      const RankedChildren ranked = ranked_[at];
      at_nodes_.tops[at] = stacks_.push(at_nodes_.tops[at], ranked, met_[at]);
    }
  }

  /// The places in the queue for leaves whose `met_` is not 0.
  SALVO_INLINE Span<uint32_t> places_that_met(uint32_t count) {
    uint32_t hits = 0;
    for (uint32_t at = 0; at < count; at += kLanes) {
      const uint32_t bits = bits_of(as<int32_t>(load(met_ + at)) > Ints(0));
      hits = append(hitting_, hits, lane_numbers() + Uints(at), bits & lanes_below(count - at));
    }
    return {hitting_, hits};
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

  Queue at_nodes_;
  Queue at_leaves_;
  // What one loop of a sweep leaves for the next, by place in the queue.
  RankedChildren ranked_[kSize];
  uint32_t met_[kSize];
  uint32_t hitting_[kSize + kLanes];
  Stacks stacks_;  ///< They must start zeroed, for their bottoms.
};

}  // namespace salvo::SALVO_SIMD
