// Sight as a wavefront. Each round traces one segment from an eye to a target, and the triangle
// that occludes it rules out every other point of the target that is in its shadow. The last round
// traces all that are left.
#pragma once

#include "kernels/geometry/shadow.h"
#include "kernels/pipeline/wave.h"
#include "kernels/query/sight.h"

namespace salvo {

/// Some viewers of one task against some of its targets.
struct SightSlice {
  const SceneView* scene;
  SightQuery query;  ///< It lists only those.
  uint8_t* seen;
  uint32_t row_length;  ///< From one viewer's answers to the next one's.
  // Among those of all slices.
  uint32_t first;  ///< Pair.
  uint32_t first_viewer;
  uint32_t first_target;
};

struct Viewer {
  Vec3 own_eye;
  uint32_t eyes;  ///< A bit for each that counts.
};

struct SightTarget {
  Vec3 center;
  float reach;  ///< Of its points from the centre, along any axis.
  IndexRange points;
};

struct SightSubjects {
  Span<const SightSlice> slices;
  Viewer* viewers;
  SightTarget* targets;
  Queue<SightPoint> points;
};

/// For each viewer, and then for each target.
struct PoseForSight {
  SightSubjects work;
  uint32_t viewer_count;
  QueryFilter* filters;  ///< For each viewer, and then for each target.
  RayQueue eye_lines;    ///< From a viewer's own eye to its others.
  uint32_t* line_eyes;   ///< For each line.
  RayQueue corner_lines;  ///< From a target's parts to its corners.
  uint32_t* line_points;  ///< For each line.

  SALVO_HD void operator()(uint32_t index) const {
    if (index < viewer_count) return pose_viewer(index);
    pose_target(index - viewer_count);
  }

  SALVO_HD void pose_viewer(uint32_t viewer) const {
    const SightSlice& slice = work.slices[slice_holding(
        viewer, work.slices.size, [&](uint32_t n) { return work.slices[n].first_viewer; })];
    const uint32_t id = ids_of(*slice.scene, slice.query.viewers)[viewer - slice.first_viewer];
    filters[viewer] = filter_of(*slice.scene, slice.query, id, 0);
    const Vec3 eye = own_eye(find_entity(filters[viewer], id));
    work.viewers[viewer] = {eye, 1};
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
    const uint32_t first = work.points.reserve(corners + on_parts.count());
    if (first == kNone) return;

    SightTarget target{bounds_center(entity), 0, {first, corners}};
    const auto include = [&](Vec3 point, float radius) {
      target.reach = max(target.reach, max_abs(point - target.center) + radius);
    };
    for (uint32_t n = 0; n < corners; ++n) {
      const Ray line = line_to_corner(entity, slice.query.margin, n);
      line_points[corner_lines.push(line, viewer_count + index)] = first + n;
      include(line.origin, 0);
      include(point_at(line, line.end), 0);
    }
    on_parts.for_each([&](const SightPoint& point) {
      work.points[first + target.points.count++] = point;
      include(point.position, abs(point.right) + abs(point.above));
    });
    work.targets[index] = target;
  }
};

/// The responder of a line to a corner.
struct StopCorner {
  SightPoint* points;
  const uint32_t* line_points;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    const SightPoint point = stopped_corner(crossings);
    if (!crossings.ran_out()) points[line_points[line]] = point;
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

/// Up to 128 of a target's points, from one eye.
struct alignas(16) Glance {
  static constexpr uint32_t kWords = 4;
  static constexpr uint32_t kMaxPoints = 32 * kWords;

  uint32_t points[kWords];  ///< A bit for each that has been neither traced nor ruled out.
  Vec3 right;               ///< Of the view.
  uint32_t first_point;
  Vec3 above;
  float reach;  ///< Of the points from the eye, along any axis.
  uint8_t* seen;
  uint32_t pair;

  /// Takes a point out of `points`; kNone if none is left.
  [[nodiscard]] SALVO_HD uint32_t take_point() {
    uint32_t taken = kNone;
    SALVO_UNROLL
    for (uint32_t word = 0; word < kWords; ++word) {
      if (taken != kNone || points[word] == 0) continue;
      taken = 32 * word + lowest_bit(points[word]);
      points[word] &= points[word] - 1;
    }
    return taken;
  }

  [[nodiscard]] SALVO_HD Vec3 point(const SightPoint* all, uint32_t n) const {
    return seen_in({{}, right, above}, load_global(all + first_point + n));
  }
};

/// A round's segments, each with the rest of its glance.
struct GlanceQueue {
  RayQueue segments;  ///< A segment's filter index is its pair's.
  Glance* glances;
  const SightPoint* points;
  bool is_last_round;

  SALVO_HD void add(Vec3 eye, Glance glance) const {
    for (uint32_t n = glance.take_point(); n != kNone; n = glance.take_point()) {
      const uint32_t index = segments.push(segment_between(eye, glance.point(points, n)), glance.pair);
      if (index == kNone) return;
      glances[index] = glance;
      if (!is_last_round) return;
    }
  }
};

/// For each pair from `first_pair` on.
struct BeginGlances {
  SightSubjects work;
  uint32_t first_pair;
  QueryFilter* filters;  ///< For each of those pairs.
  GlanceQueue queue;

  SALVO_HD void operator()(uint32_t pair) const {
    const SightSlice& slice = work.slices[slice_holding(first_pair + pair, work.slices)];
    const SightQuery query = slice.query;
    const uint32_t row = (first_pair + pair - slice.first) / query.targets.count;
    const uint32_t column = (first_pair + pair - slice.first) % query.targets.count;
    uint8_t* const seen = slice.seen + uint64_t{row} * slice.row_length + column;
    *seen = 0;

    const uint32_t viewer_id = ids_of(*slice.scene, query.viewers)[row];
    const uint32_t target_id = ids_of(*slice.scene, query.targets)[column];
    const Viewer viewer = work.viewers[slice.first_viewer + row];
    const SightTarget target = work.targets[slice.first_target + column];
    if (viewer_id == target_id || !is_in_range(query, viewer.own_eye, target.center)) return;

    filters[pair] = filter_of(*slice.scene, query, viewer_id, target_id);
    for (uint32_t eyes = viewer.eyes; eyes != 0; eyes &= eyes - 1) {
      const Vec3 eye = nth_eye(query, viewer.own_eye, lowest_bit(eyes));
      const AimFrame view = view_frame(slice.scene->rules.space, eye, target.center);
      const float reach = max_abs(target.center - eye) + target.reach;
      for (uint32_t n = 0; n < target.points.count; n += Glance::kMaxPoints) {
        Glance glance{{}, view.right, target.points.first + n, view.above, reach, seen, pair};
        SALVO_UNROLL
        for (uint32_t word = 0; word < Glance::kWords; ++word) {
          const uint32_t before = fewer(n + 32 * word, target.points.count);
          glance.points[word] = first_bits(fewer(target.points.count - before, 32));
        }
        queue.add(eye, glance);
      }
    }
  }
};

/// The responder of a glance's segment.
struct SettleGlance {
  const Glance* glances;
  GlanceQueue next_round;  ///< Without room after the last.

  SALVO_HD void operator()(uint32_t index, TriangleHit level, CrossingList& crossings) const {
    Glance glance = glances[index];
    const SceneView& scene = crossings.scene();
    const bool hits_wall = level.triangle != kNone && occludes(scene, level_crossing(level));
    if (!hits_wall) {
      const bool is_seen = is_clear(crossings);
      if (crossings.ran_out()) return;
      if (is_seen) *glance.seen = 1;
    }
    // Another thread may be finding the pair seen just now. Missing that costs only a segment.
    if (next_round.glances == nullptr || *glance.seen != 0) return;

    const Vec3 eye = crossings.ray().origin;
    if (hits_wall) {
      const Shadow shadow(triangle_of(*scene.level, level.triangle), eye, 0, glance.reach);
      SALVO_UNROLL
      for (uint32_t word = 0; word < Glance::kWords; ++word) {
        for (uint32_t rest = glance.points[word]; rest != 0;) {
          const uint32_t n = highest_bit(rest);
          rest ^= 1U << n;
          if (shadow.covers(glance.point(next_round.points, 32 * word + n) - eye)) {
            glance.points[word] ^= 1U << n;
          }
        }
      }
    }
    next_round.add(eye, glance);
  }
};

}  // namespace salvo
