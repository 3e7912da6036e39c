#include "bench/levels/workloads.h"

#include "kernels/aim/spread.h"

namespace salvo::bench {
namespace {

constexpr uint64_t kWorkloadSeed = 1;
constexpr uint32_t kSightSegments = 9;

Workload scatter(const Level& level, uint32_t ray_count, SeededRandom& random) {
  Workload workload{"scatter", 1, false};
  while (workload.size() < ray_count) {
    workload.add({draw_place(level, random), 0, unit(random.direction()), 1000});
  }
  return workload;
}

Workload pellets(const Level& level, uint32_t ray_count, SeededRandom& random) {
  Workload workload{"pellets", kShotgunPellets, false};
  for (uint32_t shot = 0; workload.size() < ray_count; ++shot) {
    const Vec3 origin = draw_place(level, random);
    const Vec3 aim = segment_between(origin, draw_place(level, random)).direction;
    for (uint32_t pellet = 0; pellet < kShotgunPellets; ++pellet) {
      const Vec3 direction =
          apply_spread({}, aim, kShotgunSpread, 1, {kWorkloadSeed, shot, 1, pellet});
      workload.add({origin, 0, direction, kShotgunRange});
    }
  }
  return workload;
}

/// The centre comes first, as it does in a Sight query.
Workload sight(const Level& level, uint32_t ray_count, SeededRandom& random) {
  Workload workload{"sight", kSightSegments, true};
  while (workload.size() < ray_count) {
    const Vec3 eye = draw_place(level, random);
    const Vec3 middle = draw_place(level, random);
    workload.add(segment_between(eye, middle));
    for (uint32_t index = 0; index < 8; ++index) {
      workload.add(segment_between(eye, corner(aabb_around(middle, {0.3F, 0.9F, 0.3F}), index)));
    }
  }
  return workload;
}

Workload visible(const Level& level, const Workload& all) {
  Workload workload{"visible", kSightSegments, true};
  for (uint32_t first = 0; first < all.size(); first += kSightSegments) {
    bool is_seen = false;
    for (uint32_t ray = first; ray < first + kSightSegments && !is_seen; ++ray) {
      is_seen = intersect_wide_bvh(level.mesh->view(), any_along(all.ray(ray))).triangle == kNone;
    }
    for (uint32_t ray = first; ray < first + kSightSegments && is_seen; ++ray) {
      workload.add(all.ray(ray));
    }
  }
  return workload;
}

}  // namespace

Vec3 draw_place(const Level& level, SeededRandom& random) {
  constexpr float kFraction = 0.9F;
  constexpr float kFarthest = 5;
  const Ray ray{level.eyes[random.below(level.eyes.size())], 0, unit(random.direction()),
                kFarthest / kFraction};
  const float room =
      kFraction * intersect_wide_bvh(level.mesh->view(), closest_along(ray)).distance;
  return point_at(ray, room * random.between(0x1p-24F, 1));
}

void Workload::add(const Ray& ray) {
  rays.insert(rays.end(), {ray.origin.x, ray.origin.y, ray.origin.z, ray.direction.x,
                           ray.direction.y, ray.direction.z});
  ranges.push_back(ray.end);
}

Ray Workload::ray(size_t index) const {
  const float* numbers = &rays[6 * index];
  return {{numbers[0], numbers[1], numbers[2]},
          0,
          unit(Vec3{numbers[3], numbers[4], numbers[5]}),
          ranges[index]};
}

Workload make_scatter(const Level& level, uint32_t ray_count) {
  SeededRandom random(kWorkloadSeed);
  return scatter(level, ray_count, random);
}

std::vector<Workload> make_workloads(const Level& level, uint32_t ray_count) {
  SeededRandom random(kWorkloadSeed);
  std::vector<Workload> workloads;
  workloads.push_back(scatter(level, ray_count, random));
  workloads.push_back(pellets(level, ray_count, random));
  workloads.push_back(sight(level, ray_count, random));
  workloads.push_back(visible(level, workloads.back()));
  if (workloads.back().size() == 0) workloads.pop_back();
  return workloads;
}

}  // namespace salvo::bench
