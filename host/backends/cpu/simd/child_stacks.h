#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"

namespace salvo::SALVO_SIMD {

/// The permutation that puts a node's children in order from farthest to nearest.
SALVO_INLINE Uints order_of(const WideNode& node, uint32_t octant) {
  return Uints(node.order[octant]) >> lane_numbers() * Uints(4);
}

/// A node's children from farthest to nearest. The entry is negative where the ray misses.
struct RankedChildren {
  Ints entry;
  Uints child;

  [[nodiscard]] SALVO_INLINE static RankedChildren of(const WideNode& node, uint32_t octant,
                                                      Ints entry, Mask met) {
    const Uints order = order_of(node, octant);
    return {permuted(choose(met, entry, Ints(-1)), order), permuted(load(node.children), order)};
  }

  [[nodiscard]] SALVO_INLINE uint32_t met() const { return sign_bits(entry) ^ 0xffU; }
};

/// For each of some rays, the children that it has yet to visit. A stack is named by its `top`, the
/// index above its last child. No child is the root, so a 0 marks the bottom.
template <uint32_t kCount>
struct alignas(64) ChildStacks {
  /// A push writes all lanes. It is an odd number of cache lines, to spread over the cache's sets.
  static constexpr uint32_t kStride = (1 + kWideStackSize + kLanes + 31) / 32 * 32 + 16;

  uint32_t children[kCount * kStride + 16];
  int32_t entries[kCount * kStride];

  template <class U>
  [[nodiscard]] SALVO_INLINE static U empty_top(U ray) {
    return ray * U(kStride) + U(1);
  }

  /// These return the new top.
  SALVO_INLINE uint32_t push(uint32_t top, const RankedChildren& ranked, uint32_t bits) {
    append(entries, top, ranked.entry, bits);
    return append(children, top, ranked.child, bits);
  }

  /// Looks at the top eight only, which needs no branch. A child that it overlooks costs one test.
  SALVO_INLINE uint32_t drop_beyond(uint32_t ray, uint32_t top, Floats distance) {
    const uint32_t count = fewer(top - empty_top(ray), kLanes);
    const uint32_t first = top - count;
    const RankedChildren last{load(entries + first), load(children + first)};
    return push(first, last,
                bits_of(is_within(last.entry, distance_bits(distance))) & first_bits(count));
  }
};

}  // namespace salvo::SALVO_SIMD
