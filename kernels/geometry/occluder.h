// An occlusion query that prefers a large triangle, whose shadow spares other rays from its origin.
#pragma once

#include "kernels/geometry/mesh.h"

namespace salvo {

/// An any-hit query. It ends early only at a triangle whose shadow has `enough_area` at the ray's
/// end, and otherwise finds the one with the largest shadow.
struct OccluderQuery : MeshQuery {
  float enough_area;
};

/// Roughly the area of a triangle's shadow at `end`, on a ray that hits it at `distance`.
template <class F>
[[nodiscard]] SALVO_HD inline F shadow_area(F flat_area, F distance, float end) {
  const F growth = F(end) / fast_max(distance, F(1e-6F * end + 1e-30F));
  return F(0.5F) * abs(flat_area) * growth * growth;
}

struct LargestOccluder {
  static constexpr bool kIsThick = false;

  ShearedRay ray;
  RayInterval span;
  float enough_area;
  float area;  ///< Of the best one's shadow; negative if there is none.
  TriangleHit best;

  [[nodiscard]] SALVO_HD Vec3 origin() const { return ray.origin; }
  [[nodiscard]] SALVO_HD RayInterval interval() const { return span; }
  [[nodiscard]] SALVO_HD bool is_satisfied() const { return area >= enough_area; }

  SALVO_HD void enter(const Triangle& triangle, uint32_t index) {
    const auto [distance, met, flat_area] = intersect_triangle(ray, triangle);
    if (!met || !(distance >= span.entry && distance <= span.exit)) return;
    const float own_area = shadow_area(flat_area, distance, span.exit);
    if (own_area <= area) return;
    area = own_area;
    best = {distance, index};
  }
};

[[nodiscard]] SALVO_HD inline LargestOccluder collector_of(const OccluderQuery& query) {
  const Ray& ray = query.ray;
  return {sheared(ray.origin, ray.direction),
          {ray.start, ray.end},
          query.enough_area,
          -1,
          {ray.end, kNone}};
}

}  // namespace salvo
