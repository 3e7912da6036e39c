#pragma once

#include "host/backends/cuda/device.h"
#include "host/threads/task_queue.h"

namespace salvo {

/// Another device, whose memory is freed on a thread of its own. Freeing waits for every stream,
/// and the thread that drops a mesh or a snapshot may be running a tick.
class LazyFreeDevice final : public Device {
 public:
  explicit LazyFreeDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}
  /// If the device is stuck, it leaves that and the thread to the end of the process.
  ~LazyFreeDevice() override;
  LazyFreeDevice(const LazyFreeDevice&) = delete;
  LazyFreeDevice& operator=(const LazyFreeDevice&) = delete;

  [[nodiscard]] std::string name() const override { return inner_->name(); }
  [[nodiscard]] MemoryBlock allocate(MemoryKind kind, size_t bytes) override;
  [[nodiscard]] std::unique_ptr<DeviceStream> make_stream(Urgency urgency) override {
    return inner_->make_stream(urgency);
  }
  [[nodiscard]] bool is_stuck() override { return inner_->is_stuck(); }

  /// Returns once all blocks that were dropped so far are freed, or after a second: a free waits
  /// for every stream, and one may hang.
  void wait_for_frees();

 private:
  std::unique_ptr<Device> inner_;
  std::unique_ptr<TaskQueue> freeing_ = std::make_unique<TaskQueue>(1);
};

}  // namespace salvo
