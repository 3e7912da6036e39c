// Small sets, as the bits of a word.
#pragma once

#include "kernels/math/portable.h"

namespace salvo {

/// The lowest `count` bits, for a count of up to 32.
[[nodiscard]] SALVO_HD inline uint32_t first_bits(uint32_t count) {
  return static_cast<uint32_t>((uint64_t{1} << count) - 1);
}

[[nodiscard]] SALVO_HD inline bool has_bit(uint32_t bits, uint32_t bit) {
  return (bits >> bit & 1U) != 0;
}

[[nodiscard]] SALVO_HD inline uint32_t bit_count(uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

[[nodiscard]] SALVO_HD inline uint32_t lowest_bit(uint32_t bits) {
  SALVO_ASSERT(bits != 0);
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

[[nodiscard]] SALVO_HD inline uint32_t highest_bit(uint32_t bits) {
  SALVO_ASSERT(bits != 0);
#if defined(__CUDA_ARCH__)
  return 31 - __clz(static_cast<int>(bits));
#else
  return 31 - __builtin_clz(bits);
#endif
}

/// The smaller of two counts.
[[nodiscard]] SALVO_HD inline uint32_t fewer(uint32_t a, uint32_t b) { return a < b ? a : b; }

}  // namespace salvo
