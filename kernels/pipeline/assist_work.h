// What aim assist's stages pass to each other.
//
// A search's winner is the part of least rank that a probe reaches. So the order of the probes, and
// leaving out parts that cannot win or are surely hidden, change the cost and never the result.
#pragma once

#include "kernels/aim/blocker.h"
#include "kernels/pipeline/fire_stages.h"

namespace salvo {

/// In each round, a part that is due gets its next probes: to its anchor, and then to its outline.
struct ProbeRound {
  static constexpr uint32_t kMaxCount = 8;

  uint32_t number;
  bool leaders_only;  ///< Only each search's best part is due. Or else all that are left.

  /// Orders ranks, and puts them below those of earlier rounds.
  [[nodiscard]] SALVO_HD uint64_t key_of(float rank) const {
    return uint64_t{kMaxCount - number} << 32U | bits_of_float(rank);
  }
};

/// For each round, one of the blockers that its probes found, or kNone. Threads race to write them.
struct RoundBlockers {
  uint32_t of_round[ProbeRound::kMaxCount];

  SALVO_HD void clear() {
    for (uint32_t& blocker : of_round) blocker = kNone;
  }
};

struct Candidate;

/// One line that assist acts on: a shot's, or with `per_ray` one of its rays'.
struct Aim {
  Ray line;
  const SceneView* scene;
  const WeaponView* weapon;
  Circle circles[kSearchCount];
  Searches searches;

  // The least of the candidates that are left, as a round's keys.
  uint64_t likely_ranks[kSearchCount];
  uint64_t leading_ranks[kSearchCount];  ///< Of those that have been ranked.
  /// The least of one that was reached, as the bits of a float. kNone for none.
  uint32_t reached_ranks[kSearchCount];
  Candidate* reached;  ///< Those, in no order.
  Blocker on_line;
  RoundBlockers blockers;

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
  uint32_t aim;
  RoundBlockers blockers;
};

/// A hitbox that may touch some of an aim's circles. Until it is ranked, its rank is a lower bound
/// from its bounding sphere, and the rest of its Attractor is unset.
struct Candidate : Attractor {
  Sphere bounds;  ///< Relative to the aim's origin. Every probe to it ends in here.
  uint32_t foe;
  uint32_t aim;
  Searches searches;  ///< Those that it is still in, and has not been reached for.
  uint32_t blocker;   ///< One that stopped a probe to it, or kNone.
  float likely_rank;
  bool is_ranked;
  bool is_anchor_tried;
  bool is_outline_tried;
  Searches reached;
  /// For each search, the least `point_key` of the points that were reached.
  uint64_t points[kSearchCount];
  Candidate* next;

  [[nodiscard]] SALVO_HD uint32_t rank_bits() const { return bits_of_float(rank.distance); }

  /// In a round for leaders: whether its rank is within the limit of one of its searches.
  [[nodiscard]] SALVO_HD bool is_due(ProbeRound round, const uint64_t* limits) const {
    bool due = false;
    for (Searches rest = searches; rest != 0; rest &= rest - 1)
      due = due || !round.leaders_only || round.key_of(rank.distance) <= limits[lowest_bit(rest)];
    return due;
  }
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
  Queue<Blocker> blockers;

  /// For probes to a candidate that end in a ball, relative to the aim's origin. `blocker` may be
  /// kNone.
  [[nodiscard]] SALVO_HD bool hides(uint32_t blocker, const Candidate& candidate,
                                    Sphere ball) const {
    const Aim& aim = aims[candidate.aim];
    return blocker != kNone && blockers[blocker].applies_to(candidate.rank.entity) &&
           blockers[blocker].hides(*aim.scene, aim.line, ball);
  }
};

}  // namespace salvo
