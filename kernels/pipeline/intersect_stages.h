// The stages that intersect a wave with its scenes. Only these traverse a BVH.
#pragma once

#include "kernels/geometry/occluder.h"
#include "kernels/pipeline/wave.h"

namespace salvo {

/// One traversal. `mesh` is null for a scene without a level.
template <class Query>
struct Traversal {
  const MeshView* mesh;
  Query query;
};

// A tracing stage is not a functor: it names each traversal with `begin(index)`, and takes its
// result with `finish(index, hit)`, which returns whether to begin again. The backend traverses.
// `taken()` is a zero, where the trace kernel's warps count the indices that they claim.

/// For each ray of round 0.
struct TraceLevel {
  Wave wave;

  [[nodiscard]] SALVO_HD uint32_t* taken() const { return wave.rays_taken; }

  [[nodiscard]] SALVO_HD Traversal<MeshQuery> begin(uint32_t ray) const {
    return {wave.rays.filter(ray).scene->level,
            {wave.rays.rays[ray], 0, wave.kind == RayKind::kOcclusion}};
  }

  SALVO_HD bool finish(uint32_t ray, TriangleHit hit) const {
    wave.level_hits[ray] = hit;
    if (wave.parts == nullptr) return false;
    wave.parts[ray] = nullptr;
    if (wave.kind == RayKind::kClosestHit) {
      // In the rays' own order, which keeps a shot's pellets in one warp.
      wave.entity_searches[ray] = {ray, -1, hit.distance};
    } else if (hit.triangle == kNone) {
      wave.entity_searches.push({ray, -1, hit.distance});
    }
    return false;
  }
};

/// The same for RayKind::kLargeOcclusion.
struct TraceOccluders : TraceLevel {
  [[nodiscard]] SALVO_HD Traversal<OccluderQuery> begin(uint32_t ray) const {
    const QueryFilter& filter = wave.rays.filter(ray);
    return {filter.scene->level, {any_along(wave.rays.rays[ray]), filter.occluder_area}};
  }
};

/// For each face search of a later round.
struct TraceFaces {
  Wave wave;
  FaceSearch* searches;

  [[nodiscard]] SALVO_HD uint32_t* taken() const { return wave.rays_taken; }

  [[nodiscard]] SALVO_HD Traversal<MeshQuery> begin(uint32_t index) const {
    const FaceSearch& search = searches[index];
    const FaceList faces = *search.faces;
    MeshQuery query = closest_along(search.ray);
    query.ray.start = max(query.ray.start, faces.unknown_from);
    if (faces.count > 0 && faces.hits[faces.count - 1].distance == query.ray.start) {
      query.first_triangle = faces.hits[faces.count - 1].triangle + 1;
    }
    return {search.mesh, query};
  }

  SALVO_HD bool finish(uint32_t index, TriangleHit hit) const {
    FaceSearch& search = searches[index];
    FaceList& faces = *search.faces;
    const bool is_hit = hit.triangle != kNone;
    faces.unknown_from = is_hit ? hit.distance : just_past(hit.distance);
    if (is_hit) {
      search.room[faces.count++] = hit;
      if (--search.more > 0) return true;
    }
    if (search.level_of != nullptr) wave.queue_entity_search(*search.level_of);
    return false;
  }
};

template <class Stage>
concept TracingStage = requires(const Stage& stage) { stage.begin(0); };

/// Runs a tracing stage for one index, with `search(mesh, query)` to traverse.
template <TracingStage Stage, class Search>
SALVO_HD inline void trace_one(const Stage& stage, uint32_t index, Search search) {
  for (bool again = true; again;) {
    const auto [mesh, query] = stage.begin(index);
    again = stage.finish(
        index, mesh != nullptr ? search(*mesh, query) : TriangleHit{query.ray.end, kNone});
  }
}

/// For each entity search: the broad phase, through the entities' BVH.
struct FindEntities {
  Wave wave;

  SALVO_HD void operator()(uint32_t index) const {
    const EntitySearch search = wave.entity_searches[index];
    const Ray ray = wave.rays.rays[search.ray];
    const RayPart* const listed = wave.parts[search.ray];
    const RayAabbTest<float> test(ray.origin, finite_inverse(ray.direction),
                                  wave.rays.filter(search.ray).thickness.largest());
    const float start = max(ray.start, search.from);
    for_each_unposed(
        wave.rays.filter(search.ray),
        [&](const Aabb& box) { return test.reaches(box, start, search.to); },
        [&](Track track, float fraction, const Aabb& /*bounds*/) {
          for (const RayPart* part = listed; part != nullptr; part = part->next) {
            if (part->owner->track.from == track.from) return;
          }
          if (RayEntity* entity = wave.entities.append()) {
            entity->track = track;
            entity->fraction = fraction;
            entity->ray = search.ray;
          }
        });
  }
};

/// Calls `visit(first, bits)` with a bit for each part from `first` on that passes `test(part)`, 32
/// parts at a time and the last ones first. A warp's lanes thus test together.
template <class Test, class Visit>
SALVO_HD inline void for_each_part_group(const BodyView& body, Test test, Visit visit) {
  for (uint32_t end = body.parts.size; end > 0;) {
    const uint32_t first = end - fewer(end, 32);
    uint32_t bits = 0;
    for (; end > first; --end) bits = bits << 1U | (test(end - 1) ? 1U : 0U);
    visit(first, bits);
  }
}

/// For each entity found: poses it, and culls its parts by their bounding spheres.
struct PoseEntities {
  Wave wave;

  SALVO_HD void operator()(uint32_t index) const {
    RayEntity& found = wave.entities[index];
    const PosedEntity entity = posed(found.track, found.fraction);
    const Ray ray = to_local(entity.pose, wave.rays.rays[found.ray]);
    const Exposure exposure = exposure_of(wave.rays.filter(found.ray), entity.state());

    const RayPart* parts = nullptr;
    const auto add = [&](uint32_t part) {
      RayPart* const added = wave.ray_parts.append();
      if (added == nullptr) return;
      added->part = part;
      added->owner = &found;
      added->next_of_owner = parts;
      if (part != kBoundsPart) parts = added;
    };
    if (exposure.as_bounds) add(kBoundsPart);
    const PartSpheres spheres(entity);
    for_each_part_group(
        entity.body(),
        [&](uint32_t part) { return may_cross(spheres[part], ray, exposure.thickness); },
        [&](uint32_t first, uint32_t bits) {
          for (; bits != 0; bits ^= 1U << highest_bit(bits)) {
            const uint32_t part = first + highest_bit(bits);
            if (has_part(entity, part, exposure.roles)) add(part);
          }
        });
    found = {entity, parts, found.ray};
  }
};

/// For each part that is left: the narrow phase.
struct IntersectParts {
  Wave wave;

  SALVO_HD void operator()(uint32_t index) const {
    RayPart& part = wave.ray_parts[index];
    const RayEntity entity = *part.owner;
    RayPart result = intersect_part(
        entity, exposure_of(wave.rays.filter(entity.ray), entity.state()), part.part,
        part_or_bounds_shape(entity, part.part), to_local(entity.pose, wave.rays.rays[entity.ray]));
    result.owner = part.owner;
    result.next_of_owner = part.next_of_owner;
    part = result;
    if (may_be_hit(result)) link_in(&wave.parts[entity.ray], &part);
  }
};

}  // namespace salvo
