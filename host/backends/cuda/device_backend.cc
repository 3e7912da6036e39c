#include "host/backends/cuda/device_backend.h"

#include "host/backends/cuda/resident_mesh.h"
#include "host/threads/float_mode.h"

namespace salvo {

DeviceBackend::DeviceBackend(std::unique_ptr<Device> device, const DeviceOptions& options)
    : options_(options),
      device_(std::make_shared<LazyFreeDevice>(std::move(device))),
      heap_(std::make_shared<DeviceHeap>(device_, options.least_block_bytes)) {}

void DeviceBackend::prepare(const SharedMesh& mesh) {
  const StandardFloatMode mode;
  if (mesh) (void)resident_mesh(*heap_, *mesh);
}

void DeviceBackend::run(const Batch& batch) {
  const StandardFloatMode mode;
  // If memory ran out, the next attempt should have all that can be spared.
  if (has_failed_.exchange(false)) wait_for_frees();
  const Urgency urgency = batch.is_urgent ? Urgency::kUrgent : Urgency::kBulk;
  try {
    std::unique_ptr<Workspace> workspace = take_workspace(urgency);
    workspace->driver.run(workspace->executor, batch);
    workspace->executor.end_batch();
    const std::lock_guard lock(mutex_);
    idle(urgency).push_back(std::move(workspace));
  } catch (const BackendError&) {
    free_idle_memory();
    has_failed_ = true;
    throw;
  }
}

std::unique_ptr<DeviceBackend::Workspace> DeviceBackend::take_workspace(Urgency urgency) {
  if (const std::lock_guard lock(mutex_); !idle(urgency).empty()) {
    std::unique_ptr<Workspace> workspace = std::move(idle(urgency).back());
    idle(urgency).pop_back();
    return workspace;
  }
  return std::unique_ptr<Workspace>(
      new Workspace{{*heap_, urgency, options_.sizes, options_.least_block_bytes}});
}

void DeviceBackend::free_idle_memory() {
  std::array<Workspaces, 2> freed;
  const std::lock_guard lock(mutex_);
  freed.swap(idle_);
}

}  // namespace salvo
