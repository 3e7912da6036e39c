// Who sees whom: whether any segment from one entity's eyes to another's points is unoccluded.
#pragma once

#include "kernels/query/sight_points.h"

namespace salvo {

/// Every listed entity exists at `moment`.
struct SightQuery {
  Moment moment;
  IndexRange viewers;
  IndexRange targets;
  float margin;
  float eye_margin;
  float range;
};

inline constexpr Roles kOccluderRoles = kObstacles | kVolumes;

[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene, const SightQuery& query,
                                                    uint32_t viewer, uint32_t target) {
  QueryFilter filter{&scene, query.moment, kOccluderRoles};
  filter.source = viewer;
  filter.destination = target;
  return filter;
}

[[nodiscard]] SALVO_HD inline bool occludes(const SceneView& scene, const Crossing& at) {
  return !material_at(scene, at).see_through;
}

/// Whether nothing occludes a segment. Too many panes count as a wall.
[[nodiscard]] SALVO_HD inline bool is_clear(CrossingList& segment) {
  CrossingKey after = before_everything();
  for (LookupBudget budget;;) {
    const Crossing at = segment.next(after);
    if (!at.exists()) return true;
    if (!budget.take() || occludes(segment.scene(), at)) return false;
    after = at;
  }
}

/// Eye 0 is the viewer's own. The others lie `eye_margin` from it along each axis, and count only
/// where it sees them.
inline constexpr uint32_t kMaxEyes = 7;

[[nodiscard]] SALVO_HD inline uint32_t eye_count(const SightQuery& query) {
  return query.eye_margin > 0 ? kMaxEyes : 1;
}

[[nodiscard]] SALVO_HD inline Vec3 own_eye(const PosedEntity& viewer) {
  return to_world(viewer.pose, lerp(viewer.track.from->eye, viewer.track.to->eye, viewer.fraction));
}

[[nodiscard]] SALVO_HD inline Vec3 nth_eye(const SightQuery& query, Vec3 own, uint32_t n) {
  if (n == 0) return own;
  return own + along_axis((n - 1) / 2, n % 2 == 1 ? -query.eye_margin : query.eye_margin);
}

[[nodiscard]] SALVO_HD inline bool is_in_range(const SightQuery& query, Vec3 own_eye,
                                               Vec3 target_center) {
  return length(target_center - own_eye) <= query.range;
}

}  // namespace salvo
