// A seeded match that uses every feature, for comparing backends.
#pragma once

#include "host/schedule/job.h"

namespace salvo {

struct MixSnapshot {
  double time = 0;
  std::vector<EntitySpec> entities;  ///< In order of id.
  std::vector<uint32_t> removed;
};

struct Mix {
  SetupSpec setup;
  ByName<SharedBody> bodies;
  std::vector<MixSnapshot> snapshots;
  std::vector<ShotSpec> shots;
  CastSpec cast;
  std::vector<float> rays;  ///< Six numbers a ray.
  std::vector<float> ranges;
  SightSpec sight;
};

struct MixSize {
  uint32_t shots = 0;
  uint32_t rays = 0;
  uint32_t players = 24;
  uint32_t viewers = 4;
};

/// Seeds in a row differ in their space, friendly fire, voxels and kind of cast; this many cover
/// all.
inline constexpr uint32_t kMixVariants = 4;

[[nodiscard]] Mix make_mix(const SharedMesh& level, uint64_t seed, const MixSize& size);

}  // namespace salvo
