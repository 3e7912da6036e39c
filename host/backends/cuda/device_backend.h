#pragma once

#include "host/backends/cuda/residents.h"
#include "host/backends/cuda/workspace.h"

namespace salvo {

/// The cuda backend's pipeline, over any device.
class DeviceBackend final : public Backend {
 public:
  static constexpr size_t kUsualBlockBytes = size_t{1} << 20U;

  /// `least_block_bytes` may be kBlockForEachArray.
  explicit DeviceBackend(std::unique_ptr<Device> device,
                         size_t least_block_bytes = kUsualBlockBytes);

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return device_->name(); }
  [[nodiscard]] bool is_offloaded() const override { return true; }
  void prepare(const SharedMesh& mesh) override;
  void run(const Batch& batch) override;

 private:
  [[nodiscard]] std::unique_ptr<Workspace> take_workspace();
  void run_in(Workspace& workspace, const Batch& batch);

  std::unique_ptr<Device> device_;
  size_t least_block_bytes_;
  Residents residents_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_workspaces_;
};

}  // namespace salvo
