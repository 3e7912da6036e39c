// Raw rays, which meet the level, hitboxes and obstacles, whatever they are made of.
#pragma once

#include "kernels/query/surface.h"

namespace salvo {

inline constexpr float kMissDistance = -1;

struct CastQuery {
  Moment moment;
  IndexRange ignore;
  float min_distance;
  float range;  ///< For all rays, unless they have their own.
  bool any_hit;
};

/// A request's columns. For an any-hit query only `distances` is written.
struct CastColumns {
  const float* rays;    ///< Origin and direction, six numbers a ray.
  const float* ranges;  ///< One a ray, or null.
  float* distances;
  uint32_t* entities;
  uint32_t* parts;
  uint32_t* triangles;
  float* normals;  ///< Three numbers a ray.
};

[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene, const CastQuery& query,
                                                    MeshSearch search) {
  QueryFilter filter{&scene, search, query.moment, kHitboxes | kObstacles};
  filter.ignore = ids_of(scene, query.ignore);
  return filter;
}

[[nodiscard]] SALVO_HD inline Ray cast_ray(const CastQuery& query, const CastColumns& columns,
                                           uint32_t index) {
  const float* numbers = columns.rays + 6 * uint64_t{index};
  return {{numbers[0], numbers[1], numbers[2]},
          query.min_distance,
          unit(Vec3{numbers[3], numbers[4], numbers[5]}),
          columns.ranges != nullptr ? columns.ranges[index] : query.range};
}

/// Which hit an any-hit search finds depends on the BVH, so the answer is only that there is one.
[[nodiscard]] SALVO_HD inline float any_hit_distance(const QueryFilter& filter, const Ray& ray,
                                                     TriangleHit level) {
  const bool met =
      level.triangle != kNone || next_part(filter, ray, before_everything(), ray.end).exists();
  return met ? 0 : kMissDistance;
}

SALVO_HD inline void write_closest_hit(const QueryFilter& filter, const Ray& ray,
                                       const FirstCrossings& first, const CastColumns& columns,
                                       uint32_t index) {
  const CrossingCursor cursor(filter, ray, first);
  const Crossing& hit = cursor.current();
  const bool met = hit.exists();
  columns.distances[index] = met ? hit.distance : kMissDistance;
  columns.entities[index] = met ? hit.entity : 0;
  columns.parts[index] = met ? hit.part : 0;
  columns.triangles[index] = hit.is_face() ? hit.triangle : 0;
  const Vec3 normal = met ? normal_at(filter, hit, ray) : Vec3{};
  for (uint32_t axis = 0; axis < 3; ++axis)
    columns.normals[3 * uint64_t{index} + axis] = normal[axis];
}

/// Finishes a ray whose search of the level is done.
SALVO_HD inline void finish_cast(const QueryFilter& filter, const CastQuery& query, const Ray& ray,
                                 TriangleHit level, const CastColumns& columns, uint32_t index) {
  if (query.any_hit) {
    columns.distances[index] = any_hit_distance(filter, ray, level);
  } else {
    write_closest_hit(filter, ray, first_crossings(filter, ray, level), columns, index);
  }
}

}  // namespace salvo
