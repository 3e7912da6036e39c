// Sight as a wavefront. Each round traces one segment from an eye to a target, and whatever
// occludes it rules out every other point of the target that is in its shadow. The last round
// traces all that are left.
#pragma once

#include "kernels/geometry/shadow.h"
#include "kernels/pipeline/sight_stages.h"
#include "kernels/query/screen.h"

namespace salvo {

/// Up to 128 of a target's points, from one eye.
struct alignas(16) Glance {
  static constexpr uint32_t kWords = 4;
  static constexpr uint32_t kMaxPoints = 32 * kWords;

  uint32_t points[kWords];  ///< A bit for each that has been neither traced nor ruled out.
  Vec3 right;               ///< Of the view.
  uint32_t first_point;     ///< Among the target's.
  Vec3 above;
  uint32_t pair;
  uint8_t* seen;
  const SightTarget* target;

  /// At all of a target's points from `first_point` on that fit.
  [[nodiscard]] SALVO_HD static Glance at_all(const AimFrame& view, uint32_t first_point,
                                              uint32_t pair, uint8_t* seen,
                                              const SightTarget& target) {
    Glance glance{{}, view.right, first_point, view.above, pair, seen, &target};
    SALVO_UNROLL
    for (uint32_t word = 0; word < kWords; ++word) {
      const uint32_t before = fewer(first_point + 32 * word, target.point_count);
      glance.points[word] = first_bits(fewer(target.point_count - before, 32));
    }
    return glance;
  }

  [[nodiscard]] SALVO_HD bool is_over() const {
    return (points[0] | points[1] | points[2] | points[3]) == 0;
  }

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

  static constexpr uint32_t kGroupsPerWord = 32 / PointGroup::kSize;

  [[nodiscard]] SALVO_HD const PointGroup& group(uint32_t n) const {
    return target->groups[first_point / PointGroup::kSize + n];
  }

  [[nodiscard]] SALVO_HD Vec3 position_of(const SightPoint* point) const {
    return seen_in({{}, right, above}, load_global(point));
  }
};

/// A round's segments, each with the rest of its glance.
struct GlanceQueue {
  RayQueue segments;  ///< A segment's filter index is its pair's.
  Glance* glances;
  bool is_last_round;

  SALVO_HD void add(Vec3 eye, Glance glance) const {
    for (uint32_t n = glance.take_point(); n != kNone; n = glance.take_point()) {
      const uint32_t index = segments.push(
          segment_between(eye, glance.position_of(&glance.target->point(glance.first_point + n))),
          glance.pair);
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
    const uint32_t row = (first_pair + pair - slice.first) / slice.query.viewers.count;
    const uint32_t column = (first_pair + pair - slice.first) % slice.query.viewers.count;
    uint8_t* const seen = slice.seen + uint64_t{row} * slice.row_length + column;
    *seen = 0;
    const Viewer viewer = work.viewers[slice.first_viewer + column];
    const SightTarget& target = work.targets[slice.first_target + row];
    if (!is_tested(slice.query, viewer, target)) return;

    write_filter(slice, viewer, target, pair);
    for (uint32_t eyes = viewer.eyes; eyes != 0; eyes &= eyes - 1) {
      const Vec3 eye = nth_eye(slice.query, viewer.position, lowest_bit(eyes));
      const AimFrame view = view_frame(slice.scene->rules.space, eye, target.position);
      for (uint32_t n = 0; n < target.point_count; n += Glance::kMaxPoints)
        queue.add(eye, Glance::at_all(view, n, pair, seen, target));
    }
  }

  /// A shadow of this area is likely to hide most of a target.
  [[nodiscard]] SALVO_HD static float occluder_area_for(const SightTarget& target) {
    return 4 * target.radius * target.radius;
  }

  SALVO_HD void write_filter(const SightSlice& slice, const Viewer& viewer,
                             const SightTarget& target, uint32_t pair) const {
    QueryFilter filter = filter_of(*slice.scene, slice.query, viewer.id, target.id);
    filter.occluder_area = occluder_area_for(target);
    filters[pair] = filter;
  }
};

/// The triangle before or after one that shares an edge with it, as the halves of a quad do; or
/// else itself.
[[nodiscard]] SALVO_HD inline uint32_t quad_partner(const MeshView& mesh, uint32_t triangle) {
  const Triangle own = triangle_of(mesh, triangle);
  const auto is_shared = [&](Vec3 corner) {
    return is_zero(corner - own.a) || is_zero(corner - own.b) || is_zero(corner - own.c) ? 1 : 0;
  };
  const auto adjoins = [&](uint32_t index) {
    if (index >= mesh.triangle_count) return false;
    const Triangle other = triangle_of(mesh, index);
    return is_shared(other.a) + is_shared(other.b) + is_shared(other.c) >= 2;
  };
  if (adjoins(triangle ^ 1U)) return triangle ^ 1U;
  const uint32_t second = triangle % 2 == 1 ? triangle + 1 : triangle - 1;
  return adjoins(second) ? second : triangle;
}

/// A glance whose last segment was occluded, and the shadows that its other points may lie in.
struct OccludedGlance {
  Glance* glance;
  Vec3 eye;
  Shadow shadows[2];
};

/// A group of points that the edge of a shadow passes through.
struct StraddledGroup {
  uint32_t occluded;
  uint32_t group;  ///< Within the glance.
};

/// The responder of a glance's segment. It rules out the groups of points that are wholly in
/// shadow.
struct SettleGlance {
  Glance* glances;
  // Without room in the last round.
  Queue<OccludedGlance> occluded;
  Queue<StraddledGroup> straddled;

  SALVO_HD void operator()(uint32_t index, TriangleHit level, CrossingList& crossings) const {
    Glance& glance = glances[index];
    const SceneView& scene = crossings.scene();
    Crossing at = level_crossing(level);
    if (level.triangle == kNone || !occludes(scene, at)) {
      at = first_occluder(crossings);
      if (crossings.ran_out()) return;
      if (!at.exists()) *glance.seen = 1;
    }
    // Another thread may be finding the pair seen just now. Missing that costs only a segment.
    if (occluded.items == nullptr || *glance.seen != 0) return;

    const Vec3 eye = crossings.ray().origin;
    if (!occludes(scene, at)) return occluded.push({&glance, eye});  // It ran into too many panes.
    if (encloses_start(at, crossings.ray())) return;
    const Screen screen = screen_at(scene, at, eye);
    const SightTarget& target = *glance.target;
    const float reach = max_abs(target.position - eye) + target.radius;
    const Shadow own(screen.first_half(), eye, 0, reach, screen.world_size);
    if (own.covers(target.position - eye, target.radius)) return;

    Triangle second = screen.second_half();
    if (at.is_face()) {
      Crossing partner = at;
      partner.triangle =
          quad_partner(at.is_level() ? *scene.level : *at.body_part()->mesh, at.triangle);
      if (occludes(scene, partner)) second = screen_at(scene, partner, eye).first_half();
    }
    cast_shadows(own, Shadow(second, eye, 0, reach, screen.world_size), eye, glance);
  }

  SALVO_HD void cast_shadows(const Shadow& own, const Shadow& other, Vec3 eye,
                             Glance& glance) const {
    const uint32_t item = occluded.reserve();
    if (item == kNone) return;
    occluded[item] = {&glance, eye, {own, other}};

    const ShadowOfBalls<3> shadows[2] = {ShadowOfBalls<3>(own), ShadowOfBalls<3>(other)};
    uint32_t to_shade = 0;
    for (uint32_t n = 0; n < Glance::kWords * Glance::kGroupsPerWord; ++n) {
      uint32_t& word = glance.points[n / Glance::kGroupsPerWord];
      const uint32_t bits = first_bits(PointGroup::kSize)
                            << n % Glance::kGroupsPerWord * PointGroup::kSize;
      if ((word & bits) == 0) continue;
      const auto [center, radius] = glance.group(n).ball;
      const float depth =
          fast_max(shadows[0].depth_of(center - eye), shadows[1].depth_of(center - eye));
      if (depth > radius)
        word &= ~bits;
      else if (depth > -radius)
        to_shade |= 1U << n;
    }
    StraddledGroup* next = straddled.append(bit_count(to_shade));
    for (; to_shade != 0 && next != nullptr; to_shade &= to_shade - 1)
      *next++ = {item, lowest_bit(to_shade)};
  }
};

/// For each straddled group: rules out its points that are in shadow.
struct ShadePointGroups {
  const OccludedGlance* occluded;
  const StraddledGroup* straddled;

  SALVO_HD void operator()(uint32_t index) const {
    const auto [item, n] = load_global(straddled + index);
    const auto [shared, eye, shadows] = load_global(occluded + item);
    const Glance glance{{}, shared->right, shared->first_point, shared->above,
                        0,  nullptr,       shared->target};  // Others change its bits.
    const SightPoint* const points = glance.group(n).points;
    uint32_t covered = 0;
    SALVO_UNROLL
    for (uint32_t k = 0; k < PointGroup::kSize; ++k) {
      const Vec3 point = glance.position_of(points + k) - eye;
      covered |= either(shadows[0].covers(point), shadows[1].covers(point)) ? 1U << k : 0;
    }
    clear_bits(&shared->points[n / Glance::kGroupsPerWord],
               covered << n % Glance::kGroupsPerWord * PointGroup::kSize);
  }
};

/// For each occluded glance: queues its next segment.
struct GlanceAgain {
  const OccludedGlance* occluded;
  GlanceQueue next_round;

  SALVO_HD void operator()(uint32_t index) const {
    next_round.add(occluded[index].eye, load_global(occluded[index].glance));
  }
};

}  // namespace salvo
