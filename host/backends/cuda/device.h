// The little that the pipeline asks of a GPU. Tests put the host's own memory and loops behind it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "host/pipeline/arena.h"
#include "kernels/pipeline/stages.h"

namespace salvo {

enum class MemoryKind : uint8_t {
  kDevice,
  kPinned,  ///< The host's, and fit for copies that run beside other work.
};

enum class Urgency : bool {
  kBulk,    ///< A wait blocks its thread.
  kUrgent,  ///< Its kernels go ahead of those of bulk streams, and a wait may spin.
};

/// A queue of work that runs in order, at some time before `wait` returns. One thread uses it at a
/// time. Every failure is a BackendError, and no count or size is zero. It owns no memory, since
/// freeing any would block for ever on a device that hangs.
class DeviceStream {
 public:
  /// Returns only once the work that was queued can touch no more memory, or the device is stuck.
  virtual ~DeviceStream() = default;

  virtual void upload(void* device, const void* pinned, size_t bytes) = 0;
  virtual void download(void* pinned, const void* device, size_t bytes) = 0;
  /// Runs the stage for each index, in any order.
  virtual void launch(AnyStage stage, const Count& count) = 0;
  /// Replaces each value by the sum of those before it.
  virtual void exclusive_scan(uint32_t* values, uint32_t count, Arena& scratch) = 0;
  virtual void wait() = 0;
};

/// Any thread may use it. Every failure is a BackendError.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Slow, and freeing may wait for all streams, so a batch seldom does either. The block must not
  /// outlive the device.
  [[nodiscard]] virtual MemoryBlock allocate(MemoryKind kind, size_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<DeviceStream> make_stream(Urgency urgency) = 0;
  /// Whether work that has passed its deadline still runs. Until it ends, freeing blocks, and all
  /// else throws GpuOverdue.
  [[nodiscard]] virtual bool is_stuck() { return false; }
};

}  // namespace salvo
