// All entities from one snapshot to the next, and how to find those near a ray.
#pragma once

#include "kernels/scene/entity.h"

namespace salvo {

/// Bounds are padded by this share of the coordinates involved, far more than the rounding in
/// posing an entity and testing its parts. So a result never depends on which BVH held it.
inline constexpr float kEntitySlack = 0x1p-16F;

/// Nodes are in depth-first order, so a search needs no stack.
struct EntityNode {
  Aabb bounds;     ///< Over the whole interval.
  uint32_t after;  ///< The first node that is not below this one.
  uint32_t track;  ///< kNone, unless this is a leaf.
  Roles roles;
};

struct EntitySetView {
  Span<const Track> tracks;  ///< In order of id.
  Span<const EntityNode> nodes;
};

struct IntervalView {
  EntitySetView listed;
  /// Persistent entities at rest. Many intervals share one such set, so it costs a tick nothing.
  EntitySetView still;
  Span<const uint32_t> hidden;  ///< Sorted ids in `still` that were since removed or sent anew.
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
  return contains(interval.hidden, id) ? nullptr : find_track(interval.still, id);
}

/// Calls `visit(track)` for each entity with one of `roles` whose bounds pass `is_near(box)`.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_track(const IntervalView& interval, Roles roles, IsNear is_near,
                                    Visit visit) {
  for (int still = 0; still < 2; ++still) {
    const EntitySetView& set = still != 0 ? interval.still : interval.listed;
    for (uint32_t at = 0; at < set.nodes.size;) {
      // A loop of its own, so that a warp's lanes each find an entity and then visit together.
      uint32_t found = kNone;
      do {
        const EntityNode& node = set.nodes[at];
        const bool reached = (node.roles & roles) != 0 && is_near(node.bounds);
        at = reached ? at + 1 : node.after;
        if (reached) found = node.track;
      } while (found == kNone && at < set.nodes.size);
      if (found == kNone) break;
      const Track& track = set.tracks[found];
      if (still == 0 || !contains(interval.hidden, track.from->id)) visit(track);
    }
  }
}

/// Culls entities' bounds for rays from one origin. `F` may be lanes of rays.
template <class F>
struct RayAabbTest {
  Vec3 origin;
  Vector3<F> inverse_direction;

  /// Whether the ray may come within `margin` of the box, between two distances.
  [[nodiscard]] SALVO_HD auto reaches(const Aabb& box, F start, F end, float margin = 0) const {
    const Aabb padded = grown(box, margin + max_abs(origin) * kEntitySlack);
    const Vec3 low = padded.low - origin;
    const Vec3 high = padded.high - origin;
    const RayIntervalOf<F> inside =
        intersect_aabb<F>({F(low.x), F(low.y), F(low.z)}, {F(high.x), F(high.y), F(high.z)},
                          inverse_direction, start, end);
    return inside.entry <= inside.exit;
  }
};

/// Whether a line through zero may come within `radius` of `center`. `F` may be lanes of lines.
template <class F>
[[nodiscard]] SALVO_HD inline auto may_pass_within(Vec3 center, Vector3<F> direction,
                                                   float radius) {
  const float padded = radius + (radius + max_abs(center)) * kEntitySlack;
  const Vector3<F> miss = across(Vector3<F>{F(center.x), F(center.y), F(center.z)}, direction);
  return dot(miss, miss) <= F(padded * padded);
}

}  // namespace salvo
