#include "host/pipeline/executor.h"

namespace salvo {

void Executor::intersect(const Wave& wave, const Count& rays) {
  if (wave.rays.may_be_thick) {
    for_each(AnyStage::of(SweepLevel{wave}), rays);
  } else if (wave.kind == RayKind::kLargeOcclusion) {
    for_each(AnyStage::of(TraceOccluders{wave}), rays);
  } else {
    for_each(AnyStage::of(TraceLevel{wave}), rays);
  }
  intersect_entities(*this, wave,
                     wave.kind == RayKind::kClosestHit ? rays : wave.entity_searches.count());
}

void Executor::for_each_piece(size_t pieces, size_t /*total_cost*/, const PieceRun& run) {
  for (size_t piece = 0; piece < pieces; ++piece) run(piece, *this);
}

void intersect_entities(Executor& executor, const Wave& wave, Count searches) {
  if (wave.parts == nullptr) return;
  executor.for_each(AnyStage::of(FindEntities{wave}), searches);
  executor.for_each(AnyStage::of(PoseEntities{wave}), wave.entities.count());
  executor.for_each(AnyStage::of(IntersectParts{wave}), wave.ray_parts.count());
}

}  // namespace salvo
