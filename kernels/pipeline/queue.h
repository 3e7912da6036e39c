// The compact queues that link one stage to the next. Threads append in any order, so no result may
// depend on an item's place.
#pragma once

#include "kernels/math/bits.h"

namespace salvo {

// On the host, one thread at a time runs the stages of a queue, so these need not be atomic there.
// Each returns the value that it found.

SALVO_HD inline uint32_t fetch_add(uint32_t* word, uint32_t value) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isGlobal(word));
  return atomicAdd(word, value);
#else
  return (*word += value) - value;
#endif
}

SALVO_HD inline uint32_t fetch_or(uint32_t* word, uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return atomicOr(word, bits);
#else
  const uint32_t found = *word;
  *word = found | bits;
  return found;
#endif
}

SALVO_HD inline void clear_bits(uint32_t* word, uint32_t bits) {
#if defined(__CUDA_ARCH__)
  atomicAnd(word, ~bits);
#else
  *word &= ~bits;
#endif
}

/// `Word` has 32 or 64 bits.
template <class Word>
SALVO_HD inline void lower_to(Word* word, Word value) {
#if defined(__CUDA_ARCH__)
  using Native = std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>;
  atomicMin(reinterpret_cast<Native*>(word), Native{value});
#else
  if (value < *word) *word = value;
#endif
}

/// Puts an item at the front of a list that `next` links.
template <class T>
SALVO_HD inline void link_in(T** list, T* item) {
#if defined(__CUDA_ARCH__)
  using Native = unsigned long long;
  item->next = reinterpret_cast<T*>(
      atomicExch(reinterpret_cast<Native*>(list), reinterpret_cast<Native>(item)));
#else
  item->next = *list;
  *list = item;
#endif
}

/// How many times a stage runs. The host may know only an upper bound when it queues the stage.
struct Count {
  uint32_t most = 0;
  const uint32_t* items = nullptr;  ///< If null, the count is `most`.
  uint32_t threads_per_item = 1;
  /// Once a queue has overflowed, later stages would read what was never written, so none runs.
  const uint32_t* overflow = nullptr;

  [[nodiscard]] SALVO_HD uint32_t get() const {
    if (overflow != nullptr && *overflow != 0) return 0;
    return items != nullptr ? fewer(*items * threads_per_item, most) : most;
  }
};

/// Hands out places in an array. When there is no room, it sets a bit that tells the driver to run
/// the work again with more.
struct Slots {
  uint32_t* size;
  uint32_t capacity;
  uint32_t overflow_bit;
  uint32_t* overflow;

  /// The first of `count` consecutive places, or kNone.
  [[nodiscard]] SALVO_HD uint32_t reserve(uint32_t count = 1) const {
    const uint32_t first = fetch_add(size, count);
    if (first <= capacity && count <= capacity - first) return first;
    SALVO_ASSERT(overflow_bit != 0);
    fetch_or(overflow, overflow_bit);
    return kNone;
  }

  /// For a stage over all that has been reserved.
  [[nodiscard]] SALVO_HD Count count(uint32_t threads_per_item = 1) const {
    return {capacity * threads_per_item, size, threads_per_item, overflow};
  }
};

template <class T>
struct Queue : Slots {
  T* items;

  [[nodiscard]] SALVO_HD T& operator[](uint32_t index) const {
    SALVO_ASSERT(index < capacity);
    return items[index];
  }

  /// Uninitialised room for consecutive items, or null.
  [[nodiscard]] SALVO_HD T* append(uint32_t count = 1) const {
    const uint32_t first = reserve(count);
    return first != kNone ? items + first : nullptr;
  }

  SALVO_HD void push(const T& item) const {
    if (T* room = append()) *room = item;
  }
};

/// The slice that holds an item, where `first_of(slice)` rises with the slice.
template <class FirstOf>
[[nodiscard]] SALVO_HD inline uint32_t slice_holding(uint32_t item, uint32_t slice_count,
                                                     FirstOf first_of) {
  SALVO_ASSERT(slice_count > 0 && first_of(0) <= item);
  return partition_point(slice_count - 1, [&](uint32_t n) { return first_of(n + 1) <= item; });
}

/// The same for slices that have a `first`.
template <class Slice>
[[nodiscard]] SALVO_HD inline uint32_t slice_holding(uint32_t item, Span<const Slice> slices) {
  return slice_holding(item, slices.size, [&](uint32_t n) { return slices[n].first; });
}

}  // namespace salvo
