// One test of a node's boxes for all rays from one origin, by the intervals of their directions.
#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"

namespace salvo::SALVO_SIMD {

/// The box round vectors that come in lanes.
class LaneAabb {
 public:
  SALVO_INLINE explicit LaneAabb(Vec3 first) : least_(widen(first)), most_(least_) {}

  SALVO_INLINE void include(Mask lanes, const Vec3s& v) {
    least_ =
        choose(lanes, Vec3s{min(least_.x, v.x), min(least_.y, v.y), min(least_.z, v.z)}, least_);
    most_ = choose(lanes, Vec3s{max(most_.x, v.x), max(most_.y, v.y), max(most_.z, v.z)}, most_);
  }

  [[nodiscard]] SALVO_INLINE Aabb box() const {
    const auto least = [](Floats lanes) { return first_lane(least_lane(lanes)); };
    const auto most = [](Floats lanes) { return first_lane(greatest_lane(lanes)); };
    return {{least(least_.x), least(least_.y), least(least_.z)},
            {most(most_.x), most(most_.y), most(most_.z)}};
  }

 private:
  Vec3s least_, most_;
};

class BeamBounds {
 public:
  BeamBounds() = default;

  /// `steps` holds how far each ray moves for each unit of distance.
  SALVO_INLINE BeamBounds(Vec3 origin, const Aabb& steps) : origin_(origin) {
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const float per_most = finite_inverse(steps.high[axis]);
      const float per_least = finite_inverse(steps.low[axis]);
      const bool falls = per_most < 0;
      axes_[axis] = {
          {per_most, per_least}, falls ? 1U : 0U, (per_least < 0) != falls ? INT32_MAX : INT32_MIN};
    }
  }

  [[nodiscard]] SALVO_INLINE Vec3 origin() const { return origin_; }

  [[nodiscard]] SALVO_INLINE ChildHits intersect_children(const WideNode& node, float end) const {
    Ints entry(0);
    Ints exit = distance_bits(Floats(end));
#pragma GCC unroll 3
    for (uint32_t index = 0; index < 3; ++index) {
      const Axis& axis = axes_[index];
      const auto distance_to = [&](size_t side) SALVO_INLINE_LAMBDA {
        return distance_bits((load(node.planes[index][side]) - Floats(origin_[index])) *
                             Floats(axis.per_metre[side]));
      };
      const Ints far = distance_to(axis.near_side ^ 1U);
      const Ints both_ways(axis.both_ways);
      entry = max(max(entry, distance_to(axis.near_side)), min(far, both_ways));
      exit = min(exit, max(far, both_ways));
    }
    return {entry, is_within(entry, exit)};
  }

 private:
  struct Axis {
    float per_metre[2];  ///< Toward low planes, then high ones.
    uint32_t near_side;
    /// The greatest number if rays go both ways, or else the least. Then both planes bound the
    /// entry, and neither bounds the exit.
    int32_t both_ways;
  };

  Vec3 origin_;
  Axis axes_[3];
};

}  // namespace salvo::SALVO_SIMD
