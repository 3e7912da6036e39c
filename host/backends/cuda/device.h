// The little that the pipeline asks of a GPU. Tests put the host's own memory and loops behind it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/pipeline/step.h"

namespace salvo {

enum class MemoryKind : uint8_t {
  kDevice,
  kPinned,  ///< The host's, and fit for copies that run beside other work.
};

/// Every block starts at a multiple of this.
inline constexpr size_t kBlockAlignment = 256;

/// Frees itself. It must not outlive its device.
using MemoryBlock = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// A queue of work that runs in order, at some time before `wait` returns. One thread uses it at a
/// time. Every failure is a BackendError, and no count or size is zero.
class DeviceStream {
 public:
  /// Returns only once the work that was queued can touch no more memory.
  virtual ~DeviceStream() = default;

  virtual void upload(void* device, const void* pinned, size_t bytes) = 0;
  virtual void download(void* pinned, const void* device, size_t bytes) = 0;
  /// Runs the step for each index below `count`, in any order.
  virtual void launch(const DeviceStep& step, uint32_t count) = 0;
  /// Replaces each value by the sum of those before it.
  virtual void exclusive_scan(uint32_t* values, uint32_t count) = 0;
  virtual void wait() = 0;
};

/// Any thread may use it. Every failure is a BackendError.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Slow, and freeing may wait for all streams, so a batch seldom does either.
  [[nodiscard]] virtual MemoryBlock allocate(MemoryKind kind, size_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<DeviceStream> make_stream() = 0;
};

}  // namespace salvo
