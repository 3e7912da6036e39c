// A scene as one shot or query sees it: at its own time, and without the things that it ignores.
#pragma once

#include "kernels/scene/scene.h"

namespace salvo {

struct QueryFilter {
  const SceneView* scene = nullptr;
  Moment moment{};
  Roles roles = kAllRoles;

  Span<const uint32_t> present;  ///< Sorted ids that are seen at `present_moment` instead.
  Moment present_moment{};

  Span<const uint32_t> ignore;  ///< Sorted.
  uint32_t source = 0;          ///< The shooter or viewer, who is never hit.
  uint32_t destination = 0;     ///< Another entity that is never hit.
  uint32_t team = 0;

  /// For a tactical weapon, `target` and all entities with given bounds are boxes.
  bool tactical = false;
  uint32_t target = 0;

  Thickness thickness{};
  float occluder_area = 0;  ///< For an OccluderQuery.

  /// Only hits on entities are wanted, so a backend may report a ray that is near none as a miss.
  bool entities_only = false;
};

[[nodiscard]] SALVO_HD inline bool is_ignored(const QueryFilter& filter, uint32_t id) {
  return id == filter.source || id == filter.destination || contains(filter.ignore, id);
}

[[nodiscard]] SALVO_HD inline bool is_teammate(const QueryFilter& filter,
                                               const EntityState& entity) {
  return filter.team != 0 && entity.team == filter.team;
}

/// An entity at some moment, not yet posed.
struct UnposedEntity {
  Track track;
  float fraction;
};

/// The entity must exist at the time at which `filter` sees it.
[[nodiscard]] SALVO_HD inline UnposedEntity find_unposed(const QueryFilter& filter, uint32_t id) {
  const Moment moment = contains(filter.present, id) ? filter.present_moment : filter.moment;
  const Track* track = find_track(filter.scene->intervals[moment.interval], id);
  SALVO_ASSERT(track != nullptr);
  return {*track, moment.fraction};
}

[[nodiscard]] SALVO_HD inline PosedEntity find_entity(const QueryFilter& filter, uint32_t id) {
  const UnposedEntity entity = find_unposed(filter, id);
  return posed(entity.track, entity.fraction);
}

/// Calls `visit(track, fraction, bounds)` for each entity that is not ignored and whose AABB passes
/// `is_near`, in no particular order.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_unposed(const QueryFilter& filter, const IsNear& is_near,
                                      Visit visit) {
  const int moments = filter.present.empty() ? 1 : 2;
  for (int now = 0; now < moments; ++now) {
    const Moment moment = now != 0 ? filter.present_moment : filter.moment;
    for_each_track(filter.scene->intervals[moment.interval], filter.roles, is_near,
                   [&](Track track, const Aabb& bounds) {
                     const uint32_t id = track.from->id;
                     if (contains(filter.present, id) == (now != 0) && !is_ignored(filter, id)) {
                       visit(track, moment.fraction, bounds);
                     }
                   });
  }
}

/// The same, with `visit(entity)`. Only those are posed.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_entity(const QueryFilter& filter, IsNear is_near, Visit visit) {
  for_each_unposed(filter, is_near, [&](Track track, float fraction, const Aabb&) {
    visit(posed(track, fraction));
  });
}

}  // namespace salvo
