// One round of aim assist's probes. Ranking a part and probing it are both dear, so each waits
// until the part might win.
#pragma once

#include "kernels/pipeline/assist_work.h"

namespace salvo {

/// For each candidate that is left: drops it if it cannot win, or if the last round's blockers hide
/// it.
struct SiftCandidates {
  Aims work;
  ProbeRound round;
  const uint32_t* left;  ///< Null for all.
  Queue<uint32_t> kept;

  SALVO_HD void operator()(uint32_t at) const {
    const uint32_t index = left != nullptr ? left[at] : at;
    Candidate& candidate = work.candidates[index];
    Aim& aim = work.aims[candidate.aim];
    const Searches searches =
        candidate.searches & ~candidate.reached & aim.open_to(candidate.rank_bits());
    if (searches == 0 || candidate.is_outline_tried) return;
    if (round.number > 0) {
      const uint32_t blockers[3] = {candidate.blocker,
                                    work.foes[candidate.foe].blockers.of_round[round.number - 1],
                                    aim.blockers.of_round[round.number - 1]};
      uint32_t tried = kNone;
      for (const uint32_t blocker : blockers) {
        if (blocker != tried && work.hides(blocker, candidate, candidate.bounds)) return;
        tried = blocker;
      }
    }
    candidate.searches = searches;
    kept.push(index);
    for (Searches rest = round.leaders_only ? searches : 0; rest != 0; rest &= rest - 1) {
      const uint64_t key = round.key_of(candidate.likely_rank);
      lower_to(&aim.likely_ranks[lowest_bit(rest)], key);
      if (candidate.is_ranked) lower_to(&aim.leading_ranks[lowest_bit(rest)], key);
    }
  }
};

/// For each that was kept: queues it to be ranked if it may be due. Boxes take far longer to rank
/// than the rest, so they get a queue of their own.
struct ChooseToRank {
  Aims work;
  ProbeRound round;
  const uint32_t* kept;
  Queue<uint32_t> boxes;
  Queue<uint32_t> round_parts;

  SALVO_HD void operator()(uint32_t at) const {
    const Candidate& candidate = work.candidates[kept[at]];
    if (candidate.is_ranked || !candidate.is_due(round, work.aims[candidate.aim].likely_ranks))
      return;
    const Part& part = work.foes[candidate.foe].entity.body().parts[candidate.rank.part];
    if (part.shape.kind == ShapeKind::kBox) return boxes.push(kept[at]);
    round_parts.push(kept[at]);
  }
};

/// For each candidate of such a queue.
struct RankParts {
  Aims work;
  ProbeRound round;
  const uint32_t* chosen;

  SALVO_HD void operator()(uint32_t at) const {
    Candidate& candidate = work.candidates[chosen[at]];
    Aim& aim = work.aims[candidate.aim];
    const Attractor attractor = attractor_of(work.foes[candidate.foe], candidate.rank.part);
    Searches searches = candidate.searches & aim.open_to(bits_of_float(attractor.rank.distance));
    for (uint32_t search = 0; search < kSearchCount; ++search) {
      if (!aim.circles[search].touches(attractor.approach)) searches &= ~(1U << search);
      candidate.points[search] = ~uint64_t{0};
      if (has_bit(searches, search))
        lower_to(&aim.leading_ranks[search], round.key_of(attractor.rank.distance));
    }
    static_cast<Attractor&>(candidate) = attractor;
    candidate.searches = searches;
    candidate.likely_rank = attractor.rank.distance;
    candidate.is_ranked = true;
  }
};

/// For each that was kept: queues its next probes if it is due.
struct ChooseToProbe {
  Aims work;
  ProbeRound round;
  const uint32_t* kept;
  Queue<uint32_t> anchors;
  Queue<uint32_t> outlines;

  SALVO_HD void operator()(uint32_t at) const {
    Candidate& candidate = work.candidates[kept[at]];
    if (!candidate.is_ranked || !candidate.is_due(round, work.aims[candidate.aim].leading_ranks))
      return;
    candidate.is_outline_tried = candidate.is_anchor_tried;
    candidate.is_anchor_tried = true;
    if (candidate.is_outline_tried) return outlines.push(kept[at]);
    anchors.push(kept[at]);
  }
};

/// Where probes wait to be traced.
struct ProbeQueue {
  Aims work;
  ProbeRound round;
  RayQueue rays;
  Probe* probes;  ///< For each ray.

  /// Queues a probe toward a point, unless it misses its part or a known blocker stops it.
  SALVO_HD void add(const Probe& probe, Vec3 point) const {
    const Candidate& candidate = work.candidates[probe.candidate];
    const Foe& foe = work.foes[candidate.foe];
    const Aim& aim = work.aims[candidate.aim];
    const Ray ray = probe_toward(aim.line, foe, candidate, point);
    if (ray.end == kInfinity) return;

    const Sphere end{ray.direction * ray.end, entity_slack(ray.end)};
    if (aim.on_line.hides(*aim.scene, ray, end)) return;
    for (uint32_t n = 0; n <= round.number; ++n) {
      const uint32_t blocker = n == 0 ? candidate.blocker : foe.blockers.of_round[n - 1];
      if ((n == 0 || blocker != candidate.blocker) && work.hides(blocker, candidate, end)) return;
    }
    if (const uint32_t index = rays.push(ray, candidate.aim); index != kNone) probes[index] = probe;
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

  /// What `last_within` takes for one of them.
  struct Way {
    Circle circle;
    Ray line;
    Vec3 from, to;
  };

  SALVO_HD void operator()(uint32_t index) const {
    const Way way = way_to(index);
    probe(index, way, last_within(way.circle, way.line, way.from, way.to));
  }

  [[nodiscard]] SALVO_HD Way way_to(uint32_t index) const {
    const OutlinePoint outline = points[index];
    const Candidate& candidate = queue.work.candidates[outline.candidate];
    return {queue.work.aims[candidate.aim].circles[lowest_bit(outline.searches)],
            queue.work.foes[candidate.foe].local_line, candidate.anchor, outline.point};
  }

  SALVO_HD void probe(uint32_t index, const Way& way, Vec3 point) const {
    const OutlinePoint outline = points[index];
    const Approach approach = approach_to_point(point, way.line);
    if (!way.circle.touches(approach)) return;
    queue.add({point_key(approach.gap, outline.n), outline.candidate, outline.searches}, point);
  }
};

/// The responder of a probe.
struct SettleProbe {
  Aims work;
  uint32_t round;  ///< kNone in the last, whose blockers no one needs.
  const Probe* probes;

  SALVO_HD void operator()(uint32_t index, TriangleHit level, CrossingList& crossings) const {
    const Probe probe = probes[index];
    Candidate& candidate = work.candidates[probe.candidate];
    Crossing cover = level_crossing(level);
    if (level.triangle == kNone || !hinders(crossings.scene(), cover)) {
      const Searches open =
          searches_reaching(crossings, candidate.rank.entity, candidate.rank.part);
      if (crossings.ran_out()) return;
      if (open != 0) return note_reached(probe, probe.searches & open);
      cover = first_known_block(crossings, candidate.rank.entity);
    }
    if (round == kNone || !blocks(crossings.scene(), cover, candidate.rank.entity)) return;

    // It is of use for parts up to a few times as far as this one.
    constexpr float kReachInProbes = 4;
    const Ray& ray = crossings.ray();
    const uint32_t blocker = work.blockers.reserve();
    if (blocker == kNone) return;
    work.blockers[blocker] = {crossings.scene(), cover, ray,
                              kReachInProbes * (ray.end + candidate.bounds.radius)};
    candidate.blocker = blocker;
    work.foes[candidate.foe].blockers.of_round[round] = blocker;
    work.aims[candidate.aim].blockers.of_round[round] = blocker;
  }

  SALVO_HD void note_reached(const Probe& probe, Searches reached) const {
    if (reached == 0) return;
    Candidate& candidate = work.candidates[probe.candidate];
    Aim& aim = work.aims[candidate.aim];
    for (Searches rest = reached; rest != 0; rest &= rest - 1) {
      lower_to(&candidate.points[lowest_bit(rest)], probe.point);
      lower_to(&aim.reached_ranks[lowest_bit(rest)], candidate.rank_bits());
    }
    if (fetch_or(&candidate.reached, reached) == 0) link_in(&aim.reached, &candidate);
  }
};

}  // namespace salvo
