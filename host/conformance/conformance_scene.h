// A seeded match that uses every feature, for comparing backends.
#pragma once

#include "host/schedule/job.h"

namespace salvo {

struct ConformanceSnapshot {
  double time = 0;
  std::vector<EntitySpec> entities;  ///< In order of id.
  std::vector<uint32_t> removed;
};

struct ConformanceScene {
  SetupSpec setup;
  ByName<SharedBody> bodies;
  std::vector<ConformanceSnapshot> snapshots;
  std::vector<ShotSpec> shots;
  std::optional<double> until;
  CastSpec cast;
  std::vector<float> rays;  ///< Six numbers a ray.
  std::vector<float> ranges;
  SightSpec sight;
};

struct ConformanceSize {
  uint32_t shots = 0;
  uint32_t rays = 0;
  uint32_t players = 24;
  uint32_t viewers = 4;
};

/// Consecutive seeds differ in their space, friendly fire, voxels and kind of cast. This many cover
/// all variants.
inline constexpr uint32_t kConformanceVariants = 4;

[[nodiscard]] ConformanceScene make_conformance_scene(const SharedMesh& level, uint64_t seed,
                                                      const ConformanceSize& size);

}  // namespace salvo
