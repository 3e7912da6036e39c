// The rules of magnetism and stickiness (after Witchfire). Assist only picks a straight line, and
// each line that it picks is checked by tracing it.
#pragma once

#include "kernels/aim/attractor.h"

namespace salvo {

/// The three that help are in the order of their searches.
enum class AssistKind : uint32_t { kNoAssist, kCritical, kHit, kPull };

struct Assisted {
  AssistKind kind;
  uint32_t entity;
  uint32_t part;
};

/// A shot reports the strongest help that any of its rays had, and the first ray's among equals.
[[nodiscard]] SALVO_HD inline Assisted stronger(const Assisted& earlier, const Assisted& later) {
  if (later.kind == AssistKind::kNoAssist) return earlier;
  return earlier.kind == AssistKind::kNoAssist || later.kind < earlier.kind ? later : earlier;
}

/// Assist sees hitboxes, also where a tactical weapon's rays see bounds.
[[nodiscard]] SALVO_HD inline QueryFilter assist_filter(QueryFilter filter) {
  filter.tactical = false;
  return filter;
}

/// Whom a ray harms.
struct Victims {
  bool hostile;
  bool critical;
};

/// The searches of magnetism that can improve an aim with these victims. The first that finds a
/// part decides.
[[nodiscard]] SALVO_HD inline Searches magnetism_searches(Victims unassisted) {
  if (unassisted.critical) return 0;
  return 1U << kCriticalSearch | (unassisted.hostile ? 0 : kBodySearches);
}

/// Stands for the anchor among a part's outline points.
inline constexpr uint32_t kAnchorPoint = kOutlinePoints;

/// What a search found: a part, and the point on it that a straight ray reaches.
struct Attraction {
  uint32_t entity;
  uint32_t part;
  Approach approach;  ///< In the entity's frame.
  Vec3 direction;     ///< A ray this way hits the part.
  Vec3 gap;           ///< From the aim line to the point, in the world.
};

/// For outline point `n`, or kAnchorPoint.
[[nodiscard]] SALVO_HD inline Attraction attraction_at(Space space, const Ray& line,
                                                       const Circle& circle,
                                                       const AimedEntity& aimed,
                                                       const Attractor& attractor, uint32_t n) {
  Vec3 point = attractor.anchor;
  Approach approach = attractor.approach;
  if (n != kAnchorPoint) {
    point = last_within(circle, aimed.local_line, attractor.anchor,
                        outline_point(frame_of(space, line.direction), aimed, attractor, n));
    approach = approach_to_point(point, aimed.local_line);
  }
  const Vec3 to_nearest =
      rotate(aimed.entity.pose.rotation, approach.nearest - aimed.local_line.origin);
  return {attractor.rank.entity, attractor.rank.part, approach,
          direction_toward(line, aimed, point), across(to_nearest, line.direction)};
}

[[nodiscard]] SALVO_HD inline Assisted assisted_by(uint32_t search, const Attraction& found) {
  SALVO_ASSERT(search < kStickySearch);
  return {static_cast<AssistKind>(search + 1), found.entity, found.part};
}

/// Closes part of the gap to a part that is outside the hit circle. The shot must stay a miss, but
/// up close a part bulges past its nearest point, and another may lie on the way. So each attempt
/// pulls less than the last, and the first that harms no hostile is taken.
class Pull {
 public:
  static constexpr uint32_t kAttempts = 16;

  Pull() = default;

  SALVO_HD Pull(const Assist& assist, Vec3 aim, const Attraction& found)
      : ahead_(aim * found.approach.along), gap_(found.gap) {
    constexpr float kMaxFraction = 0.99F;
    const float pull_radius = circle_of(assist, kPullSearch).radius_at(found.approach.along);
    const float hit_radius = circle_of(assist, kHitSearch).radius_at(found.approach.along);
    fraction_ =
        pull_radius > hit_radius
            ? min((pull_radius - found.approach.gap) / (pull_radius - hit_radius), kMaxFraction)
            : kMaxFraction;
  }

  [[nodiscard]] SALVO_HD Ray pulled(Ray line, uint32_t attempt) const {
    float fraction = fraction_;
    for (uint32_t n = 0; n < attempt; ++n) fraction *= 0.8F;
    line.direction = without_negative_zero(unit(ahead_ + gap_ * fraction));
    return line;
  }

 private:
  Vec3 ahead_;
  Vec3 gap_;
  float fraction_;
};

/// What to multiply a controller's look speed by, near the part that the sticky search found.
[[nodiscard]] SALVO_HD inline float sticky_look_scale(const Assist& assist,
                                                      const Approach& approach) {
  const float inner = Circle::of(assist, assist.sticky_inner_degrees).radius_at(approach.along);
  if (approach.gap <= inner) return assist.sticky_scale;
  const float outer = circle_of(assist, kStickySearch).radius_at(approach.along);
  return lerp(assist.sticky_scale, 1, (approach.gap - inner) / (outer - inner));
}

}  // namespace salvo
