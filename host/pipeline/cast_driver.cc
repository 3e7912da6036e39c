#include "host/pipeline/driver.h"

#include <algorithm>
#include <span>

namespace salvo {
namespace {

/// Consecutive rays of one task.
struct CastPart {
  const CastTask* task;
  const SceneView* scene;
  IndexRange rays;
};

/// Parts that go through the stages together. All are any-hit, or none is.
struct CastPiece {
  IndexRange parts;
  uint32_t rays;
  bool any_hit;
};

/// Calls `visit(host_column, column, count)` for each column of results that a part has.
template <class Visit>
void for_each_result_column(const CastPart& part, CastColumns& columns, Visit visit) {
  const CastColumns& host = part.task->columns;
  const size_t first = part.rays.first;
  const size_t count = part.rays.count;
  visit(host.distances + first, columns.distances, count);
  if (part.task->query.any_hit) return;
  visit(host.entities + first, columns.entities, count);
  visit(host.parts + first, columns.parts, count);
  visit(host.triangles + first, columns.triangles, count);
  visit(host.normals + 3 * first, columns.normals, 3 * count);
}

CastColumns place_columns(Executor& executor, const CastPart& part) {
  const CastColumns& host = part.task->columns;
  const size_t first = part.rays.first;
  CastColumns columns{executor.readable(host.rays + 6 * first, 6 * size_t{part.rays.count})};
  if (host.ranges != nullptr)
    columns.ranges = executor.readable(host.ranges + first, part.rays.count);
  for_each_result_column(part, columns, [&](auto* on_host, auto*& column, size_t count) {
    column = executor.writable(on_host, count);
  });
  return columns;
}

void cast_piece(Wavefront& wavefront, const CastPiece& piece, std::span<const CastPart> parts) {
  Executor& executor = wavefront.executor();
  const Executor::Input<CastSlice> room = executor.input<CastSlice>(parts.size());
  for (uint32_t n = 0, first = 0; n < parts.size(); first += parts[n++].rays.count) {
    room.on_host[n] = {parts[n].scene, parts[n].task->query, place_columns(executor, parts[n]),
                       first};
  }
  const Span<const CastSlice> slices{room.for_stages, piece.parts.count};
  auto* const filters = wavefront.take<QueryFilter>(parts.size());
  const Rays rays = wavefront.rays(filters, piece.rays);

  wavefront.for_each(SpawnCasts{slices, filters, rays}, {piece.rays});
  wavefront.trace(rays, {piece.rays}, piece.any_hit ? RayKind::kOcclusion : RayKind::kClosestHit,
                  kAllRoles, AnswerCast{slices, rays.filter_indices});

  for (size_t n = 0; n < parts.size(); ++n) {
    for_each_result_column(parts[n], room.on_host[n].columns,
                           [&](auto* on_host, auto* column, size_t count) {
                             executor.copy_out(on_host, column, count);
                           });
  }
}

}  // namespace

void run_casts(Executor& executor, Headroom& headroom, const std::vector<CastTask>& tasks) {
  const WorkSizes sizes = executor.sizes();
  std::vector<CastPart> parts;
  std::vector<CastPiece> pieces;
  size_t cost = 0;
  for (const bool any_hit : {false, true}) {
    for (const CastTask& task : tasks) {
      if (task.query.any_hit != any_hit || task.ray_count == 0) continue;
      const SceneView* const scene = executor.place(*task.scene);
      for (uint32_t first = 0, count = 0; first < task.ray_count; first += count) {
        if (pieces.empty() || !sizes.mixes_tasks || pieces.back().any_hit != any_hit ||
            pieces.back().rays == sizes.piece_cost) {
          pieces.push_back({{static_cast<uint32_t>(parts.size()), 0}, 0, any_hit});
        }
        count = std::min(task.ray_count - first, sizes.piece_cost - pieces.back().rays);
        parts.push_back({&task, scene, {first, count}});
        pieces.back().parts.count += 1;
        pieces.back().rays += count;
      }
      cost += task.ray_count;
    }
  }

  executor.for_each_piece(pieces.size(), cost, [&](size_t index, Executor& own) {
    const CastPiece& piece = pieces[index];
    const auto own_parts = std::span(parts).subspan(piece.parts.first, piece.parts.count);
    SceneTraits traits;
    for (const CastPart& part : own_parts) traits.add(*part.task->scene);
    traits.has_open_materials = false;  // A raw ray ends at its first hit.
    Wavefront::run(own, headroom, traits,
                   [&](Wavefront& wavefront) { cast_piece(wavefront, piece, own_parts); });
  });
}

}  // namespace salvo
