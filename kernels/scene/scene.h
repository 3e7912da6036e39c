// Everything that one request's rays can meet, and the rules that they follow.
#pragma once

#include "kernels/geometry/patch.h"
#include "kernels/scene/interval.h"
#include "kernels/scene/space.h"
#include "kernels/scene/weapon.h"

namespace salvo {

enum class FriendlyFire : uint8_t { kBlock, kPass, kDamage };

enum class Passage : uint8_t {
  kStops,
  kSheet,  ///< Paid for at each face.
  kSolid,  ///< Paid for once, by its depth.
};

struct Material {
  MaterialKey key = kNoMaterial;
  float surface_cost = 0;
  float depth_cost = 0;
  Passage passage = Passage::kStops;
  bool see_through = false;
};

struct VoxelIndex {
  int32_t along[3];
};

[[nodiscard]] SALVO_HD inline bool operator<(const VoxelIndex& a, const VoxelIndex& b) {
  if (a.along[0] != b.along[0]) return a.along[0] < b.along[0];
  return a.along[1] != b.along[1] ? a.along[1] < b.along[1] : a.along[2] < b.along[2];
}

[[nodiscard]] SALVO_HD inline bool operator==(const VoxelIndex& a, const VoxelIndex& b) {
  return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2];
}

struct Voxel {
  VoxelIndex index;
  uint32_t sides;
  uint32_t edges;
  bool core;
};

struct Rules {
  Space space;
  FriendlyFire friendly_fire = FriendlyFire::kBlock;
  float voxel_size = 1;
  uint64_t seed = 0;
  uint64_t recoil_seed = 0;
  Vec3 wind{};
};

/// The time between two snapshots. Where turning parents cut it into pieces, each has an entry.
struct TimelineEntry {
  double from_time, to_time;
  uint32_t interval;
  uint32_t pieces;
};

struct SceneView {
  Rules rules;
  const MeshView* level = nullptr;
  PatchesView level_patches;       ///< They only spare rays, and a GPU does without them.
  bool level_has_panes = false;    ///< Whether any of its triangles is see-through.
  Span<const Material> materials;  ///< In order of key.
  Span<const WeaponView> weapons;
  Span<const Voxel> voxels;  ///< In order of index.
  Span<const IntervalView> intervals;
  Span<const TimelineEntry> timeline;  ///< In order. It covers the times that flights can reach.

  // Shots and queries keep their lists here, so that they are plain bytes themselves.
  Span<const uint32_t> ids;
  Span<const Quat> looks;
};

[[nodiscard]] SALVO_HD inline Span<const uint32_t> ids_of(const SceneView& scene,
                                                          IndexRange range) {
  return scene.ids.slice(range.first, range.count);
}

/// A material that the setup does not list stops rays and sight.
[[nodiscard]] SALVO_HD inline Material find_material(const SceneView& scene, MaterialKey key) {
  const Span<const Material> all = scene.materials;
  const uint32_t at = partition_point(all.size, [&](uint32_t i) { return all[i].key < key; });
  return at < all.size && all[at].key == key ? all[at] : Material{key};
}

}  // namespace salvo
