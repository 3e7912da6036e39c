// What every kernel header needs in order to compile for both the host and the device.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/math/assert.h"

// SALVO_HD marks a function that runs on every backend.
#if defined(__CUDACC__)
#define SALVO_HD __host__ __device__
#define SALVO_UNROLL _Pragma("unroll")
#elif defined(SALVO_INSTRUCTION_SET)
// The cpu backend compiles these headers once per instruction set. The tag gives each copy its own
// symbol, so the linker cannot hand an AVX-512 copy to a caller on a CPU without it.
#define SALVO_HD __attribute__((abi_tag(SALVO_INSTRUCTION_SET)))
#define SALVO_UNROLL _Pragma("GCC unroll 16")
#else
#define SALVO_HD
#define SALVO_UNROLL
#endif

// Precedes a loop of eight independent turns. g++ puts those in SIMD lanes, unless it is unrolled.
// The second precedes a loop within such a turn, which then must be.
#if defined(__CUDACC__)
#define SALVO_IN_LANES SALVO_UNROLL
#define SALVO_UNROLL_IN_LANES
#else
#define SALVO_IN_LANES
#define SALVO_UNROLL_IN_LANES SALVO_UNROLL
#endif

namespace salvo {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// An index that refers to nothing.
inline constexpr uint32_t kNone = 0xffffffffU;

/// A view of an array that someone else owns, in host or device memory.
template <class T>
struct Span {
  T* data = nullptr;
  uint32_t size = 0;

  [[nodiscard]] SALVO_HD T& operator[](uint32_t index) const {
    SALVO_ASSERT(index < size);
    return data[index];
  }
  [[nodiscard]] SALVO_HD T* begin() const { return data; }
  [[nodiscard]] SALVO_HD T* end() const { return data + size; }
  [[nodiscard]] SALVO_HD bool empty() const { return size == 0; }
  [[nodiscard]] SALVO_HD Span slice(uint32_t first, uint32_t count) const {
    SALVO_ASSERT(first <= size && count <= size - first);
    return {data + first, count};
  }
  /// A template, because nvcc warns of a conversion from a span of constants to itself.
  template <class Same>
    requires std::is_same_v<Same, T>
  [[nodiscard]] SALVO_HD operator Span<const Same>() const {
    return {data, size};
  }
};

/// Consecutive entries of an array that is named elsewhere.
struct IndexRange {
  uint32_t first, count;
};

/// Something that is not in a thread's own memory. nvcc cannot tell that from a pointer which it
/// has loaded, and would use the slower loads that work for any memory. On a GPU it is a copy,
/// which wide loads fill at once.
#if defined(__CUDA_ARCH__)
template <class T>
[[nodiscard]] SALVO_HD inline T load_global(const T* from) {
  __builtin_assume(__isGlobal(from));
  return *from;
}
#else
template <class T>
[[nodiscard]] SALVO_HD inline const T& load_global(const T* from) {
  return *from;
}
#endif

/// The first index in [0, size) for which `is_before` is false, or `size`.
template <class Predicate>
[[nodiscard]] SALVO_HD inline uint32_t partition_point(uint32_t size, Predicate is_before) {
  uint32_t low = 0;
  while (low < size) {
    const uint32_t middle = low + (size - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

[[nodiscard]] SALVO_HD inline bool contains(Span<const uint32_t> sorted, uint32_t value) {
  const uint32_t at = partition_point(sorted.size, [&](uint32_t i) { return sorted[i] < value; });
  return at < sorted.size && sorted[at] == value;
}

}  // namespace salvo
