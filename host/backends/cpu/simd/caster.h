// Raw rays.
#pragma once

#include "host/backends/cpu/simd/fan.h"
#include "host/backends/cpu/simd/level_search.h"
#include "host/backends/cpu/simd/one_ray.h"
#include "host/backends/cpu/worker.h"

namespace salvo::SALVO_SIMD {

class Caster {
 public:
  Caster(RayBlock& block, LevelSearch& search, Fan& fan)
      : block_(block), search_(search), fan_(fan) {}

  void cast(const CastPiece& piece) {
    const QueryFilter filter = filter_of(*piece.scene, piece.query, search_one_ray);
    for (uint32_t done = 0; done < piece.ray_count; done += block_.count) {
      const uint32_t first = piece.first_ray + done;
      block_.count = fewer(RayBlock::kCapacity, piece.ray_count - done);
      read_rays(piece, first);
      if (piece.query.any_hit) {
        search_.find_any(piece.scene->level, block_);
        write_any_hits(filter, piece.columns.distances + first);
      } else {
        search_.find_closest(piece.scene->level, block_);
        write_closest_hits(filter, piece.columns, first);
      }
    }
  }

 private:
  [[nodiscard]] static bool has_entities(const QueryFilter& filter) {
    const IntervalView& interval = filter.scene->intervals[filter.moment.interval];
    return !interval.listed.nodes.empty() || !interval.still.nodes.empty();
  }

  __attribute__((flatten)) void read_rays(const CastPiece& piece, uint32_t first) {
    const CastColumns& columns = piece.columns;
    const uint32_t count = block_.count;
    uint32_t ray = 0;
    for (; ray + kLanes <= count; ray += kLanes) {
      const float* numbers = columns.rays + 6 * uint64_t{first + ray};
      const Words<Floats> head = load_records([&](uint32_t lane) { return numbers + 6 * lane; });
      const Words<Floats> tail =
          load_records([&](uint32_t lane) { return numbers + 6 * lane + 2; });
      const Floats range = columns.ranges != nullptr ? load(columns.ranges + first + ray)
                                                     : Floats(piece.query.range);
      store_rays({{head.a, head.b, head.c},
                  Floats(piece.query.min_distance),
                  unit(Vec3s{tail.b, tail.c, tail.d}),
                  range},
                 block_.rays + ray);
    }
    for (; ray < count; ++ray) block_.rays[ray] = cast_ray(piece.query, columns, first + ray);
  }

  void write_any_hits(const QueryFilter& filter, float* distances) const {
    uint32_t ray = 0;
    if (!has_entities(filter)) {
      for (; ray + kLanes <= block_.count; ray += kLanes) {
        const Mask missed = load(block_.triangles + ray) == Uints(kNone);
        store(choose(missed, Floats(kMissDistance), Floats(0.0F)), distances + ray);
      }
    }
    for (; ray < block_.count; ++ray) {
      distances[ray] = any_hit_distance(filter, block_.rays[ray], block_.hit(ray));
    }
  }

  void write_closest_hits(const QueryFilter& filter, const CastColumns& columns, uint32_t first) {
    const MeshView* level = filter.scene->level;
    const uint32_t written =
        LevelSearch::is_absent(level) ? 0 : write_level_hits(*level, columns, first);
    for (uint32_t ray = has_entities(filter) ? 0 : written; ray < block_.count;) {
      const uint32_t count = 1 + bit_count(block_.followers_of(ray));
      fan_.find_parts(filter, block_, ray, count);
      for (uint32_t index = 0; index < count; ++index, ++ray) {
        if (fan_.hits_part(index) || ray >= written) {
          write_closest_hit(filter, block_.rays[ray], fan_.first_crossings(index, block_.hit(ray)),
                            columns, first + ray);
        }
      }
    }
  }

  /// What `write_closest_hit` writes where there are no entities. Returns for how many rays: it
  /// leaves the last few, because it writes whole lanes and a number beyond them.
  __attribute__((flatten)) uint32_t write_level_hits(const MeshView& level,
                                                     const CastColumns& columns, uint32_t first) {
    const uint32_t count = (block_.count - 1) / kLanes * kLanes;
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      const Uints triangles = load(block_.triangles + ray);
      const Mask missed = triangles == Uints(kNone);
      store(choose(missed, Floats(kMissDistance), load(block_.distances + ray)),
            columns.distances + first + ray);
      store(Uints(0), columns.entities + first + ray);
      store(Uints(0), columns.parts + first + ray);
      store(choose(missed, Uints(0), triangles), columns.triangles + first + ray);

      const Vec3s normal = choose(missed, widen({}),
                                  facing(winding_normal(hit_triangles(level, ray)),
                                         load_rays(block_.rays + ray).direction));
      float* normals = columns.normals + 3 * uint64_t{first + ray};
      store_records({normal.x, normal.y, normal.z, normal.z},
                    [&](uint32_t lane) { return normals + 3 * lane; });
    }
    return count;
  }

  /// From the leaves, which are still in the cache when the mesh's own arrays are not.
  [[nodiscard]] SALVO_INLINE TriangleOf<Floats> hit_triangles(const MeshView& level,
                                                              uint32_t first) const {
    const float* corners[kLanes];
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const uint32_t place = block_.places[first + lane];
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

  RayBlock& block_;
  LevelSearch& search_;
  Fan& fan_;
};

}  // namespace salvo::SALVO_SIMD
