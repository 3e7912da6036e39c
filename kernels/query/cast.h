// Raw rays, which hit the level and parts of the roles asked for, whatever they are made of.
#pragma once

#include "kernels/query/touch.h"

namespace salvo {

inline constexpr float kMissDistance = -1;

struct CastQuery {
  Moment moment;
  IndexRange ignore;
  float min_distance;
  float range;  ///< For all rays, unless they have their own.
  bool any_hit;
  Roles roles = kHitboxes | kObstacles;  ///< Of the parts that rays hit.
  float radius = 0;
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

[[nodiscard]] SALVO_HD inline QueryFilter filter_of(const SceneView& scene,
                                                    const CastQuery& query) {
  QueryFilter filter{&scene, query.moment, query.roles};
  filter.ignore = ids_of(scene, query.ignore);
  filter.thickness = {query.radius, query.radius};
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
SALVO_HD inline void write_any_hit(bool is_hit, const CastColumns& columns, uint32_t index) {
  columns.distances[index] = is_hit ? 0 : kMissDistance;
}

SALVO_HD inline void write_closest_hit(const QueryFilter& filter, const Ray& ray,
                                       const Crossing& hit, const CastColumns& columns,
                                       uint32_t index) {
  const bool is_hit = hit.exists();
  const Vec3 normal = is_hit ? reported_touch(filter, hit, ray).normal : Vec3{};
  columns.distances[index] = is_hit ? hit.distance : kMissDistance;
  columns.entities[index] = is_hit ? hit.entity : 0;
  columns.parts[index] = is_hit ? hit.part : 0;
  columns.triangles[index] = hit.is_face() ? hit.triangle : 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    columns.normals[3 * uint64_t{index} + axis] = normal[axis];
  }
}

}  // namespace salvo
