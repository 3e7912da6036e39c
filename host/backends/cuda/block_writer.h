#pragma once

#include <cstddef>

#include "kernels/math/portable.h"

namespace salvo {

/// Lays arrays out in one block, in the host's staging memory.
class BlockWriter {
 public:
  BlockWriter(std::byte* staged, std::byte* on_device) : staged_(staged), on_device_(on_device) {}

  template <class T>
  [[nodiscard]] static size_t bytes_for(size_t count) {
    return (count * sizeof(T) + 15) / 16 * 16;
  }

  template <class... T>
  [[nodiscard]] static size_t bytes_for_all(Span<const T>... arrays) {
    return (bytes_for<T>(arrays.size) + ...);
  }

  /// Where the next array will be on the device.
  template <class T>
  [[nodiscard]] const T* next_address() const {
    return reinterpret_cast<const T*>(on_device_);
  }

  /// Writes `make(index)` for each index, and returns where they will be on the device.
  template <class Make>
  [[nodiscard]] auto put_each(uint32_t count, Make make) {
    using T = decltype(make(0));
    const Span<const T> placed{count > 0 ? reinterpret_cast<T*>(on_device_) : nullptr, count};
    T* const staged = reinterpret_cast<T*>(staged_);
    staged_ += bytes_for<T>(count);
    on_device_ += bytes_for<T>(count);
    for (uint32_t index = 0; index < count; ++index) staged[index] = make(index);
    return placed;
  }

  template <class T>
  [[nodiscard]] Span<const T> put(Span<const T> items) {
    return put_each(items.size, [&](uint32_t index) { return items[index]; });
  }

  template <class T>
  [[nodiscard]] const T* put_one(const T& item) {
    return put(Span<const T>{&item, 1}).data;
  }

 private:
  std::byte* staged_;
  std::byte* on_device_;
};

}  // namespace salvo
