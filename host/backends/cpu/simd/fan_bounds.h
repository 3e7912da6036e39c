// Culling for rays from one origin, against entities' bounds. Like any box test it may
// let too much through, but never too little.
#pragma once

#include "host/backends/cpu/simd/beam_bounds.h"
#include "kernels/scene/interval.h"

namespace salvo::SALVO_SIMD {

/// A node's boxes against all the rays at once, by the intervals of their directions.
class FanBounds {
 public:
  FanBounds() = default;

  SALVO_INLINE FanBounds(Vec3 origin, const Aabb& directions, float end) : end_(end) {
    const float margin = entity_slack(max_abs(origin));
    store(planes_of({origin + splat(margin), origin - splat(margin)}), origin_);
    const Floats per_metre = finite_inverse(planes_of({directions.high, directions.low}));
    const Floats inward = per_metre * planes_of({splat(1), splat(-1)});
    store(per_metre, per_metre_);
    store(choose(inward > Floats(0.0F), Floats(kInfinity), Floats(-kInfinity)), cap_);
  }

  [[nodiscard]] SALVO_INLINE uint32_t test_all(const ChildAabbs& boxes) const {
    Floats entry(0.0F);
    Floats exit(end_);
#pragma GCC unroll 6
    for (uint32_t plane = 0; plane < 6; ++plane) {
      const uint32_t lane = plane < 3 ? plane : plane + 2;
      const Floats distance = (load(boxes.planes[plane % 3][plane / 3]) - Floats(origin_[lane])) *
                              Floats(per_metre_[lane]);
      entry = max(min(distance, Floats(cap_[lane])), entry);
      exit = min(max(distance, Floats(cap_[lane])), exit);
    }
    return bits_of(entry * Floats(kEntrySlack) <= exit);
  }

 private:
  /// The first four numbers and the last four, so the high corner begins at lane 5.
  static SALVO_INLINE Floats planes_of(const Aabb& box) {
    return load_halves(&box.low.x, &box.low.z);
  }

  float origin_[kLanes];
  float per_metre_[kLanes];
  float cap_[kLanes];  ///< Infinity where a plane bounds the entry; minus that for the exit.
  float end_;
};

}  // namespace salvo::SALVO_SIMD
