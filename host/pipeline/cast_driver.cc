#include "host/pipeline/driver.h"

#include "host/pipeline/pieces.h"

namespace salvo {
namespace {

/// All of its tasks are any-hit, or none is; and likewise thick.
using CastPiece = Piece<CastTask>;
using CastPart = CastPiece::Part;

/// Calls `visit(host_column, column, count)` for each column of results that a part has.
template <class Visit>
void for_each_result_column(const CastPart& part, CastColumns& columns, Visit visit) {
  const CastColumns& host = part.task->columns;
  const size_t first = part.items.first;
  const size_t count = part.items.count;
  visit(host.distances + first, columns.distances, count);
  if (part.task->query.any_hit) return;
  visit(host.entities + first, columns.entities, count);
  visit(host.parts + first, columns.parts, count);
  visit(host.triangles + first, columns.triangles, count);
  visit(host.normals + 3 * first, columns.normals, 3 * count);
}

CastColumns place_columns(Executor& executor, const CastPart& part) {
  const CastColumns& host = part.task->columns;
  const size_t first = part.items.first;
  CastColumns columns{executor.readable(host.rays + 6 * first, 6 * size_t{part.items.count})};
  if (host.ranges != nullptr)
    columns.ranges = executor.readable(host.ranges + first, part.items.count);
  for_each_result_column(part, columns, [&](auto* on_host, auto*& column, size_t count) {
    column = executor.writable(on_host, count);
  });
  return columns;
}

void cast_piece(Wavefront& wavefront, const CastPiece& piece) {
  Executor& executor = wavefront.executor();
  const CastQuery& kind = piece.parts[0].task->query;
  const auto slices = piece.slices(executor, [&](const CastPart& part) {
    return CastSlice{part.scene, part.task->query, place_columns(executor, part), part.first};
  });
  auto* const filters = wavefront.take<QueryFilter>(piece.parts.size());
  Rays rays = wavefront.rays(filters, piece.size);
  rays.may_be_thick = kind.radius > 0;

  wavefront.for_each(SpawnCasts{slices.for_stages, filters, rays}, {piece.size});
  wavefront.trace(rays, {piece.size}, kind.any_hit ? RayKind::kOcclusion : RayKind::kClosestHit,
                  kAllRoles, AnswerCast{slices.for_stages, rays.filter_indices});

  for (size_t n = 0; n < piece.parts.size(); ++n) {
    for_each_result_column(piece.parts[n], slices.on_host[n].columns,
                           [&](auto* on_host, auto* column, size_t count) {
                             executor.copy_out(on_host, column, count);
                           });
  }
}

}  // namespace

void run_casts(Executor& executor, Headroom& headroom, const std::vector<CastTask>& tasks) {
  std::vector<CastPiece> pieces;
  for (const bool is_thick : {false, true}) {
    for (const bool any_hit : {false, true}) {
      const auto count_of = [&](const CastTask& task) {
        return task.query.any_hit == any_hit && (task.query.radius > 0) == is_thick ? task.ray_count
                                                                                    : 0;
      };
      add_pieces(executor, tasks, executor.sizes().piece_cost, count_of, pieces);
    }
  }
  size_t cost = 0;
  for (CastPiece& piece : pieces) {
    cost += piece.size;
    // A raw ray ends at its first hit, but a sphere's reach may be checked through leaves.
    if (piece.parts[0].task->query.radius == 0) piece.traits.has_open_materials = false;
  }

  executor.for_each_piece(pieces.size(), cost, [&](size_t index, Executor& own) {
    Wavefront::run(own, headroom, pieces[index].traits,
                   [&](Wavefront& wavefront) { cast_piece(wavefront, pieces[index]); });
  });
}

}  // namespace salvo
