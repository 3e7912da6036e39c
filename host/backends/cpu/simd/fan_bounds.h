// Culling for rays from one origin, against entities' bounds and parts. Like any box test it may
// let too much through, but never too little.
#pragma once

#include "host/backends/cpu/simd/beam_bounds.h"
#include "kernels/scene/interval.h"

namespace salvo::SALVO_SIMD {

/// One box against all the rays at once, by the intervals of their directions. Its six planes are
/// the lanes.
class FanBounds {
 public:
  FanBounds() = default;

  SALVO_INLINE FanBounds(Vec3 origin, const Aabb& directions, float end) : end_(end) {
    const float margin = entity_slack(max_abs(origin));
    origin_ = planes_of({origin + splat(margin), origin - splat(margin)});
    per_metre_ = finite_inverse(planes_of({directions.high, directions.low}));
    const Floats inward = per_metre_ * planes_of({splat(1), splat(-1)});
    cap_ = choose(inward > Floats(0.0F), Floats(kInfinity), Floats(-kInfinity));
  }

  [[nodiscard]] SALVO_INLINE bool may_intersect(const Aabb& box) const {
    const Floats distance = (planes_of(box) - origin_) * per_metre_;
    const Ints entry = greatest_lane(max(distance_bits(min(distance, cap_)), Ints(0)));
    const Ints exit = distance_bits(min(max(distance, cap_), end_));
    return bits_of(is_within(entry, exit)) == first_bits(kLanes);
  }

 private:
  /// The first four numbers and the last four, so two are there twice.
  static SALVO_INLINE Floats planes_of(const Aabb& box) {
    return load_halves(&box.low.x, &box.low.z);
  }

  Floats origin_;
  Floats per_metre_;
  Floats cap_;  ///< Infinity where a plane bounds the entry; minus that where it bounds the exit.
  Floats end_;
};

/// Covers squares that underflow.
inline constexpr float kLeastCapsuleSlack = 1e-9F;

/// Whether lines through zero may come within a capsule's radius of the line through its axis.
SALVO_INLINE Mask may_pass_capsule(Vec3 center, const Shape& capsule, float reach,
                                   const Vec3s& direction) {
  const Vec3s normal = cross(direction, widen(half_axis(capsule)));
  const float slack = reach * (reach + max_abs(center)) * kEntitySlack;
  return abs(dot(widen(center), normal)) <=
         length(normal) * Floats(capsule.radius) + Floats(slack + kLeastCapsuleSlack);
}

}  // namespace salvo::SALVO_SIMD
