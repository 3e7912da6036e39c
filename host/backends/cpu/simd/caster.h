// The stages of raw rays, in lanes. A piece has one slice, and fits one block.
#pragma once

#include "host/backends/cpu/simd/level_search.h"
#include "kernels/pipeline/cast_stages.h"

namespace salvo::SALVO_SIMD {

__attribute__((flatten)) inline void spawn_casts(const SpawnCasts& stage, uint32_t count) {
  SALVO_ASSERT(stage.slices.size == 1);
  const CastSlice slice = stage.slices[0];
  const Rays rays = stage.rays;
  stage.filters[0] = filter_of(*slice.scene, slice.query);
  uint32_t ray = 0;
  for (; ray + kLanes <= count; ray += kLanes) {
    const float* numbers = slice.columns.rays + 6 * uint64_t{ray};
    const Words<Floats> head = load_records([&](uint32_t lane) { return numbers + 6 * lane; });
    const Words<Floats> tail = load_records([&](uint32_t lane) { return numbers + 6 * lane + 2; });
    const Floats range = slice.columns.ranges != nullptr ? load(slice.columns.ranges + ray)
                                                         : Floats(slice.query.range);
    store_rays({{head.a, head.b, head.c},
                Floats(slice.query.min_distance),
                unit(Vec3s{tail.b, tail.c, tail.d}),
                range},
               rays.rays + ray);
    store(Uints(0), rays.filter_indices + ray);
  }
  for (; ray < count; ++ray) stage(ray);
}

/// From the leaves, which are still in the cache when the mesh's own arrays are not.
[[nodiscard]] SALVO_INLINE TriangleOf<Floats> hit_triangles(const MeshView& level,
                                                            const RayBlock& block, uint32_t first) {
  const float* corners[kLanes];
#pragma GCC unroll 8
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const uint32_t place = block.places[first + lane];
    corners[lane] = &level.wide_leaves[place / kBvhWidth].corners[0][0][place % kBvhWidth];
  }
  const auto corner_at = [&](uint32_t n) SALVO_INLINE_LAMBDA {
    const auto along = [&](uint32_t axis) SALVO_INLINE_LAMBDA {
      return gather([&](uint32_t lane) { return corners[lane][(3 * axis + n) * kBvhWidth]; });
    };
    return Vec3s{along(0), along(1), along(2)};
  };
  return {corner_at(0), corner_at(1), corner_at(2)};
}

/// Writes the answers of eight rays from `ray` on as if there were no entities, and one number of
/// the next ray's normal. The block's rays begin at `first_row` of the columns.
SALVO_INLINE void write_level_hits(const CastSlice& slice, uint32_t first_row,
                                   const RayBlock& block, uint32_t ray) {
  const CastColumns& columns = slice.columns;
  const uint32_t row = first_row + ray;
  const Uints triangles = load(block.triangles + ray);
  const Mask missed = triangles == Uints(kNone);
  const Floats distances = slice.query.any_hit ? Floats(0.0F) : load(block.distances + ray);
  store(choose(missed, Floats(kMissDistance), distances), columns.distances + row);
  if (slice.query.any_hit) return;

  store(Uints(0), columns.entities + row);
  store(Uints(0), columns.parts + row);
  store(choose(missed, Uints(0), triangles), columns.triangles + row);
  const Vec3s normal = choose(missed, widen({}),
                              facing(winding_normal(hit_triangles(*slice.scene->level, block, ray)),
                                     load_rays(block.rays + ray).direction));
  float* normals = columns.normals + 3 * uint64_t{row};
  store_records({normal.x, normal.y, normal.z, normal.z},
                [&](uint32_t lane) { return normals + 3 * lane; });
}

/// Round 0, right after `block` was searched. Rays that hit an entity's parts, and the last few, go
/// through the stage itself.
inline void answer_casts(const Respond<AnswerCast>& stage, const RayBlock& block) {
  const CastSlice slice = stage.responder.slices[0];
  const uint32_t in_lanes =
      LevelSearch::is_absent(slice.scene->level) ? 0 : (block.count - 1) / kLanes * kLanes;
  const auto write_all = [&]() __attribute__((flatten)) {
    for (uint32_t ray = 0; ray < in_lanes; ray += kLanes) {
      write_level_hits(slice, stage.first_ray, block, ray);
    }
  };
  write_all();
  for (uint32_t ray = stage.wave.parts != nullptr ? 0 : in_lanes; ray < block.count; ++ray) {
    if (ray >= in_lanes || stage.wave.parts[ray] != nullptr) stage(ray);
  }
}

/// The normals of up to eight sweeps whose first hits are on the level. The list has room for
/// eight.
SALVO_INLINE void write_sweep_normals(const Wave& wave, const MeshView& level, uint32_t* rays,
                                      uint32_t count, float* normals) {
  for (uint32_t lane = count; lane < kLanes; ++lane) rays[lane] = rays[0];
  Triangle triangles[kLanes];
  for (uint32_t lane = 0; lane < kLanes; ++lane)
    triangles[lane] = triangle_of(level, wave.level_hits[rays[lane]].triangle);
  const auto corner = [&](Vec3 Triangle::* which) SALVO_INLINE_LAMBDA {
    const auto along = [&](uint32_t axis) SALVO_INLINE_LAMBDA {
      return gather([&](uint32_t lane) { return (triangles[lane].*which)[axis]; });
    };
    return Vec3s{along(0), along(1), along(2)};
  };
  const RayLanes lanes = gather_rays(
      [&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Ray& { return wave.rays.rays[rays[lane]]; });
  const Floats distance =
      gather([&](uint32_t lane) { return wave.level_hits[rays[lane]].distance; });
  Vec3Rows<kLanes> rows;
  rows.put(0, without_negative_zero(
                  standoff_from(TriangleOf<Floats>{corner(&Triangle::a), corner(&Triangle::b),
                                                   corner(&Triangle::c)},
                                lanes.origin, lanes.direction, distance)
                      .normal));
  for (uint32_t lane = 0; lane < count; ++lane) {
    for (uint32_t axis = 0; axis < 3; ++axis)
      normals[3 * uint64_t{rays[lane]} + axis] = rows.rows[axis][lane];
  }
}

/// Round 0 of closest-hit sweeps. Those that are near an entity's parts go through the stage
/// itself.
__attribute__((noinline, flatten)) inline void answer_sweeps(const Respond<AnswerCast>& stage,
                                                             uint32_t count) {
  const CastSlice slice = stage.responder.slices[0];
  const CastColumns& columns = slice.columns;
  const Wave wave = stage.wave;
  uint32_t hits[RayBlock::kRoom];
  uint32_t hit_count = 0;
  SALVO_ASSERT(count <= RayBlock::kCapacity);
  for (uint32_t ray = 0; ray < count; ++ray) {
    if (wave.parts_of(ray) != nullptr) {
      stage(ray);
      continue;
    }
    const uint32_t row = stage.first_ray + ray;
    const TriangleHit hit = wave.level_hits[ray];
    const bool is_hit = hit.triangle != kNone;
    columns.distances[row] =
        float_from_bits(pick(is_hit, bits_of_float(hit.distance), bits_of_float(kMissDistance)));
    columns.entities[row] = columns.parts[row] = 0;
    columns.triangles[row] = pick(is_hit, hit.triangle, 0);
    for (uint32_t axis = 0; axis < 3; ++axis) columns.normals[3 * uint64_t{row} + axis] = 0;
    hits[hit_count] = ray;
    hit_count += is_hit ? 1 : 0;
  }
  for (uint32_t first = 0; first < hit_count; first += kLanes) {
    write_sweep_normals(wave, *slice.scene->level, hits + first, fewer(kLanes, hit_count - first),
                        columns.normals + 3 * uint64_t{stage.first_ray});
  }
}

}  // namespace salvo::SALVO_SIMD
