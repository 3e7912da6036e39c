// All entities from one snapshot to the next, and how to find those near a ray.
#pragma once

#include "kernels/scene/entity_bvh.h"

namespace salvo {

/// Bounds are padded by this fraction of the coordinates involved, far more than the rounding in
/// posing an entity and testing its parts. So a result never depends on which BVH held it.
inline constexpr float kEntitySlack = 0x1p-16F;

/// And by this much at least, which covers the shapes whose squares underflow in their own tests.
inline constexpr float kLeastEntitySlack = 1e-12F;

/// The padding for coordinates of up to `size`.
template <class F>
[[nodiscard]] SALVO_HD inline F entity_slack(F size) {
  return fma(size, F(kEntitySlack), F(kLeastEntitySlack));
}

/// Entities that are sent with a snapshot, or that move.
struct EntitySetView {
  Span<const Track> tracks;  ///< In order of id.
  const EntityNode* bvh = nullptr;
};

/// Persistent entities at rest. Intervals share every node that has not changed.
struct StillSetView {
  const IdNode* index = nullptr;
  const EntityNode* bvh = nullptr;
};

struct IntervalView {
  EntitySetView listed;
  StillSetView still;
  Span<const uint32_t> hidden;  ///< Sorted ids in `still` that are listed, since they set off.
};

/// A point in time.
struct Moment {
  uint32_t interval;
  float fraction;
};

[[nodiscard]] SALVO_HD inline const Track* find_track(const EntitySetView& set, uint32_t id) {
  const Span<const Track> tracks = set.tracks;
  const uint32_t at =
      partition_point(tracks.size, [&](uint32_t i) { return tracks[i].from->id < id; });
  return at < tracks.size && tracks[at].from->id == id ? &tracks[at] : nullptr;
}

/// Null if the entity does not exist then.
[[nodiscard]] SALVO_HD inline const Track* find_track(const IntervalView& interval, uint32_t id) {
  if (const Track* track = find_track(interval.listed, id)) return track;
  return find_track(interval.still.index, id);
}

/// Calls `visit(track, bounds)` for each entity with one of `roles` whose AABB passes `is_near`.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_track(const IntervalView& interval, Roles roles,
                                    const IsNear& is_near, Visit visit) {
  for (int still = 0; still < 2; ++still) {
    for_each_track(still != 0 ? interval.still.bvh : interval.listed.bvh, roles, is_near,
                   [&](Track track, const Aabb& bounds) {
                     count_steps(1 + track.from->body->parts.size);
                     if (still == 0 || !contains(interval.hidden, track.from->id))
                       visit(track, bounds);
                   });
  }
}

/// Culls entities' AABBs for rays from one origin. `F` may be lanes of rays.
template <class F>
class RayAabbTest {
 public:
  /// `radius` is that of a sphere that the rays sweep.
  SALVO_HD RayAabbTest(Vec3 origin, Vector3<F> inverse_direction, float radius = 0)
      : from_low_(origin + splat(radius + entity_slack(radius + max_abs(origin)))),
        from_high_(origin - splat(radius + entity_slack(radius + max_abs(origin)))),
        inverse_direction_(inverse_direction) {}

  /// Whether the ray may touch the box, between two distances.
  [[nodiscard]] SALVO_HD auto reaches(const Aabb& box, F start, F end) const {
    const Vec3 low = box.low - from_low_;
    const Vec3 high = box.high - from_high_;
    const RayIntervalOf<F> inside =
        intersect_aabb<F>({F(low.x), F(low.y), F(low.z)}, {F(high.x), F(high.y), F(high.z)},
                          inverse_direction_, start, end);
    return inside.entry <= inside.exit;
  }

 private:
  // Moving the origin pads every box.
  Vec3 from_low_;
  Vec3 from_high_;
  Vector3<F> inverse_direction_;
};

/// Whether a line through zero may come within `radius` of `center`.
template <class F>
[[nodiscard]] SALVO_HD inline auto may_pass_within(Vector3<F> center, Vector3<F> direction,
                                                   F radius) {
  const F padded = radius + entity_slack(radius + max_abs(center));
  const Vector3<F> miss = across(center, direction);
  return dot(miss, miss) <= padded * padded;
}

}  // namespace salvo
