// Aim assist as a wavefront. The hitboxes in an aim's widest circle are ranked once, and then
// probed in rounds. A search's winner is the least rank that a probe reaches, so the order of the
// probes, and leaving out those that cannot win or are surely occluded, change the cost and never
// the result.
#pragma once

#include "kernels/geometry/shadow.h"
#include "kernels/pipeline/fire_stages.h"
#include "kernels/pipeline/intersect_stages.h"

namespace salvo {

struct Candidate;

/// One line that assist acts on: a shot's, or with `per_ray` one of its rays'.
struct Aim {
  Ray line;
  const SceneView* scene;
  const WeaponView* weapon;
  Circle circles[kSearchCount];
  Searches searches;

  // Ranks, as the bits of floats that are not negative. kNone for none.
  uint32_t leading_ranks[kSearchCount];  ///< The least of any candidate.
  uint32_t reached_ranks[kSearchCount];  ///< The least of one that was reached.
  Candidate* reached;                    ///< Those, in no order.

  Pull pull;
  uint32_t pull_attempt;  ///< The first that harms no hostile.

  // Where the results go.
  Vec3* direction;
  Assisted* assisted;
  float* look_scale;

  [[nodiscard]] SALVO_HD Circle widest_circle(Searches among) const {
    Circle widest = circles[0];
    widest.slope = 0;
    SALVO_UNROLL
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      widest.slope = max(widest.slope, has_bit(among, search) ? circles[search].slope : 0);
    }
    return widest;
  }

  /// The searches that a part of this rank could still win, and whose result would be used.
  [[nodiscard]] SALVO_HD Searches open_to(uint32_t rank) const {
    Searches open = 0;
    bool is_decided = false;
    SALVO_UNROLL
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      const bool is_used = search == kStickySearch || !is_decided;
      open |= is_used && rank <= reached_ranks[search] ? 1U << search : 0;
      is_decided = is_decided || reached_ranks[search] != kNone;
    }
    return open;
  }
};

/// A hostile entity in an aim's widest circle.
struct Foe : AimedEntity {
  static constexpr uint32_t kOccluders = 4;

  uint32_t aim;
  /// Triangles of the level that stopped probes to it, or kNone. Threads race to write them.
  uint32_t occluders[kOccluders];
};

struct FoePart {
  uint32_t foe, part;
};

/// A hitbox that touches some of an aim's circles.
struct Candidate : Attractor {
  Sphere bounds;  ///< Relative to the aim's origin. Every probe to it ends in here.
  uint32_t foe;
  uint32_t aim;
  Searches searches;  ///< Those that it is still in, and has not been reached for.
  uint32_t occluder;  ///< The triangle that stopped the probe to its anchor, or kNone.
  bool is_anchor_tried;
  bool is_outline_tried;
  Searches reached;
  /// For each search, the least `point_key` of the points that were reached.
  uint64_t points[kSearchCount];
  Candidate* next;

  [[nodiscard]] SALVO_HD uint32_t rank_bits() const { return bits_of_float(rank.distance); }
};

/// Orders a part's points by their gap, and then by their number.
[[nodiscard]] SALVO_HD inline uint64_t point_key(float gap, uint32_t n) {
  return uint64_t{bits_of_float(gap)} << 32U | n;
}

/// What is kept beside a probe's ray.
struct Probe {
  uint64_t point;  ///< Its `point_key`.
  uint32_t candidate;
  Searches searches;
};

struct Aims {
  Queue<Aim> aims;
  QueryFilter* filters;  ///< For each aim. A ray's filter index is its aim's index.

  // For the aims from `first_aim` on that are searched together.
  uint32_t first_aim;
  Queue<Foe> foes;
  Queue<Candidate> candidates;
};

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
    aim.pull_attempt = kNone;
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      aim.circles[search] = circle_of(weapon.assist, search);
      aim.leading_ranks[search] = aim.reached_ranks[search] = kNone;
    }
    work.filters[at] = assist_filter(filter_of(*scene, *shot));
    work.filters[at].entities_only = cannot_turn_or_explode(*scene, *shot);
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
    if (line_attempts == nullptr) {
      aim.searches |= magnetism_searches(victims);
    } else if (!victims.hostile) {
      lower_to(&aim.pull_attempt, line_attempts[line]);
    }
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
    for_each_unposed(filter, CircleAabbTest(circle, aim.line.origin, aim.line.direction),
                     [&](Track track, float fraction, const Aabb& /*bounds*/) {
                       if (is_teammate(filter, *track.from)) return;
                       if (Foe* foe = work.foes.append()) {
                         foe->entity.track = track;
                         foe->entity.fraction = fraction;
                         foe->aim = index;
                       }
                     });
  }
};

/// For each foe: poses it, and culls its parts. Boxes take far longer to rank than the rest, so
/// they get a queue of their own.
struct PoseFoes {
  Aims work;
  Queue<FoePart> boxes;
  Queue<FoePart> round_parts;

  SALVO_HD void operator()(uint32_t index) const {
    Foe& foe = work.foes[index];
    const Aim& aim = work.aims[foe.aim];
    const PosedEntity entity = posed(foe.entity.track, foe.entity.fraction);
    const Ray line = to_local(entity.pose, aim.line);
    foe.entity = entity;
    foe.local_line = line;
    for (uint32_t& occluder : foe.occluders) occluder = kNone;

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
          for (; bits != 0; bits &= bits - 1) {
            const uint32_t part = first + lowest_bit(bits);
            if (searches_for(entity, part) == 0) continue;
            const bool is_box = parts[part].shape.kind == ShapeKind::kBox;
            if (is_box) boxes.push({index, part});
            if (!is_box) round_parts.push({index, part});
          }
        });
  }
};

/// For each part of such a queue.
struct RankParts {
  Aims work;
  const FoePart* parts;

  SALVO_HD void operator()(uint32_t index) const {
    const FoePart part = parts[index];
    const Foe& foe = work.foes[part.foe];
    Aim& aim = work.aims[foe.aim];
    const Attractor attractor = attractor_of(foe, part.part);
    Searches searches = aim.searches & searches_for(foe.entity, part.part);
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      if (!aim.circles[search].touches(attractor.approach)) searches &= ~(1U << search);
    }
    if (searches == 0) return;

    // The slack is far more than the rounding in a probe's end, as it is for every cull of a part.
    const Vec3 center = to_world(foe.entity.pose, attractor.shape.pose.position);
    const float reach = foe.entity.body().parts[part.part].reach;
    const float size =
        reach + max_abs(center) + max_abs(foe.entity.pose.position) + max_abs(aim.line.origin);
    Candidate candidate{attractor, {center - aim.line.origin, reach + entity_slack(size)},
                        part.foe,  foe.aim,
                        searches,  kNone};
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      candidate.points[search] = ~uint64_t{0};
      if (has_bit(searches, search)) lower_to(&aim.leading_ranks[search], candidate.rank_bits());
    }
    work.candidates.push(candidate);
  }
};

/// One round of probes.
struct ProbeRound {
  uint32_t number;
  bool to_outlines;   ///< Or else to anchors.
  bool leaders_only;  ///< Or else to all candidates that are left.
};

/// For each candidate that is left: drops it if it cannot win or lies in a known shadow, and else
/// chooses it for this round's probes or keeps it for a later one.
struct SiftCandidates {
  Aims work;
  ProbeRound round;
  const uint32_t* left;  ///< Null for all.
  Queue<uint32_t> kept;
  Queue<uint32_t> chosen;

  SALVO_HD void operator()(uint32_t at) const {
    const uint32_t index = left != nullptr ? left[at] : at;
    Candidate& candidate = work.candidates[index];
    const Aim& aim = work.aims[candidate.aim];
    const uint32_t rank = candidate.rank_bits();
    const Searches searches = candidate.searches & ~candidate.reached & aim.open_to(rank);
    if (searches == 0 || candidate.is_outline_tried) return;
    if (round.number > 0) {
      const uint32_t shared = work.foes[candidate.foe].occluders[round.number - 1];
      const uint32_t own = candidate.occluder != kNone ? candidate.occluder : shared;
      if (is_in_shadow(aim, candidate, own)) return;
      if (shared != own && is_in_shadow(aim, candidate, shared)) return;
    }
    candidate.searches = searches;
    kept.push(index);

    bool is_due = !round.leaders_only;
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      is_due = is_due || (has_bit(searches, search) && rank == aim.leading_ranks[search]);
    }
    bool& is_tried = round.to_outlines ? candidate.is_outline_tried : candidate.is_anchor_tried;
    if (!is_due || is_tried) return;
    is_tried = true;
    chosen.push(index);
  }

  [[nodiscard]] SALVO_HD static bool is_in_shadow(const Aim& aim, const Candidate& candidate,
                                                  uint32_t triangle) {
    if (triangle == kNone) return false;
    const Sphere bounds = candidate.bounds;
    return Shadow(triangle_of(*aim.scene->level, triangle), aim.line.origin, aim.line.start,
                  max_abs(bounds.center) + bounds.radius)
        .covers(bounds.center, bounds.radius);
  }
};

/// Where probes wait to be traced.
struct ProbeQueue {
  Aims work;
  ProbeRound round;
  RayQueue rays;
  Probe* probes;  ///< For each ray.

  /// Queues a probe toward a point, unless it misses its part or hits a known occluder.
  SALVO_HD void add(const Probe& probe, Vec3 point) const {
    Candidate& candidate = work.candidates[probe.candidate];
    const Foe& foe = work.foes[candidate.foe];
    const Aim& aim = work.aims[candidate.aim];
    const Ray ray = probe_toward(aim.line, foe, candidate, point);
    if (ray.end == kInfinity) return;

    ClosestTriangle closest = collector_of(any_along(ray));
    for (uint32_t n = 0; n <= round.number && !closest.is_satisfied(); ++n) {
      const uint32_t triangle = n == 0 ? candidate.occluder : foe.occluders[n - 1];
      if (triangle != kNone) closest.enter(triangle_of(*aim.scene->level, triangle), triangle);
    }
    if (closest.is_satisfied()) {
      if (!round.to_outlines) candidate.occluder = closest.best.triangle;
    } else if (const uint32_t index = rays.push(ray, candidate.aim); index != kNone) {
      probes[index] = probe;
    }
  }
};

/// For each chosen candidate. One probe serves all of its searches.
struct ProbeAnchors {
  ProbeQueue queue;
  const uint32_t* chosen;

  SALVO_HD void operator()(uint32_t at) const {
    const Candidate& candidate = queue.work.candidates[chosen[at]];
    queue.add({point_key(0, kAnchorPoint), chosen[at], candidate.searches}, candidate.anchor);
  }
};

/// An outline point, for the searches whose circles it is in; or for one, into whose circle it must
/// be drawn first.
struct OutlinePoint {
  Vec3 point;
  uint32_t n;
  uint32_t candidate;
  Searches searches;
};

/// For each outline point of each chosen candidate.
struct PlaceOutlines {
  Aims work;
  const uint32_t* chosen;
  Queue<OutlinePoint> inside;
  Queue<OutlinePoint> outside;

  SALVO_HD void operator()(uint32_t at) const {
    const uint32_t index = chosen[at / kOutlinePoints];
    const uint32_t n = at % kOutlinePoints;
    const Candidate& candidate = work.candidates[index];
    const Foe& foe = work.foes[candidate.foe];
    const Aim& aim = work.aims[candidate.aim];
    const Vec3 point =
        outline_point(frame_of(aim.scene->rules.space, aim.line.direction), foe, candidate, n);
    const Approach approach = approach_to_point(point, foe.local_line);
    Searches touched = 0;
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      touched |= aim.circles[search].touches(approach) ? 1U << search : 0;
    }
    const Searches searches = candidate.searches;
    if ((searches & touched) != 0) inside.push({point, n, index, searches & touched});
    for (Searches rest = searches & ~touched; rest != 0; rest &= rest - 1) {
      outside.push({point, n, index, 1U << lowest_bit(rest)});
    }
  }
};

/// For each point of one of those queues.
struct ProbeOutlines {
  ProbeQueue queue;
  const OutlinePoint* points;

  SALVO_HD void operator()(uint32_t index) const {
    const OutlinePoint outline = points[index];
    const Candidate& candidate = queue.work.candidates[outline.candidate];
    const Ray line = queue.work.foes[candidate.foe].local_line;
    const Circle circle = queue.work.aims[candidate.aim].circles[lowest_bit(outline.searches)];
    const Vec3 point = last_within(circle, line, candidate.anchor, outline.point);
    const Approach approach = approach_to_point(point, line);
    if (!circle.touches(approach)) return;
    queue.add({point_key(approach.gap, outline.n), outline.candidate, outline.searches}, point);
  }
};

/// The responder of a probe.
struct SettleProbe {
  Aims work;
  uint32_t round;
  const Probe* probes;

  SALVO_HD void operator()(uint32_t index, TriangleHit level, CrossingList& crossings) const {
    const Probe probe = probes[index];
    Candidate& candidate = work.candidates[probe.candidate];
    if (level.triangle != kNone && hinders(crossings.scene(), level_crossing(level))) {
      work.foes[candidate.foe].occluders[round] = candidate.occluder = level.triangle;
      return;
    }
    const Searches reached =
        probe.searches & searches_reaching(crossings, candidate.rank.entity, candidate.rank.part);
    if (reached == 0 || crossings.ran_out()) return;

    Aim& aim = work.aims[candidate.aim];
    for (Searches rest = reached; rest != 0; rest &= rest - 1) {
      lower_to(&candidate.points[lowest_bit(rest)], probe.point);
      lower_to(&aim.reached_ranks[lowest_bit(rest)], candidate.rank_bits());
    }
    if (fetch_or(&candidate.reached, reached) == 0) link_in(&aim.reached, &candidate);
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
