#pragma once

#include "host/backends/cuda/memory.h"
#include "host/pipeline/backend.h"

namespace salvo {

/// A device counts a batch's items in 32 bits, and needs some room above the last.
inline constexpr uint32_t kMaxDeviceItems = 1U << 31U;

inline void check_batch_size(const char* items, size_t count, uint32_t limit = kMaxDeviceItems) {
  if (count <= limit) return;
  throw BackendError("a batch has " + std::to_string(count) + " " + items +
                     ", and the cuda backend takes " + std::to_string(limit) + " at most");
}

/// The stream and memory that one batch has to itself.
class Workspace {
 public:
  Workspace(Device& device, size_t least_block_bytes)
      : upload_(device, least_block_bytes),
        scratch_(device, MemoryKind::kDevice, least_block_bytes),
        results_(device, MemoryKind::kPinned, least_block_bytes),
        stream_(device.make_stream()) {}

  [[nodiscard]] Upload& upload() { return upload_; }
  [[nodiscard]] DeviceStream& stream() { return *stream_; }

  /// Uninitialised device memory; null for no items.
  template <class T>
  [[nodiscard]] T* take(size_t count) {
    return scratch_.take<T>(count);
  }

  /// A queue whose `searches` and `count` the caller has on the device.
  [[nodiscard]] RayQueue take_queue(const LevelSearch* searches, const uint32_t* count,
                                    size_t most_rays) {
    return {searches,
            count,
            upload_.put_one(uint32_t{0}),
            take<Ray>(most_rays),
            take<uint32_t>(most_rays),
            take<TriangleHit>(most_rays)};
  }

  void launch(const DeviceStep& step, uint32_t count) {
    if (count > 0) stream_->launch(step, count);
  }

  /// The copy may be read after the stream's next wait.
  template <class T>
  [[nodiscard]] const T* download(const T* on_device, size_t count) {
    T* copy = results_.take<T>(count);
    if (count > 0) stream_->download(copy, on_device, count * sizeof(T));
    return copy;
  }

  /// The stream must be idle.
  void reset() {
    upload_.reset();
    scratch_.reset();
    results_.reset();
  }

 private:
  Upload upload_;
  MemoryArena scratch_;
  MemoryArena results_;
  std::unique_ptr<DeviceStream>
      stream_;  ///< Last, so that its work ends before the memory is freed.
};

}  // namespace salvo
