#include "host/backends/reference/plain_tracer.h"

#include <utility>

namespace salvo {

KnownCrossings PlainTracer::list_crossings(const QueryFilter& filter, const Ray& ray, Depth depth,
                                           Memory memory) const {
  const FaceList level =
      list_faces(filter.scene->level, ray, filter.thickness.radius, depth, memory);
  RayPart* parts = nullptr;
  const RayAabbTest<float> test(ray.origin, finite_inverse(ray.direction),
                                filter.thickness.largest());
  const float end = min(depth.end, level.unknown_from);
  const auto is_near = [&](const Aabb& box) { return test.reaches(box, ray.start, end); };

  for_each_entity(filter, is_near, [&](const PosedEntity& entity) {
    auto* const owner = memory.new_object<RayEntity>(RayEntity{entity});
    const Exposure exposure = exposure_of(filter, entity.state());
    const Ray local_ray = to_local(entity.pose, ray);
    const auto add = [&](uint32_t index) {
      auto* const part = memory.new_object<RayPart>(
          intersect_part(entity, exposure, index, part_or_bounds_shape(entity, index), local_ray));
      part->owner = owner;
      if (part->is_mesh) {
        part->faces =
            list_faces(part->body_part()->mesh, to_mesh(*part, ray), part->radius, depth, memory);
      }
      if (needs_reach_check(*part) &&
          trace(reach_filter(filter), reach_line(filter, *part, ray), is_hindered))
        make_thin(*part, filter, ray);
      if (index != kBoundsPart) part->next_of_owner = std::exchange(owner->parts, part);
      if (may_be_hit(*part)) part->next = std::exchange(parts, part);
    };
    if (exposure.as_bounds) add(kBoundsPart);
    const PartSpheres spheres(entity);
    for (uint32_t part = entity.body().parts.size; part-- > 0;) {
      if (may_cross(spheres[part], local_ray, filter.thickness) &&
          has_part(entity, part, exposure.roles))
        add(part);
    }
  });
  return {level, parts, end};
}

FaceList PlainTracer::list_faces(const MeshView* mesh, Ray ray, float radius, Depth depth,
                                 Memory memory) const {
  ray.end = depth.end;
  auto* const hits = memory.allocate_object<TriangleHit>(depth.faces);
  for (uint32_t count = 0; count < depth.faces; ++count) {
    SweepQuery sweep = swept(closest_along(ray), radius, mesh);
    MeshQuery& query = sweep;
    if (count > 0) query = closest_after(ray, hits[count - 1]);
    hits[count] = {ray.end, kNone};
    if (mesh != nullptr) hits[count] = radius > 0 ? search(*mesh, sweep) : search_(*mesh, query);
    if (hits[count].triangle == kNone) return {hits, count, just_past(ray.end)};
  }
  return {hits, depth.faces, hits[depth.faces - 1].distance};
}

}  // namespace salvo
