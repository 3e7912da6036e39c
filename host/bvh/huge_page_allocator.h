#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace salvo {

/// Asks for huge pages for a large array. Traversal reads a BVH at random, so with small pages most
/// node visits would also miss the TLB.
template <class T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr size_t kPageBytes = size_t{2} << 20U;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  [[nodiscard]] T* allocate(size_t count) {
    const size_t bytes = count * sizeof(T);
    void* memory = ::operator new(bytes, alignment_for(count));
    // If the system declines, the array is only slower.
    if (bytes >= kPageBytes) madvise(memory, bytes / kPageBytes * kPageBytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) { ::operator delete(memory, alignment_for(count)); }

  bool operator==(const HugePageAllocator&) const = default;

 private:
  [[nodiscard]] static std::align_val_t alignment_for(size_t count) {
    return std::align_val_t{count * sizeof(T) >= kPageBytes ? kPageBytes : alignof(T)};
  }
};

}  // namespace salvo
