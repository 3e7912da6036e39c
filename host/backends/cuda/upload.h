#pragma once

#include "host/backends/cuda/device.h"
#include "host/pipeline/executor.h"

namespace salvo {

/// Gathers a batch's inputs in pinned memory, and sends what is new in one copy a block. An array's
/// address on the device is known at once, so later ones may point to it.
class Upload {
 public:
  Upload(Device& device, size_t least_block_bytes);

  /// To be filled in before the next `send`.
  [[nodiscard]] Executor::Input<std::byte> reserve(size_t bytes);

  /// The same for bytes that `send` then moves on to `destination`. They are a multiple of 16.
  [[nodiscard]] std::byte* reserve_for(std::byte* destination, size_t bytes);

  /// Returns the address on the device.
  template <class T>
  [[nodiscard]] Span<const T> put(Span<const T> items) {
    if (items.empty()) return {};
    const Executor::Input<std::byte> room = reserve(items.size * sizeof(T));
    std::memcpy(room.on_host, items.data, items.size * sizeof(T));
    return {reinterpret_cast<const T*>(room.for_stages), items.size};
  }

  void send(DeviceStream& stream);

  /// The stream must be idle.
  void reset();

 private:
  /// The pinned twin of one of the arena's blocks.
  struct Staging {
    MemoryBlock memory;
    size_t sent = 0;
    size_t used = 0;
  };

  Device& device_;
  Arena destination_;
  std::vector<Staging> staging_;
  std::vector<Placement> placements_;
  uint32_t placed_chunks_ = 0;
};

}  // namespace salvo
