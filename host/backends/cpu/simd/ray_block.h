#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"

namespace salvo::SALVO_SIMD {

/// Unlike equality, this keeps -0 apart from 0.
SALVO_INLINE Mask has_same_bits(const Vec3s& points, Vec3 point) {
  const auto same = [](Floats a, float b) { return as<int32_t>(a) == as<int32_t>(Floats(b)); };
  return both(both(same(points.x, point.x), same(points.y, point.y)), same(points.z, point.z));
}

/// Rays that are searched together, and what they hit in the level.
struct alignas(64) RayBlock {
  static constexpr uint32_t kCapacity = 1080;
  /// Lanes may be read and written past the last ray.
  static constexpr uint32_t kRoom = kCapacity + 2 * kLanes;

  const Ray* rays;
  uint32_t triangles[kRoom];  ///< kNone for a miss.
  float distances[kRoom];     ///< Of closest hits.
  uint32_t places[kRoom];     ///< A hit's leaf times kBvhWidth, plus its slot.
  float enough_areas[kRoom];  ///< For a search for large occluders.
  uint32_t count;

  [[nodiscard]] SALVO_INLINE TriangleHit hit(uint32_t ray) const {
    const uint32_t distance =
        pick(triangles[ray] == kNone, bits_of_float(rays[ray].end), bits_of_float(distances[ray]));
    return {float_from_bits(distance), triangles[ray]};
  }

  void miss_all() {
    for (uint32_t first = 0; first < count; first += kLanes) {
      store(Uints(kNone), triangles + first);
    }
  }

  /// A bit for each of the eight rays after `ray` that starts where it does, as far as they all do.
  [[nodiscard]] SALVO_INLINE uint32_t followers_of(uint32_t ray) const {
    const uint32_t bits =
        bits_of(has_same_bits(load_rays(rays + ray + 1).origin, rays[ray].origin));
    return first_bits(fewer(lowest_bit(~bits), count - ray - 1));
  }
};

[[nodiscard]] SALVO_INLINE Triangle triangle_at(const MeshView& mesh, uint32_t place) {
  return leaf_triangle(mesh.wide_leaves[place / kBvhWidth], place % kBvhWidth);
}

}  // namespace salvo::SALVO_SIMD
