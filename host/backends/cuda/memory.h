// Memory that one batch after another reuses, and the copies to and from it.
#pragma once

#include <cstring>
#include <vector>

#include "host/backends/cuda/device.h"

namespace salvo {

/// For `least_block_bytes`: each array gets a block of its own exact size, which is never reused.
/// That is slow, but lets a sanitizer see an access past an array's end.
inline constexpr size_t kBlockForEachArray = 0;

/// Hands out parts of a few large blocks. It grows by adding one, so addresses stay valid.
class MemoryArena {
 public:
  MemoryArena(Device& device, MemoryKind kind, size_t least_block_bytes)
      : device_(&device), kind_(kind), least_block_bytes_(least_block_bytes) {}

  struct Block {
    MemoryBlock memory;
    size_t capacity;
    size_t used;
  };

  struct Place {
    size_t block;
    size_t offset;
  };

  [[nodiscard]] Place take_bytes(size_t bytes);

  /// Uninitialised, and null for no items.
  template <class T>
  [[nodiscard]] T* take(size_t count) {
    return count == 0 ? nullptr : reinterpret_cast<T*>(address_of(take_bytes(count * sizeof(T))));
  }

  [[nodiscard]] std::byte* address_of(Place place) const {
    return blocks_[place.block].memory.get() + place.offset;
  }

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

  /// Takes back all that was handed out.
  void reset();

 private:
  Device* device_;
  MemoryKind kind_;
  size_t least_block_bytes_;
  std::vector<Block> blocks_;
};

/// Gathers arrays in pinned memory, and sends them in one copy a block. An array's address on the
/// device is known at once, so later ones may point to it.
class Upload {
 public:
  Upload(Device& device, size_t least_block_bytes)
      : device_(&device), destination_(device, MemoryKind::kDevice, least_block_bytes) {}

  template <class T>
  struct Room {
    T* staged;  ///< To be filled in before `send`.
    T* on_device;
  };

  /// Null for no items.
  template <class T>
  [[nodiscard]] Room<T> reserve(size_t count) {
    if (count == 0) return {};
    const Room<std::byte> room = reserve_bytes(count * sizeof(T));
    return {reinterpret_cast<T*>(room.staged), reinterpret_cast<T*>(room.on_device)};
  }

  /// Returns the address on the device.
  template <class T>
  [[nodiscard]] T* put(const T* items, size_t count) {
    const Room<T> room = reserve<T>(count);
    if (count > 0) std::memcpy(room.staged, items, count * sizeof(T));
    return room.on_device;
  }

  template <class T>
  [[nodiscard]] Span<const T> put(Span<const T> items) {
    return {put(items.data, items.size), items.size};
  }

  template <class T>
  [[nodiscard]] T* put_one(const T& item) {
    return put(&item, 1);
  }

  /// Queues the copies of everything that was put since the last `reset`.
  void send(DeviceStream& stream) const;

  /// Sends on a stream of its own, waits, and gives up the pinned memory. Nothing more may be put.
  void make_resident();

  void reset();

 private:
  [[nodiscard]] Room<std::byte> reserve_bytes(size_t bytes);

  Device* device_;
  MemoryArena destination_;
  std::vector<MemoryBlock> staging_;  ///< A twin for each block of `destination_`.
};

}  // namespace salvo
