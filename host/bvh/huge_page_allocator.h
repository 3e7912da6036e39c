#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace salvo {

/// Asks for huge pages under a large array. Rays land all over a BVH, and with small pages most
/// visits would also miss in the address cache.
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
