#pragma once

#include "host/backends/cuda/device_executor.h"
#include "host/backends/cuda/lazy_free_device.h"
#include "host/pipeline/driver.h"

namespace salvo {

struct DeviceOptions {
  /// May be kBlockForEachArray.
  size_t least_block_bytes = size_t{1} << 20U;
  WorkSizes sizes{.piece_cost = 1U << 20U,
                  .mixes_tasks = true,
                  .wave_rays = 1U << 19U,
                  .searches = 1U << 12U,
                  .glances = 1U << 16U};
};

/// The cuda backend, over any device.
class DeviceBackend final : public Backend {
 public:
  explicit DeviceBackend(std::unique_ptr<Device> device, const DeviceOptions& options = {});

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_->name(); }
  [[nodiscard]] bool is_offloaded() const override { return true; }

  void prepare(const SharedMesh& mesh) override;
  void run(const Batch& batch) override;

  /// Returns once all device memory that was dropped so far is freed.
  void wait_for_frees() { device_->wait_for_frees(); }

 private:
  /// What one batch has to itself. It is kept for a later one of the same urgency.
  struct Workspace {
    DeviceExecutor executor;
    Driver driver;
  };
  using Workspaces = std::vector<std::unique_ptr<Workspace>>;

  [[nodiscard]] std::unique_ptr<Workspace> take_workspace(Urgency urgency);
  [[nodiscard]] Workspaces& idle(Urgency urgency) { return idle_[static_cast<size_t>(urgency)]; }
  void free_idle_memory();

  DeviceOptions options_;
  std::shared_ptr<LazyFreeDevice> device_;
  std::shared_ptr<DeviceHeap> heap_;
  std::atomic<bool> has_failed_ = false;  ///< Since memory was last waited for.
  std::mutex mutex_;
  std::array<Workspaces, 2> idle_;
};

}  // namespace salvo
