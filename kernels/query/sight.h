// Who sees whom: whether any segment from one entity's eyes to another's points is clear.
#pragma once

#include "kernels/query/surface.h"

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

[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene, const SightQuery& query,
                                                    MeshSearch search, uint32_t viewer,
                                                    uint32_t target) {
  QueryFilter filter{&scene, search, query.moment, kObstacles | kVolumes};
  filter.source = viewer;
  filter.destination = target;
  return filter;
}

/// Whether a segment gets through, given any one triangle of the level on it, or that there is
/// none.
[[nodiscard]] SALVO_HD_CALLED inline bool is_clear(const QueryFilter& filter, const Ray& segment,
                                                   TriangleHit any_level_hit) {
  if (any_level_hit.triangle != kNone) {
    if (!material_at(filter, level_crossing(any_level_hit)).see_through) return false;
    any_level_hit = search_level(filter, closest_along(segment));
  }
  // Too many panes count as a wall, so the answer is the same whichever triangle was found first.
  CrossingCursor cursor(filter, segment, first_crossings(filter, segment, any_level_hit));
  for (SearchAllowance allowance; cursor.current().exists(); cursor.advance()) {
    if (!allowance.take() || !material_at(filter, cursor.current()).see_through) return false;
  }
  return true;
}

[[nodiscard]] SALVO_HD inline bool is_clear(const QueryFilter& filter, Vec3 from, Vec3 to) {
  const Ray segment = segment_between(from, to);
  return is_clear(filter, segment, search_level(filter, any_along(segment)));
}

inline constexpr uint32_t kMaxEyes = 7;

/// The viewer's own eye comes first.
struct Eyes {
  Vec3 points[kMaxEyes];
  uint32_t count;
};

[[nodiscard]] SALVO_HD inline Eyes eyes_of(const SceneView& scene, const SightQuery& query,
                                           MeshSearch search, uint32_t viewer) {
  const QueryFilter filter = filter_of(scene, query, search, viewer, 0);
  const PosedEntity entity = find_entity(filter, viewer);
  const Vec3 eye =
      to_world(entity.pose, lerp(entity.track.from->eye, entity.track.to->eye, entity.fraction));
  Eyes eyes{{eye}, 1};
  for (uint32_t side = 0; side < 6 && query.eye_margin > 0; ++side) {
    const Vec3 moved =
        eye + along_axis(side / 2, side % 2 == 0 ? -query.eye_margin : query.eye_margin);
    if (is_clear(filter, eye, moved)) eyes.points[eyes.count++] = moved;
  }
  return eyes;
}

/// Calls `stop_at(point)` for each point at which a target may be seen, until it returns true.
template <class StopAt>
SALVO_HD inline bool any_sight_point(const PosedEntity& target, float margin, StopAt stop_at) {
  const BodyView& body = target.body();
  const uint32_t corners = margin > 0 ? 16 : 8;
  for (uint32_t n = 0; n <= corners + body.parts.size; ++n) {
    Vec3 point = center(body.bounds);
    if (n > corners) {
      const uint32_t part = n - corners - 1;
      if (!has_part(target, part, kHitboxes)) continue;
      point = part_center(target, part);
    } else if (n > 0) {
      point = corner(n > 8 ? grown(body.bounds, margin) : body.bounds, n % 8);
    }
    if (stop_at(to_world(target.pose, point))) return true;
  }
  return false;
}

[[nodiscard]] SALVO_HD inline bool is_in_range(const SightQuery& query, const Eyes& eyes,
                                               Vec3 target_center) {
  return length(target_center - eyes.points[0]) <= query.range;
}

[[nodiscard]] SALVO_HD inline bool sees(const SceneView& scene, const SightQuery& query,
                                        MeshSearch search, uint32_t viewer, const Eyes& eyes,
                                        uint32_t target_id) {
  const QueryFilter filter = filter_of(scene, query, search, viewer, target_id);
  const PosedEntity target = find_entity(filter, target_id);
  if (viewer == target_id || !is_in_range(query, eyes, bounds_center(target))) return false;
  for (uint32_t eye = 0; eye < eyes.count; ++eye) {
    const auto is_seen = [&](Vec3 point) { return is_clear(filter, eyes.points[eye], point); };
    if (any_sight_point(target, query.margin, is_seen)) return true;
  }
  return false;
}

}  // namespace salvo
