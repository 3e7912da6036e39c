#pragma once

#include "host/backends/cuda/scene_packer.h"
#include "host/backends/cuda/workspace.h"
#include "host/pipeline/backend.h"

namespace salvo {

/// Hits are counted in 32 bits, so a batch's shots may have no more rays than this.
inline constexpr uint32_t kMaxDeviceFireRays = kNone / kMaxCrossings;

/// All of a batch's Fire tasks on their way through a device. Call its methods in order.
class FireRun {
 public:
  /// Adds the tasks to the workspace's upload.
  FireRun(const std::vector<FireTask>& tasks, ScenePacker& packer, Workspace& workspace);

  /// Queues everything up to the counting of hits.
  void fire();

  /// Waits for that count, makes room for the hits, and queues the rest.
  void gather();

  /// The stream must have been waited for.
  void write_outputs() const;

 private:
  void survey(const SceneView& scene, const Shot& shot);
  void take_memory(const LevelSearch* searches);
  /// Where the results of tasks with less detail than this begin.
  [[nodiscard]] FireTaskStart end_of(Detail detail) const;

  Workspace* workspace_;
  /// The most detailed come first, so that the rays and hits that are wanted make one copy each.
  /// Trials come last, and nothing but their tallies is copied.
  std::vector<const FireTask*> tasks_;
  DeviceFires work_{};

  uint32_t plain_tasks_ = 0;  ///< Those that are not trials.
  uint32_t plain_shots_ = 0;
  uint32_t trial_count_ = 0;
  size_t most_rays_ = 0;
  bool has_touch_check_ = false;
  bool has_recoil_ = false;
  bool has_assist_ = false;
  bool has_assist_per_ray_ = false;

  // The host's copies.
  const FireTaskStart* task_starts_ = nullptr;
  const ShotOutcome* outcomes_ = nullptr;
  const RayOutcome* rays_ = nullptr;
  const Hit* hits_ = nullptr;
  const Damage* damage_ = nullptr;
  const TrialOutcome* trials_ = nullptr;
};

}  // namespace salvo
