// Aim assist as a wavefront: the stages before and after its rounds of probes.
#pragma once

#include "kernels/pipeline/intersect_stages.h"
#include "kernels/pipeline/probe_stages.h"

namespace salvo {

/// For each shot, or each path: starts its aim, and queues its unassisted line.
struct BeginAims {
  Paths paths;
  bool per_ray;
  Aims work;
  RayQueue lines;

  SALVO_HD void operator()(uint32_t index) const {
    const uint32_t shot_index = per_ray ? paths.rays.filter_indices[index] : index;
    const auto [scene, shot, outcome, detail] = paths.shots[shot_index];
    if (!is_assisted(*scene, *shot) || outcome->no_path != 0) return;
    const WeaponView& weapon = weapon_of(*scene, *shot);
    const bool has_magnetism = weapon.assist.per_ray == per_ray;
    const bool is_sticky = shot->controller && !per_ray;
    if (!has_magnetism && !is_sticky) return;

    const uint32_t at = work.aims.reserve();
    Aim& aim = work.aims[at];
    aim.direction = per_ray ? &paths.rays.rays[index].direction : &outcome->direction;
    aim.assisted = per_ray ? &paths.assists[index] : &outcome->assist;
    aim.look_scale = &outcome->look_scale;
    *aim.assisted = {};
    aim.line = aim_line(*scene, *shot, *outcome, *aim.direction);
    aim.scene = scene;
    aim.weapon = &weapon;
    aim.searches = is_sticky ? 1U << kStickySearch : 0;
    aim.reached = nullptr;
    aim.on_line = Blocker::none();
    aim.blockers.clear();
    aim.pull_attempt = kNone;
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      aim.circles[search] = circle_of(weapon.assist, search);
      aim.likely_ranks[search] = aim.leading_ranks[search] = ~uint64_t{0};
      aim.reached_ranks[search] = kNone;
    }
    work.filters[at] = assist_filter(filter_of(*scene, *shot));
    if (has_magnetism) lines.push(aim.line, at);
  }
};

/// The responder of an aim's unassisted line, and of its pulled ones.
struct TryAimLine {
  Aim* aims;
  const uint32_t* line_aims;
  const uint32_t* line_attempts;  ///< Null for unassisted lines.

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    Aim& aim = aims[line_aims[line]];
    const Victims victims = dry_run(crossings, *aim.weapon).victims;
    if (crossings.ran_out()) return;
    if (line_attempts != nullptr) {
      if (!victims.hostile) lower_to(&aim.pull_attempt, line_attempts[line]);
      return;
    }
    aim.searches |= magnetism_searches(victims);
    const float farthest = aim.weapon->assist.falloff_range;
    const Crossing cover = first_known_block(crossings, kAnyEntity);
    if (cover.distance < farthest && blocks(*aim.scene, cover, kAnyEntity))
      aim.on_line = {*aim.scene, cover, aim.line, 2 * min(farthest, aim.line.end)};
  }
};

/// For each aim: the broad phase, through the entities' BVH.
struct FindFoes {
  Aims work;

  SALVO_HD void operator()(uint32_t offset) const {
    const uint32_t index = work.first_aim + offset;
    if (index >= *work.aims.size) return;
    const Aim& aim = work.aims[index];
    const QueryFilter& filter = work.filters[index];
    const Circle circle = aim.widest_circle(aim.searches);
    if (circle.slope == 0) return;
    for_each_unposed(
        filter, CircleAabbTest(circle, aim.line.origin, aim.line.direction),
        [&](Track track, float fraction, const Aabb& bounds) {
          if (is_teammate(filter, *track.from) || aim.on_line.hides(*aim.scene, aim.line, bounds))
            return;
          if (Foe* foe = work.foes.append()) {
            foe->entity.track = track;
            foe->entity.fraction = fraction;
            foe->aim = index;
          }
        });
  }
};

/// For each foe: poses it, and lists its parts by their bounding spheres.
struct PoseFoes {
  Aims work;

  SALVO_HD void operator()(uint32_t index) const {
    Foe& foe = work.foes[index];
    const Aim& aim = work.aims[foe.aim];
    const PosedEntity entity = posed(foe.entity.track, foe.entity.fraction);
    const Ray line = to_local(entity.pose, aim.line);
    foe.entity = entity;
    foe.local_line = line;
    foe.blockers.clear();

    // The widest circle for each kind of part.
    const auto slope_of = [&](Searches searches) {
      return aim.widest_circle(aim.searches & searches).slope;
    };
    const float body = slope_of(kBodySearches);
    const float critical = slope_of(1U << kCriticalSearch);
    const float major = slope_of(1U << kStickySearch);
    Circle circle = aim.circles[0];
    const PartSpheres spheres(entity);
    const Span<const Part> parts = entity.body().parts;
    for_each_part_group(
        entity.body(),
        [&](uint32_t n) {
          circle.slope =
              max(body, max(parts[n].critical ? critical : 0, parts[n].major ? major : 0));
          return both(circle.slope > 0, may_touch(circle, spheres[n], line));
        },
        [&](uint32_t first, uint32_t bits) {
          for (; bits != 0; bits &= bits - 1) add_candidate(index, first + lowest_bit(bits));
        });
  }

  SALVO_HD void add_candidate(uint32_t foe_index, uint32_t part) const {
    const Foe& foe = work.foes[foe_index];
    const Aim& aim = work.aims[foe.aim];
    const Sphere sphere = PartSpheres(foe.entity)[part];
    // The slack is far more than the rounding in a rank or a probe's end.
    const Vec3 center = to_world(foe.entity.pose, sphere.center);
    const float size = sphere.radius + max_abs(center) + max_abs(foe.entity.pose.position) +
                       max_abs(aim.line.origin);
    const Sphere bounds{center - aim.line.origin, sphere.radius + entity_slack(size)};
    const Approach middle = approach_to_point(sphere.center, foe.local_line);
    const float least_gap = max(middle.gap - bounds.radius, 0);
    const float farthest = middle.along + bounds.radius;

    Searches searches = farthest > 0 ? aim.searches & searches_for(foe.entity, part) : 0;
    SALVO_UNROLL
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      const Circle& circle = aim.circles[search];
      if (circle.slope == 0 || least_gap > circle.widest_within(farthest))
        searches &= ~(1U << search);
    }
    if (searches == 0 || aim.on_line.hides(*aim.scene, aim.line, bounds)) return;

    Candidate* const candidate = work.candidates.append();
    if (candidate == nullptr) return;
    const float own_radius = foe.entity.body().parts[part].shape.radius;
    candidate->rank = {least_gap / farthest, foe.entity.state().id, part, 0};
    candidate->likely_rank = max(middle.gap - own_radius, 0) / max(middle.along, 0.5F * farthest);
    candidate->bounds = bounds;
    candidate->foe = foe_index;
    candidate->aim = foe.aim;
    candidate->searches = searches;
    candidate->blocker = kNone;
    candidate->is_ranked = candidate->is_anchor_tried = candidate->is_outline_tried = false;
    candidate->reached = 0;
  }
};

/// Where pulled lines wait to be tried.
struct PullQueue {
  RayQueue lines;
  uint32_t* attempts;  ///< For each line.

  SALVO_HD void add(const Aim& aim, uint32_t aim_index, uint32_t attempt) const {
    const uint32_t line = lines.push(aim.pull.pulled(aim.line, attempt), aim_index);
    if (line != kNone) attempts[line] = attempt;
  }
};

/// Twice for each aim, once for stickiness and once for magnetism: applies what the searches found.
/// A pull must still be tried.
struct ApplyAssist {
  Aims work;
  PullQueue pulls;

  SALVO_HD void operator()(uint32_t at) const {
    const uint32_t index = work.first_aim + at / 2;
    if (index >= *work.aims.size) return;
    Aim& aim = work.aims[index];
    const bool is_sticky = at % 2 == 1;
    uint32_t search = is_sticky ? kStickySearch : kCriticalSearch;
    while (search < kPullSearch && aim.reached_ranks[search] == kNone) ++search;

    const Candidate* best = nullptr;
    for (const Candidate* other = aim.reached; other != nullptr; other = other->next) {
      if (has_bit(other->reached, search) && (best == nullptr || other->rank < best->rank)) {
        best = other;
      }
    }
    if (best == nullptr) return;
    const Attraction found =
        attraction_at(aim.scene->rules.space, aim.line, aim.circles[search], work.foes[best->foe],
                      *best, static_cast<uint32_t>(best->points[search]));
    if (is_sticky) {
      *aim.look_scale = sticky_look_scale(aim.weapon->assist, found.approach);
      return;
    }
    *aim.assisted = assisted_by(search, found);
    if (search != kPullSearch) {
      *aim.direction = found.direction;
      return;
    }
    aim.pull = Pull(aim.weapon->assist, aim.line.direction, found);
    pulls.add(aim, index, 0);
  }
};

/// For each first attempt at a pull: turns its aim by the first attempt that was harmless. If there
/// is none yet, it queues all the others.
struct ApplyPulls {
  Aims work;
  const uint32_t* pulled_aims;
  PullQueue retries;  ///< Without room once they have been tried.

  SALVO_HD void operator()(uint32_t line) const {
    const Aim& aim = work.aims[pulled_aims[line]];
    if (aim.pull_attempt != kNone) {
      *aim.direction = aim.pull.pulled(aim.line, aim.pull_attempt).direction;
    } else if (retries.attempts != nullptr) {
      for (uint32_t n = 1; n < Pull::kAttempts; ++n) retries.add(aim, pulled_aims[line], n);
    }
  }
};

}  // namespace salvo
