#pragma once

#include "host/backends/cuda/device.h"
#include "host/threads/task_queue.h"

namespace salvo {

/// Another device, whose memory is freed on a thread of its own. Freeing waits for every stream,
/// and the thread that drops a mesh or a snapshot may be running a tick.
class LazyFreeDevice final : public Device {
 public:
  explicit LazyFreeDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::string name() const override { return inner_->name(); }
  [[nodiscard]] MemoryBlock allocate(MemoryKind kind, size_t bytes) override;
  [[nodiscard]] std::unique_ptr<DeviceStream> make_stream(Urgency urgency) override {
    return inner_->make_stream(urgency);
  }

  /// Returns once all blocks that were dropped so far are freed.
  void wait_for_frees();

 private:
  std::unique_ptr<Device> inner_;
  TaskQueue freeing_{1};
};

}  // namespace salvo
