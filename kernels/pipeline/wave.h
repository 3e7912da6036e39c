// A wave of rays on its way round the pipeline's loop: advance, intersect, respond.
//
// Round 0 finds each ray's first hit on the level, and the parts of the entities in front of it.
// That settles most rays. One that needs more stays open, and later rounds search farther along it.
#pragma once

#include "kernels/pipeline/queue.h"
#include "kernels/query/surface.h"

namespace salvo {

enum class RayKind : uint8_t {
  kClosestHit,
  /// Round 0 stops at any triangle of the level, and looks for entities only if there is none.
  kOcclusion,
  /// The same, but a triangle near the origin is preferred, because it casts a larger shadow.
  kNearOcclusion,
  /// The same, but the search goes on until a shadow has the filter's `occluder_area`.
  kLargeOcclusion,
};

/// Rays from any number of scenes. What else a stage keeps for a ray is in arrays beside these.
struct Rays {
  /// SIMD searches read this many rays past the last.
  static constexpr uint32_t kPadding = 16;

  const QueryFilter* filters;
  Ray* rays;
  uint32_t* filter_indices;
  bool may_be_thick = false;
  /// Whether to count hitboxes that thick rays touch through a wall, and so save a wave.
  bool may_overreach = false;

  [[nodiscard]] SALVO_HD const QueryFilter& filter(uint32_t ray) const {
    return filters[filter_indices[ray]];
  }

  SALVO_HD void set(uint32_t index, const Ray& ray, uint32_t filter) const {
    rays[index] = ray;
    filter_indices[index] = filter;
  }
};

struct RayQueue : Rays, Slots {
  /// Returns its index, or kNone.
  SALVO_HD uint32_t push(const Ray& ray, uint32_t filter) const {
    const uint32_t index = reserve();
    if (index != kNone) set(index, ray, filter);
    return index;
  }
};

/// A ray that needs another round.
struct OpenRay {
  uint32_t ray;
  float entities_to;
  FaceList level;
  Horizon wanted;
};

/// Asks for the entities whose AABBs a ray reaches between two distances.
struct EntitySearch {
  uint32_t ray;
  float from, to;
};

/// Asks for up to `more` further faces of one mesh.
struct FaceSearch {
  Ray ray;  ///< In the mesh's own coordinates.
  const MeshView* mesh;
  FaceList* faces;
  TriangleHit* room;  ///< The same array as `faces->hits`.
  OpenRay* level_of;  ///< Null for a mesh part.
  uint32_t more;
  float radius;
};

struct Wave {
  Rays rays;
  RayKind kind;
  TriangleHit* level_hits;  ///< For each ray, from round 0.
  RayPart** parts;          ///< For each ray. Null if no ray can hit an entity.

  // This round's. What they hold stays until the wave ends.
  uint32_t* rays_taken;
  Queue<EntitySearch> entity_searches;
  Queue<RayEntity> entities;
  Queue<RayPart> ray_parts;

  [[nodiscard]] SALVO_HD RayPart* parts_of(uint32_t ray) const {
    return parts != nullptr ? parts[ray] : nullptr;
  }

  /// What round 0 found out.
  [[nodiscard]] SALVO_HD OpenRay after_first_round(uint32_t ray) const {
    const TriangleHit hit = level_hits[ray];
    const bool is_hit = hit.triangle != kNone;
    OpenRay open{ray, hit.distance, {level_hits + ray, is_hit ? 1U : 0U, hit.distance}};
    if (!is_hit) open.level.unknown_from = just_past(hit.distance);
    if (is_hit && kind != RayKind::kClosestHit) open = {ray, -1, {}};
    if (parts == nullptr) open.entities_to = kInfinity;
    return open;
  }

  /// Asks for the entities that a ray wants, as far as the level in front of them is known.
  SALVO_HD void queue_entity_search(OpenRay& open) const {
    const float to = min(open.wanted.entities, open.level.unknown_from);
    if (to <= open.entities_to || to < 0) return;
    entity_searches.push({open.ray, open.entities_to, to});
    open.entities_to = to;
  }
};

/// For each open ray: queues the searches that it wants.
struct Advance {
  Wave wave;
  Queue<OpenRay> open_rays;
  Queue<FaceSearch> face_searches;
  Queue<TriangleHit> faces;
  uint32_t more_faces;  ///< The most to find on each mesh.
  bool to_the_end;      ///< Whether to search the whole ray, whatever it wants.

  SALVO_HD void operator()(uint32_t index) const {
    OpenRay& open = open_rays[index];
    Ray ray = wave.rays.rays[open.ray];
    if (to_the_end)
      open.wanted = {max(open.wanted.faces, ray.end), max(open.wanted.entities, ray.end)};
    ray.end = open.wanted.faces;

    if (open.level.unknown_from <= ray.end) {
      extend(open.level, ray, wave.rays.filter(open.ray).scene->level, &open,
             wave.rays.filter(open.ray).thickness.radius);
    } else {
      wave.queue_entity_search(open);
    }
    for (RayPart* part = wave.parts_of(open.ray); part != nullptr; part = part->next) {
      if (part->is_mesh && part->faces.unknown_from <= ray.end) {
        extend(part->faces, to_mesh(*part, ray), part->body_part()->mesh, nullptr, part->radius);
      }
    }
  }

  SALVO_HD void extend(FaceList& list, const Ray& ray, const MeshView* mesh, OpenRay* level_of,
                       float radius) const {
    TriangleHit* const room = faces.append(list.count + more_faces);
    if (room == nullptr) return;
    for (uint32_t n = 0; n < list.count; ++n) room[n] = list.hits[n];
    list.hits = room;
    face_searches.push({ray, mesh, &list, room, level_of, more_faces, radius});
  }
};

/// For each ray of round 0, or each open ray of a later one: calls
/// `responder(ray, level_hit, crossings)`, which must change nothing if the crossings ran out. The
/// ray then stays open.
template <class Responder>
struct Respond {
  Responder responder;
  Wave wave;
  uint32_t first_ray;        ///< The wave's, among all that the responder knows.
  const OpenRay* open_rays;  ///< Null in round 0.
  Queue<OpenRay> still_open;

  SALVO_HD void operator()(uint32_t index) const {
    OpenRay open = open_rays != nullptr ? open_rays[index] : wave.after_first_round(index);
    CrossingList crossings(wave.rays.filter(open.ray), wave.rays.rays[open.ray],
                           {open.level, wave.parts_of(open.ray), open.entities_to});
    responder(first_ray + open.ray, wave.level_hits[open.ray], crossings);
    if (!crossings.ran_out()) return;
    open.wanted = crossings.wanted();
    still_open.push(open);
  }
};

}  // namespace salvo
