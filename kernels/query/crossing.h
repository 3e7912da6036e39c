// Everything that a ray meets, in one order: by distance, then the level before entities, then by
// entity id, part and triangle.
#pragma once

#include "kernels/scene/query_filter.h"

namespace salvo {

/// Stands for a part's index where a tactical weapon meets an entity's bounds.
inline constexpr uint32_t kBoundsPart = kNone - 1;

struct CrossingKey {
  float distance;
  uint32_t entity;    ///< 0 for the level.
  uint32_t part;      ///< kNone only where nothing was met.
  uint32_t triangle;  ///< kNone on a sphere, capsule or box.
};

[[nodiscard]] SALVO_HD inline bool operator<(const CrossingKey& a, const CrossingKey& b) {
  if (a.distance != b.distance) return a.distance < b.distance;
  if (a.entity != b.entity) return a.entity < b.entity;
  return a.part != b.part ? a.part < b.part : a.triangle < b.triangle;
}

[[nodiscard]] SALVO_HD inline CrossingKey before_everything() { return {-1, 0, 0, 0}; }

struct Crossing : CrossingKey {
  RayInterval interval;  ///< Of the ray's whole line, through a sphere, capsule or box.
  PosedEntity owner;

  [[nodiscard]] SALVO_HD bool exists() const { return part != kNone; }
  [[nodiscard]] SALVO_HD bool is_level() const { return entity == 0; }
  [[nodiscard]] SALVO_HD bool is_face() const { return triangle != kNone; }
  [[nodiscard]] SALVO_HD bool is_bounds() const { return part == kBoundsPart; }

  /// Null for the level and for bounds.
  [[nodiscard]] SALVO_HD const Part* body_part() const {
    return is_level() || is_bounds() ? nullptr : &owner.body().parts[part];
  }

  /// The level is an obstacle.
  [[nodiscard]] SALVO_HD Role role() const {
    if (is_level()) return Role::kObstacle;
    return is_bounds() ? Role::kHitbox : body_part()->role;
  }
};

/// Comes after everything up to `end`.
[[nodiscard]] SALVO_HD inline Crossing no_crossing(float end) {
  return {{end, kNone, kNone, kNone}, {}, {}};
}

[[nodiscard]] SALVO_HD inline Crossing level_crossing(TriangleHit hit) {
  return {{hit.distance, 0, 0, hit.triangle}, {}, {}};
}

/// Which of an entity's parts a ray can meet.
struct Exposure {
  Roles roles;
  bool as_bounds;    ///< Its bounds stand in for its hitboxes.
  bool only_blocks;  ///< Its hitboxes are a teammate's, and stop rays unharmed.
};

[[nodiscard]] SALVO_HD inline bool only_blocks(const QueryFilter& filter,
                                               const EntityState& entity) {
  return is_teammate(filter, entity) && filter.scene->rules.friendly_fire == FriendlyFire::kBlock;
}

[[nodiscard]] SALVO_HD inline Exposure exposure_of(const QueryFilter& filter,
                                                   const EntityState& entity) {
  Roles roles = filter.roles;
  if (is_teammate(filter, entity) && filter.scene->rules.friendly_fire == FriendlyFire::kPass) {
    roles &= ~kHitboxes;
  }
  const bool as_bounds = filter.tactical && (roles & kHitboxes) != 0 &&
                         (entity.body->bounds_given || entity.id == filter.target);
  return {as_bounds ? roles & ~kHitboxes : roles, as_bounds, only_blocks(filter, entity)};
}

/// Finds the first crossing of an entity's part that comes after a given one.
struct ClosestPart {
  CrossingKey after;
  Crossing best;

  /// `ray` and `shape` are in the entity's frame.
  SALVO_HD void enter_shape(const PosedEntity& entity, uint32_t part, const Shape& shape,
                            const Ray& ray, bool passes_from_inside) {
    const RayInterval interval = intersect_shape(shape, ray);
    if (passes_from_inside && interval.entry <= ray.start) return;
    const CrossingKey key{first_inside(interval, ray), entity.state().id, part, kNone};
    if (after < key && key < best) best = {key, interval, entity};
  }

  SALVO_HD void enter_mesh(const QueryFilter& filter, const PosedEntity& entity, uint32_t part,
                           const Ray& ray) {
    const uint32_t id = entity.state().id;
    MeshQuery query = closest_along(to_local(mesh_pose(entity, part), ray));
    query.ray.end = best.distance;
    if (after.distance >= ray.start) {
      query.ray.start = after.distance;
      if (after.entity == id && after.part == part) {
        query.first_triangle = after.triangle + 1;
      } else if (!(after < CrossingKey{after.distance, id, part, 0})) {
        query.first_triangle = kNone;
      }
    }
    const TriangleHit hit = search_mesh(filter, *entity.body().parts[part].mesh, query);
    const CrossingKey key{hit.distance, id, part, hit.triangle};
    if (hit.triangle != kNone && key < best) best = {key, {}, entity};
  }

  /// `ray` is in the entity's frame, and `shape` is the part's.
  SALVO_HD void enter_part(const QueryFilter& filter, const PosedEntity& entity, Exposure exposure,
                           uint32_t part, const Shape& shape, const Ray& ray) {
    if (shape.kind == ShapeKind::kMesh) {
      enter_mesh(filter, entity, part, ray);
    } else {
      const bool is_hitbox = entity.body().parts[part].role == Role::kHitbox;
      enter_shape(entity, part, shape, ray, is_hitbox && exposure.only_blocks);
    }
  }

  SALVO_HD void enter_entity(const QueryFilter& filter, const PosedEntity& entity,
                             const Ray& world_ray) {
    const Exposure exposure = exposure_of(filter, entity.state());
    const Ray ray = to_local(entity.pose, world_ray);
    if (exposure.as_bounds) {
      enter_shape(entity, kBoundsPart, bounds_shape(entity.body(), 1), ray, exposure.only_blocks);
    }
    const Span<const Part> parts = entity.body().parts;
    for (uint32_t part = 0; part < parts.size; ++part) {
      if (may_pass_within(part_center(entity, part) - ray.origin, ray.direction,
                          parts[part].reach) &&
          has_part(entity, part, exposure.roles)) {
        enter_part(filter, entity, exposure, part, part_shape(entity, part), ray);
      }
    }
  }
};

/// The first crossing of any entity's part after `after`, no farther than `end`.
[[nodiscard]] SALVO_HD_CALLED inline Crossing next_part(const QueryFilter& filter, const Ray& ray,
                                                        const CrossingKey& after, float end) {
  ClosestPart closest{after, no_crossing(end)};
  const RayAabbTest<float> test{ray.origin, finite_inverse(ray.direction)};
  const float start = max(ray.start, after.distance);
  for_each_entity(
      filter, [&](const Aabb& box) { return test.reaches(box, start, closest.best.distance); },
      [&](const PosedEntity& entity) { closest.enter_entity(filter, entity, ray); });
  return closest.best;
}

/// A ray's nearest triangle of the level, and its nearest part that is no farther. Each backend
/// finds these in its own way, for many rays at once; most rays need nothing more.
struct FirstCrossings {
  TriangleHit level;
  Crossing part;
};

[[nodiscard]] SALVO_HD inline FirstCrossings first_crossings(const QueryFilter& filter,
                                                             const Ray& ray, TriangleHit level) {
  return {level, next_part(filter, ray, before_everything(), level.distance)};
}

[[nodiscard]] SALVO_HD inline FirstCrossings first_crossings(const QueryFilter& filter,
                                                             const Ray& ray) {
  return first_crossings(filter, ray, search_level(filter, closest_along(ray)));
}

/// Steps through a ray's crossings. A copy looks ahead without disturbing the original.
class CrossingCursor {
 public:
  SALVO_HD CrossingCursor(const QueryFilter& filter, const Ray& ray, const FirstCrossings& first)
      : filter_(&filter), ray_(&ray), level_(first.level) {
    settle(first.part);
  }

  [[nodiscard]] SALVO_HD const Crossing& current() const { return current_; }

  SALVO_HD void advance() {
    if (current_.is_level()) level_ = search_level(*filter_, closest_after(*ray_, level_));
    settle(next_part(*filter_, *ray_, current_, level_.distance));
  }

 private:
  SALVO_HD void settle(const Crossing& part) {
    const bool level_first = level_.triangle != kNone && level_.distance <= part.distance;
    current_ = level_first ? level_crossing(level_) : part;
  }

  const QueryFilter* filter_;
  const Ray* ray_;
  TriangleHit level_;
  Crossing current_;
};

}  // namespace salvo
