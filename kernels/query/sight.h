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
  bool enemies_only;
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
  return (at.is_level() && !scene.level_has_panes) || !material_at(scene, at).see_through;
}

[[nodiscard]] SALVO_HD inline Crossing first_occluder(CrossingList& segment) {
  return first_crossing(segment, [&](const Crossing& at) { return occludes(segment.scene(), at); });
}

[[nodiscard]] SALVO_HD inline bool is_clear(CrossingList& segment) {
  return !first_occluder(segment).exists();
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

/// A viewer with its own eye, or a target with the centre of its bounds.
struct SightSubject {
  Vec3 position;
  uint32_t id;
  uint32_t team;
};

[[nodiscard]] SALVO_HD inline SightSubject as_viewer(const PosedEntity& entity) {
  return {own_eye(entity), entity.state().id, entity.state().team};
}

[[nodiscard]] SALVO_HD inline SightSubject as_target(const PosedEntity& entity) {
  return {bounds_center(entity), entity.state().id, entity.state().team};
}

/// Whether a pair is asked about. Any other is not seen.
[[nodiscard]] SALVO_HD inline bool is_tested(const SightQuery& query, const SightSubject& viewer,
                                             const SightSubject& target) {
  const bool is_left_out = query.enemies_only && viewer.team != 0 && viewer.team == target.team;
  return viewer.id != target.id && !is_left_out &&
         length(target.position - viewer.position) <= query.range;
}

}  // namespace salvo
