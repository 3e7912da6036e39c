#include "host/backends/cuda/device_backend.h"

#include "host/backends/cuda/fire_run.h"
#include "host/backends/cuda/query_runs.h"
#include "host/threads/float_mode.h"

namespace salvo {

DeviceBackend::DeviceBackend(std::unique_ptr<Device> device, size_t least_block_bytes)
    : device_(std::move(device)),
      least_block_bytes_(least_block_bytes),
      residents_(*device_, least_block_bytes == kBlockForEachArray) {}

void DeviceBackend::prepare(const SharedMesh& mesh) {
  const StandardFloatMode mode;
  residents_.drop_expired();
  if (mesh) (void)residents_.mesh(mesh);
}

std::unique_ptr<Workspace> DeviceBackend::take_workspace() {
  std::unique_lock lock(mutex_);
  if (idle_workspaces_.empty()) {
    lock.unlock();
    return std::make_unique<Workspace>(*device_, least_block_bytes_);
  }
  std::unique_ptr<Workspace> workspace = std::move(idle_workspaces_.back());
  idle_workspaces_.pop_back();
  return workspace;
}

void DeviceBackend::run(const Batch& batch) {
  const StandardFloatMode mode;
  residents_.drop_expired();
  try {
    std::unique_ptr<Workspace> workspace = take_workspace();
    run_in(*workspace, batch);
    workspace->reset();
    const std::lock_guard lock(mutex_);
    idle_workspaces_.push_back(std::move(workspace));
  } catch (const BackendError&) {
    // If memory ran out, the next attempt should have all that can be spared.
    std::vector<std::unique_ptr<Workspace>> freed;
    const std::lock_guard lock(mutex_);
    freed.swap(idle_workspaces_);
    throw;
  }
}

void DeviceBackend::run_in(Workspace& workspace, const Batch& batch) {
  ScenePacker packer(workspace.upload(), residents_);
  FireRun fires(batch.fires, packer, workspace);
  CastRun casts(batch.casts, packer, workspace);
  SightRun sights(batch.sights, packer, workspace);
  workspace.upload().send(workspace.stream());

  fires.fire();
  casts.launch();
  sights.launch();
  fires.gather();
  workspace.stream().wait();

  fires.write_outputs();
  casts.write_outputs();
  sights.write_outputs();
}

}  // namespace salvo
