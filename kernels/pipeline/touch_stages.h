// The touch check of tactical shots. The target's middle voxel is tried first, and its others only
// where that one has no path.
#pragma once

#include "kernels/pipeline/fire_stages.h"

namespace salvo {

struct TouchCheck {
  ShotRef ref;
  TargetVoxels voxels;

  /// Several threads may call it, and all write the same.
  SALVO_HD void pass() const {
    ref.outcome->no_path = 0;
    ref.outcome->ray_count = most_rays(*ref.scene, *ref.shot);
  }
};

struct VoxelProbe {
  uint32_t check;
  VoxelIndex voxel;
};

/// For each shot.
struct BeginTouchChecks {
  Span<const FireSlice> slices;
  Queue<TouchCheck> checks;
  QueryFilter* filters;  ///< For each check.
  VoxelProbe* probes;    ///< For each check.

  SALVO_HD void operator()(uint32_t index) const {
    const ShotRef ref = find_shot(slices, index);
    if (!needs_touch_check(*ref.scene, *ref.shot)) return;
    const QueryFilter filter = filter_of(*ref.scene, *ref.shot);
    const TargetVoxels voxels(find_entity(filter, filter.target), ref.scene->rules.voxel_size);
    const uint32_t check = checks.reserve();
    checks[check] = {ref, voxels};
    filters[check] = touch_filter(filter);
    probes[check] = {check, voxels.middle()};
  }
};

/// For each check from `first` on.
struct QueueOtherVoxels {
  const TouchCheck* checks;
  uint32_t first;
  Queue<VoxelProbe> probes;

  SALVO_HD void operator()(uint32_t offset) const {
    const uint32_t index = first + offset;
    const TouchCheck& check = checks[index];
    const uint32_t count = check.voxels.count();
    if (check.ref.outcome->no_path == 0 || count == 1) return;
    VoxelProbe* room = probes.append(count - 1);
    const VoxelIndex middle = check.voxels.middle();
    for (uint32_t n = 0; n < count && room != nullptr; ++n) {
      if (const VoxelIndex voxel = check.voxels[n]; voxel != middle) *room++ = {index, voxel};
    }
  }
};

/// For each probe: walks the setup's voxels, or queues a line for the weapon to try.
struct ProbeVoxels {
  const TouchCheck* checks;
  const VoxelProbe* probes;
  RayQueue lines;

  SALVO_HD void operator()(uint32_t index) const {
    const VoxelProbe probe = probes[index];
    const TouchCheck& check = checks[probe.check];
    const Shot& shot = *check.ref.shot;
    const Vec3 origin = check.ref.outcome->origin;
    if (!check.voxels.is_occupied(probe.voxel)) return;
    if (check.ref.scene->voxels.empty()) {
      lines.push(check.voxels.line_to(origin, shot.min_distance, probe.voxel), probe.check);
    } else if (check.voxels.has_voxel_path(*check.ref.scene, origin, probe.voxel)) {
      check.pass();
    }
  }
};

/// The responder of such a line.
struct TryTouchLine {
  const TouchCheck* checks;
  const uint32_t* line_checks;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    const TouchCheck& check = checks[line_checks[line]];
    const bool stopped = dry_run(crossings, weapon_of(*check.ref.scene, *check.ref.shot)).stopped;
    if (!stopped && !crossings.ran_out()) check.pass();
  }
};

}  // namespace salvo
