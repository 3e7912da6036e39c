// All of a batch's Cast or Sight tasks on their way through a device. Each constructor adds the
// tasks to the workspace's upload; `write_outputs` follows `launch` and a wait for the stream.
#pragma once

#include "host/backends/cuda/scene_packer.h"
#include "host/backends/cuda/workspace.h"

namespace salvo {

class CastRun {
 public:
  CastRun(const std::vector<CastTask>& tasks, ScenePacker& packer, Workspace& workspace);

  void launch();
  void write_outputs() const;

 private:
  Workspace* workspace_;
  std::vector<const CastTask*> tasks_;
  DeviceCasts work_{};
  uint32_t ray_count_ = 0;

  // Every task's columns lie in one array of four-byte numbers, so that one copy brings them down.
  size_t result_count_ = 0;
  uint32_t* device_results_ = nullptr;
  const uint32_t* results_ = nullptr;
};

class SightRun {
 public:
  SightRun(const std::vector<SightTask>& tasks, ScenePacker& packer, Workspace& workspace);

  void launch();
  void write_outputs() const;

 private:
  Workspace* workspace_;
  std::vector<const SightTask*> tasks_;
  DeviceSights work_{};
  uint32_t viewer_count_ = 0;
  uint32_t pair_count_ = 0;
  const uint8_t* seen_ = nullptr;
};

}  // namespace salvo
