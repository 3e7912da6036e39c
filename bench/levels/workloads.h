// A shooter's rays in a level, from a fixed seed.
#pragma once

#include "bench/levels/level.h"
#include "host/conformance/seeded_random.h"
#include "kernels/scene/weapon.h"

namespace salvo::bench {

/// Uniform on the way from a random eye, in a uniform direction, to 90% of the distance to the
/// first surface or to 5 m.
[[nodiscard]] Vec3 draw_place(const Level& level, SeededRandom& random);

inline constexpr uint32_t kShotgunPellets = 20;
inline constexpr float kShotgunRange = 128;
inline constexpr Spread kShotgunSpread{SpreadKind::kBall, 400};

struct Workload {
  std::string name;
  uint32_t group_size;  ///< This many rays in a row share an origin.
  bool any_hit;
  std::vector<float> rays;  ///< Origin and unit direction, six numbers a ray.
  std::vector<float> ranges;
  float radius = 0;  ///< Of a sphere that each ray sweeps.

  void add(const Ray& ray);
  [[nodiscard]] Ray ray(size_t index) const;
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(ranges.size()); }
};

[[nodiscard]] Workload make_scatter(const Level& level, uint32_t ray_count);

/// `scatter`, `pellets`, `sight` and, if any group is, `visible`. The first three have `ray_count`
/// rays.
[[nodiscard]] std::vector<Workload> make_workloads(const Level& level, uint32_t ray_count);

}  // namespace salvo::bench
