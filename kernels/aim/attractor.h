// Finds the hitbox that an aim is drawn to: the nearest in a circle that a straight ray can reach.
#pragma once

#include "kernels/aim/frame.h"
#include "kernels/geometry/approach.h"
#include "kernels/query/surface.h"

namespace salvo {

/// One of a weapon's circles.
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

/// A hitbox that touches a circle and can be reached.
struct Attractor {
  CrossingKey rank;  ///< With gap / along for its distance. The least wins.
  Approach approach;
  Pose entity_pose;
  Shape shape;     ///< In the entity's frame, as is `approach.nearest`.
  Vec3 direction;  ///< A ray this way hits it.

  [[nodiscard]] SALVO_HD bool exists() const { return rank.part != kNone; }
};

enum class Wanted : uint8_t { kAnyPart, kCriticalPart, kMajorPart };

/// Searches round one aim line, which is as long as the weapon's range.
class AttractorSearch {
 public:
  SALVO_HD AttractorSearch(const QueryFilter& filter, const Ray& line)
      : filter_(filter), line_(line) {
    filter_.tactical = false;
  }

  [[nodiscard]] SALVO_HD const QueryFilter& filter() const { return filter_; }

  [[nodiscard]] SALVO_HD_CALLED Attractor best(const Circle& circle, Wanted wanted) {
    Attractor best{{kInfinity, kNone, kNone, 0}, {}, {}, {}, {}};
    if (circle.slope == 0) return best;
    const RayAabbTest<float> test{line_.origin, finite_inverse(line_.direction)};
    const auto is_near = [&](const Aabb& box) {
      const float margin = circle.widest_within(length(reach_from(box, line_.origin)));
      return test.reaches(box, 0, circle.falloff_range, margin);
    };
    for_each_entity(filter_, is_near, [&](const PosedEntity& entity) {
      if (!is_teammate(filter_, entity.state())) consider(entity, circle, wanted, best);
    });
    return best;
  }

 private:
  /// When a part's nearest point is covered, this many points round its outline are tried.
  static constexpr uint32_t kOutlinePoints = 16;

  SALVO_HD void consider(const PosedEntity& entity, const Circle& circle, Wanted wanted,
                         Attractor& best) {
    const Ray line = to_local(entity.pose, line_);
    const Span<const Part> parts = entity.body().parts;
    for (uint32_t index = 0; index < parts.size; ++index) {
      const Part& part = parts[index];
      if ((wanted == Wanted::kCriticalPart && !part.critical) ||
          (wanted == Wanted::kMajorPart && !part.major) || part.mesh != nullptr ||
          !has_part(entity, index, kHitboxes)) {
        continue;
      }
      const Vec3 to_center = part_center(entity, index) - line.origin;
      const float reach = part.reach + circle.widest_within(length(to_center) + part.reach);
      if (!may_pass_within(to_center, line.direction, reach)) continue;

      Attractor next{{}, {}, entity.pose, part_shape(entity, index), {}};
      next.approach = approach_to(next.shape, line);
      if (!circle.touches(next.approach)) continue;
      next.rank = {next.approach.gap / next.approach.along, entity.state().id, index, 0};
      if (next.rank < best.rank && find_direction(next, line, circle, wanted)) best = next;
    }
  }

  /// Tries the part's nearest point, and then others of it inside the circle. Of those that can be
  /// reached, it takes the nearest to the aim.
  [[nodiscard]] SALVO_HD bool find_direction(Attractor& target, const Ray& line,
                                             const Circle& circle, Wanted wanted) {
    const Shape inner = inset(target.shape, target.approach.along);
    const Vec3 anchor = nearest_in(inner, target.approach.nearest);
    if (aim_at(target, anchor, line, wanted)) return true;

    const AimFrame frame = frame_of(filter_.scene->rules.space, line_.direction);
    float least_gap = kInfinity;
    for (uint32_t n = 0; n <= kOutlinePoints; ++n) {
      Vec3 point = inner.pose.position;
      if (n < kOutlinePoints) {
        const SinCos side = sincos_degrees(static_cast<float>(n) * (360.0F / kOutlinePoints));
        const Vec3 outward = rotate(inverse(target.entity_pose.rotation),
                                    frame.right * side.cos + frame.above * side.sin);
        point = nearest_in(inner, point + outward * (2 * bounding_radius(inner)));
      }
      point = last_within(circle, line, anchor, point);
      const Approach approach = approach_to_point(point, line);
      if (approach.gap < least_gap && circle.touches(approach) &&
          aim_at(target, point, line, wanted)) {
        least_gap = approach.gap;
        target.approach = approach;
      }
    }
    return least_gap < kInfinity;
  }

  /// The point as far from `from` toward `to` as stays inside the circle.
  [[nodiscard]] SALVO_HD static Vec3 last_within(const Circle& circle, const Ray& line, Vec3 from,
                                                 Vec3 to) {
    if (circle.touches(approach_to_point(to, line))) return to;
    for (int halving = 0; halving < 10; ++halving) {
      const Vec3 middle = lerp(from, to, 0.5F);
      (circle.touches(approach_to_point(middle, line)) ? from : to) = middle;
    }
    return from;
  }

  /// Sets the target's direction if a ray toward `point`, in the entity's frame, reaches it.
  [[nodiscard]] SALVO_HD_CALLED bool aim_at(Attractor& target, Vec3 point, const Ray& line,
                                            Wanted wanted) {
    Ray ray = line_;
    ray.direction = without_negative_zero(
        unit_or(rotate(target.entity_pose.rotation, point - line.origin), line_.direction));
    ray.end = first_inside(intersect_shape(target.shape, to_local(target.entity_pose, ray)), ray);
    if (ray.end == kInfinity || is_behind_last_cover(ray)) return false;

    CrossingCursor cursor(filter_, ray, first_crossings(filter_, ray));
    for (SearchAllowance allowance; cursor.current().exists() && allowance.take();
         cursor.advance()) {
      const Crossing& at = cursor.current();
      if (at.entity == target.rank.entity && at.role() == Role::kHitbox) {
        if (at.part == target.rank.part) {
          target.direction = ray.direction;
          return true;
        }
        if (wanted != Wanted::kAnyPart || at.body_part()->yields) continue;
      }
      if (hinders(filter_, at)) {
        if (at.is_level()) last_cover_ = at.triangle;
        return false;
      }
    }
    return false;
  }

  /// A hidden player's parts are mostly behind one triangle, and testing it saves a search.
  [[nodiscard]] SALVO_HD bool is_behind_last_cover(const Ray& ray) const {
    if (last_cover_ == kNone) return false;
    ClosestTriangle closest = ClosestTriangle::of(any_along(ray));
    closest.enter(triangle_of(*filter_.scene->level, last_cover_), last_cover_);
    return closest.has_hit();
  }

  QueryFilter filter_;
  Ray line_;
  uint32_t last_cover_ = kNone;
};

}  // namespace salvo
