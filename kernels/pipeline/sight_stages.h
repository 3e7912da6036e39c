// The stages that prepare a sight query: its viewers' eyes, and its targets' points.
#pragma once

#include "kernels/pipeline/wave.h"
#include "kernels/query/sight.h"
#include "kernels/query/sight_hints.h"

namespace salvo {

/// Some viewers of one task against some of its targets.
struct SightSlice {
  const SceneView* scene;
  SightQuery query;  ///< It lists only those.
  uint8_t* seen;
  SightHints hints;
  uint32_t row_length;  ///< From one target's answers and hints to the next one's.
  // Among those of all slices.
  uint32_t first;  ///< Pair.
  uint32_t first_viewer;
  uint32_t first_target;
};

struct Viewer : SightSubject {
  uint32_t eyes;  ///< A bit for each that counts.
};

/// Consecutive points of one target, which a shadow mostly covers or misses together.
struct PointGroup {
  static constexpr uint32_t kSize = 16;

  SightPoint points[kSize];  ///< A target's last group repeats its last point.
  Sphere ball;               ///< Holds them all, from any view.
};

struct SightTarget : SightSubject {
  float radius;  ///< About its position. It holds all points, from any view.
  PointGroup* groups;
  uint32_t point_count;

  [[nodiscard]] SALVO_HD SightPoint& point(uint32_t n) const {
    return groups[n / PointGroup::kSize].points[n % PointGroup::kSize];
  }
};

/// How far from `center` a point can lie, in any view.
[[nodiscard]] SALVO_HD inline float reach_of(const SightPoint& point, Vec3 center) {
  return length(point.position - center) + length(Vec3{point.right, point.above, 0});
}

/// Grown by more than all rounding in placing a point and measuring it.
[[nodiscard]] SALVO_HD inline Sphere padded(Sphere ball) {
  return {ball.center, ball.radius + entity_slack(ball.radius + max_abs(ball.center))};
}

struct SightSubjects {
  Span<const SightSlice> slices;
  Viewer* viewers;
  SightTarget* targets;
  Queue<PointGroup> groups;
};

/// For each viewer, and then for each target.
struct PoseForSight {
  SightSubjects work;
  uint32_t viewer_count;
  QueryFilter* filters;      ///< For each viewer, and then for each target.
  RayQueue eye_lines;        ///< From a viewer's own eye to its others.
  uint32_t* line_eyes;       ///< For each line.
  RayQueue corner_lines;     ///< From a target's parts to its corners.
  SightPoint** line_points;  ///< For each line.

  SALVO_HD void operator()(uint32_t index) const {
    if (index < viewer_count) return pose_viewer(index);
    pose_target(index - viewer_count);
  }

  SALVO_HD void pose_viewer(uint32_t viewer) const {
    const SightSlice& slice = work.slices[slice_holding(
        viewer, work.slices.size, [&](uint32_t n) { return work.slices[n].first_viewer; })];
    const uint32_t id = ids_of(*slice.scene, slice.query.viewers)[viewer - slice.first_viewer];
    filters[viewer] = filter_of(*slice.scene, slice.query, id, 0);
    work.viewers[viewer] = {as_viewer(find_entity(filters[viewer], id)), 1};
    const Vec3 eye = work.viewers[viewer].position;
    for (uint32_t n = 1; n < eye_count(slice.query); ++n) {
      line_eyes[eye_lines.push(segment_between(eye, nth_eye(slice.query, eye, n)), viewer)] = n;
    }
  }

  SALVO_HD void pose_target(uint32_t index) const {
    const SightSlice& slice = work.slices[slice_holding(
        index, work.slices.size, [&](uint32_t n) { return work.slices[n].first_target; })];
    const SceneView& scene = *slice.scene;
    const uint32_t id = ids_of(scene, slice.query.targets)[index - slice.first_target];
    filters[viewer_count + index] = corner_filter(scene, slice.query.moment, id);
    const PosedEntity entity = find_entity(filters[viewer_count + index], id);
    const PartPoints on_parts(entity, scene.rules.space);
    const uint32_t corners = corner_count(slice.query.margin);
    const uint32_t group_count = (corners + on_parts.count() - 1) / PointGroup::kSize + 1;
    SightTarget target{as_target(entity), 0, work.groups.append(group_count), corners};
    if (target.groups == nullptr) return;

    const auto include = [&](Vec3 center, float radius) {
      target.radius = max(target.radius, length(center - target.position) + radius);
    };

    SightPoint last{};
    for (uint32_t n = 0; n < corners; ++n) {
      const Ray line = line_to_corner(entity, slice.query.margin, n);
      line_points[corner_lines.push(line, viewer_count + index)] = &target.point(n);
      last = {line.origin};
      include(point_at(line, line.end), 0);
    }
    // A corner's line starts at one of these parts, or at the centre.
    on_parts.for_each(
        [&](const SightPoint& point) { target.point(target.point_count++) = last = point; },
        [&](const Shape& shape) { include(shape.pose.position, bounding_radius(shape)); });
    for (uint32_t n = target.point_count; n % PointGroup::kSize != 0; ++n) target.point(n) = last;
    target.radius = padded({target.position, target.radius}).radius;
    work.targets[index] = target;
  }
};

/// The responder of a line to a corner.
struct StopCorner {
  SightPoint* const* line_points;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    const SightPoint point = stopped_corner(crossings);
    if (!crossings.ran_out()) *line_points[line] = point;
  }
};

/// The responder of a line between two eyes.
struct TryEyeLine {
  Viewer* viewers;
  const uint32_t* line_viewers;
  const uint32_t* line_eyes;

  SALVO_HD void operator()(uint32_t line, TriangleHit level, CrossingList& crossings) const {
    if (level.triangle != kNone && occludes(crossings.scene(), level_crossing(level))) return;
    if (is_clear(crossings) && !crossings.ran_out()) {
      fetch_or(&viewers[line_viewers[line]].eyes, 1U << line_eyes[line]);
    }
  }
};

/// For each group of points.
struct BoundPointGroups {
  Queue<PointGroup> groups;

  SALVO_HD void operator()(uint32_t index) const {
    PointGroup& group = groups[index];
    Aabb box = empty_aabb();
    for (const SightPoint& point : group.points) box = merged(box, point.position);
    Sphere ball{center(box), 0};
    for (const SightPoint& point : group.points)
      ball.radius = max(ball.radius, reach_of(point, ball.center));
    group.ball = padded(ball);
  }
};

}  // namespace salvo
