// The hitboxes that an aim may be drawn to, and the points on them that assist tries to reach.
#pragma once

#include "kernels/geometry/approach.h"
#include "kernels/query/surface.h"
#include "kernels/scene/frame.h"

namespace salvo {

/// One of a weapon's circles: a cone round the aim, which closes again past the effective range.
struct Circle {
  float slope;
  float effective_range;
  float falloff_range;

  [[nodiscard]] SALVO_HD static Circle of(const Assist& assist, float degrees) {
    return {tan_degrees(degrees), assist.effective_range, assist.falloff_range};
  }

  [[nodiscard]] SALVO_HD float radius_at(float along) const {
    if (along <= effective_range) return along * slope;
    if (along >= falloff_range) return 0;
    return effective_range * slope * ((falloff_range - along) / (falloff_range - effective_range));
  }

  [[nodiscard]] SALVO_HD float widest_within(float distance) const {
    return min(distance, effective_range) * slope * 1.001F;
  }

  [[nodiscard]] SALVO_HD bool touches(const Approach& approach) const {
    const float radius = radius_at(approach.along);
    return radius > 0 && approach.gap <= radius;
  }
};

/// Culls entities' AABBs for a circle round an aim line.
class CircleAabbTest {
 public:
  SALVO_HD CircleAabbTest(const Circle& circle, Vec3 origin, Vec3 direction)
      : circle_(circle), origin_(origin), line_(origin, finite_inverse(direction)) {}

  [[nodiscard]] SALVO_HD bool operator()(const Aabb& box) const {
    const float margin = circle_.widest_within(length(reach_from(box, origin_)));
    return line_.reaches(grown(box, margin), 0, circle_.falloff_range);
  }

 private:
  Circle circle_;
  Vec3 origin_;
  RayAabbTest<float> line_;
};

/// Assist looks for the best hitbox in each of four circles. The first three are magnetism's, in
/// the order of its rules.
enum Search : uint32_t { kCriticalSearch, kHitSearch, kPullSearch, kStickySearch, kSearchCount };

/// A bit for each Search.
using Searches = uint32_t;
inline constexpr Searches kBodySearches = 1U << kHitSearch | 1U << kPullSearch;
inline constexpr Searches kAllSearches = (1U << kSearchCount) - 1;

[[nodiscard]] SALVO_HD inline Circle circle_of(const Assist& assist, uint32_t search) {
  float degrees = search == kCriticalSearch ? assist.critical_degrees : assist.hit_degrees;
  if (search == kPullSearch) degrees = assist.pull_degrees;
  if (search == kStickySearch) degrees = assist.sticky_outer_degrees;
  return Circle::of(assist, degrees);
}

/// The searches that consider one of an entity's parts.
[[nodiscard]] SALVO_HD inline Searches searches_for(const PosedEntity& entity, uint32_t index) {
  const Part& part = entity.body().parts[index];
  if (part.mesh != nullptr || !has_part(entity, index, kHitboxes)) return 0;
  return kBodySearches | (part.critical ? 1U << kCriticalSearch : 0) |
         (part.major ? 1U << kStickySearch : 0);
}

/// Whether anything in a sphere may touch a circle round a line.
[[nodiscard]] SALVO_HD inline bool may_touch(const Circle& circle, const Sphere& sphere,
                                             const Ray& line) {
  const Vec3 to_center = sphere.center - line.origin;
  return may_pass_within(to_center, line.direction,
                         sphere.radius + circle.widest_within(length(to_center) + sphere.radius));
}

/// An entity near an aim line, and the line in its frame.
struct AimedEntity {
  Ray local_line;
  PosedEntity entity;
};

/// A hitbox against an aim line, in its entity's frame.
struct Attractor {
  CrossingKey rank;  ///< With gap / along for its distance. The least wins.
  Approach approach;
  Shape shape;
  Vec3 anchor;  ///< Just inside its nearest point.
};

[[nodiscard]] SALVO_HD inline Attractor attractor_of(const AimedEntity& aimed, uint32_t part) {
  const Shape shape = part_shape(aimed.entity, part);
  const Approach approach = approach_to(shape, aimed.local_line);
  return {{approach.gap / approach.along, aimed.entity.state().id, part, 0},
          approach,
          shape,
          nearest_in(inset(shape, approach.along), approach.nearest)};
}

/// When a part's anchor is occluded, this many other points are tried: 16 round its outline, and
/// its centre.
inline constexpr uint32_t kOutlinePoints = 17;

/// In the entity's frame. `frame` is the aim's.
[[nodiscard]] SALVO_HD inline Vec3 outline_point(const AimFrame& frame, const AimedEntity& aimed,
                                                 const Attractor& attractor, uint32_t n) {
  constexpr uint32_t kSides = kOutlinePoints - 1;
  const Shape inner = inset(attractor.shape, attractor.approach.along);
  if (n == kSides) return inner.pose.position;
  const SinCos side = sincos_degrees(static_cast<float>(n) * (360.0F / kSides));
  const Vec3 outward =
      rotate(inverse(aimed.entity.pose.rotation), frame.right * side.cos + frame.above * side.sin);
  return nearest_in(inner, inner.pose.position + outward * (2 * bounding_radius(inner)));
}

/// The point as far from `from` toward `to` as stays inside the circle.
[[nodiscard]] SALVO_HD inline Vec3 last_within(const Circle& circle, const Ray& line, Vec3 from,
                                               Vec3 to) {
  if (circle.touches(approach_to_point(to, line))) return to;
  SALVO_UNROLL_IN_LANES
  for (int halving = 0; halving < 10; ++halving) {
    const Vec3 middle = lerp(from, to, 0.5F);
    const bool is_inside = circle.touches(approach_to_point(middle, line));
    from = choose(is_inside, middle, from);
    to = choose(is_inside, to, middle);
  }
  return from;
}

/// From the origin of `line` toward a point in the entity's frame.
[[nodiscard]] SALVO_HD inline Vec3 direction_toward(const Ray& line, const AimedEntity& aimed,
                                                    Vec3 point) {
  return without_negative_zero(
      unit_or(rotate(aimed.entity.pose.rotation, point - aimed.local_line.origin), line.direction));
}

/// The ray that way, which ends where it hits the part: at infinity if it does not.
[[nodiscard]] SALVO_HD inline Ray probe_toward(const Ray& line, const AimedEntity& aimed,
                                               const Attractor& attractor, Vec3 point) {
  Ray probe = line;
  probe.direction = direction_toward(line, aimed, point);
  probe.end =
      first_inside(intersect_shape(attractor.shape, to_local(aimed.entity.pose, probe)), probe);
  return probe;
}

/// The searches for which a probe gets to its part unhindered. For the critical and sticky ones,
/// the entity's other hitboxes are never in the way.
[[nodiscard]] SALVO_HD inline Searches searches_reaching(CrossingList& probe, uint32_t entity,
                                                         uint32_t part) {
  Searches open = kAllSearches;
  CrossingKey after = before_everything();
  for (LookupBudget budget; budget.take();) {
    const Crossing at = probe.next(after);
    if (!at.exists()) break;
    after = at;

    const bool is_own = at.entity == entity && at.role() == Role::kHitbox;
    if (is_own && at.part == part) return open;
    if ((is_own && at.body_part()->yields) || !hinders(probe.scene(), at)) continue;
    if (!is_own) break;
    open &= ~kBodySearches;
  }
  return 0;
}

}  // namespace salvo
