// The stages of raw rays.
#pragma once

#include "kernels/pipeline/wave.h"
#include "kernels/query/cast.h"

namespace salvo {

/// Consecutive rays of one task.
struct CastSlice {
  const SceneView* scene;
  CastQuery query;
  CastColumns columns;  ///< From the slice's first ray on.
  uint32_t first;       ///< Among the rays of all slices.
};

/// For each ray. Its filter index is its slice's index.
struct SpawnCasts {
  Span<const CastSlice> slices;
  QueryFilter* filters;
  Rays rays;

  SALVO_HD void operator()(uint32_t ray) const {
    const uint32_t index = slice_holding(ray, slices);
    const CastSlice& slice = slices[index];
    if (ray == slice.first) filters[index] = filter_of(*slice.scene, slice.query);
    rays.set(ray, cast_ray(slice.query, slice.columns, ray - slice.first), index);
  }
};

/// The responder of a raw ray.
struct AnswerCast {
  Span<const CastSlice> slices;
  const uint32_t* ray_slices;

  SALVO_HD void operator()(uint32_t ray, TriangleHit level, CrossingList& crossings) const {
    const CastSlice& slice = slices[ray_slices[ray]];
    const uint32_t row = ray - slice.first;
    if (slice.query.any_hit && level.triangle != kNone) {
      return write_any_hit(true, slice.columns, row);
    }
    const Crossing hit = crossings.next(before_everything());
    if (crossings.ran_out()) return;
    if (slice.query.any_hit) return write_any_hit(hit.exists(), slice.columns, row);
    write_closest_hit(crossings.filter(), crossings.ray(), hit, slice.columns, row);
  }
};

}  // namespace salvo
