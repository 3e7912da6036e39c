// What the intersect stages need for waves in which some rays are thick.
#pragma once

#include "kernels/pipeline/intersect_stages.h"
#include "kernels/query/touch.h"

namespace salvo {

struct SweepLevel : TraceLevel {
  [[nodiscard]] SALVO_HD Traversal<SweepQuery> begin(uint32_t ray) const {
    const auto [mesh, query] = TraceLevel::begin(ray);
    return {mesh, swept(query, wave.rays.filter(ray).thickness.radius, mesh)};
  }
};

struct SweepFaces : TraceFaces {
  [[nodiscard]] SALVO_HD Traversal<SweepQuery> begin(uint32_t index) const {
    const FaceSearch& search = searches[index];
    SweepQuery query = swept(closest_along(search.ray), search.radius, search.mesh);
    static_cast<MeshQuery&>(query) = TraceFaces::begin(index).query;
    return {search.mesh, query};
  }
};

/// For each part of a round: queues the line from the sphere's centre to a hitbox that it touches.
struct QueueReachLines {
  Wave wave;
  RayQueue lines;
  // For each line.
  QueryFilter* filters;
  RayPart** parts;

  SALVO_HD void operator()(uint32_t index) const {
    RayPart& part = wave.ray_parts[index];
    if (!needs_reach_check(part)) return;
    const uint32_t line = lines.reserve();
    const QueryFilter& filter = wave.rays.filter(part.owner->ray);
    lines.set(line, reach_line(filter, part, wave.rays.rays[part.owner->ray]), line);
    filters[line] = reach_filter(filter);
    parts[line] = &part;
  }
};

/// The responder of such a line.
struct CheckReach {
  Rays rays;  ///< Those of the parts.
  RayPart* const* parts;

  SALVO_HD void operator()(uint32_t line, TriangleHit /*level*/, CrossingList& crossings) const {
    if (!is_hindered(crossings) || crossings.ran_out()) return;
    RayPart& part = *parts[line];
    make_thin(part, rays.filter(part.owner->ray), rays.rays[part.owner->ray]);
  }
};

}  // namespace salvo
