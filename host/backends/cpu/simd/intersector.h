// Round 0 of a wave, a block of rays at a time.
#pragma once

#include "host/backends/cpu/simd/fan.h"
#include "host/backends/cpu/simd/sight_culler.h"

namespace salvo::SALVO_SIMD {

class Intersector {
 public:
  void intersect(const Wave& wave, uint32_t count) {
    const MeshView* level = wave.rays.filter(0).scene->level;
    for (uint32_t first = 0; first < count; first += RayBlock::kCapacity) {
      const uint32_t size = fewer(RayBlock::kCapacity, count - first);
      if (wave.parts != nullptr) {
        __builtin_memset(static_cast<void*>(wave.parts + first), 0, size * sizeof(void*));
      }

      const bool drops = wave.kind == RayKind::kClosestHit && wave.rays.filter(first).entities_only;
      if (drops) {
        take_rays_near_entities(wave, first, size);
      } else {
        take_all_rays(wave, first, size);
      }
      search_level(level, wave, first);
      if (drops) {
        for (uint32_t at = 0; at < block_.count; ++at)
          wave.level_hits[indices_[at]] = block_.hit(at);
      } else {
        write_hits(wave.level_hits + first);
      }
      if (wave.parts != nullptr) list_parts(wave);
    }
  }

  /// BeginGlances, which borrows the search of the level.
  void begin_glances(const BeginGlances& stage, uint32_t count) {
    sight_.run(stage, count, search_, block_);
  }

  /// The last that was searched.
  [[nodiscard]] const RayBlock& block() const { return block_; }

 private:
  static constexpr uint32_t kMaxNearEntities = 2048;

  /// Consecutive rays of the block, with one filter and one origin.
  struct FanRays {
    uint32_t first, count;
    Span<const Fan::NearEntity> near;  ///< Null unless all of those are known.
  };

  void take_all_rays(const Wave& wave, uint32_t first, uint32_t size) {
    block_.rays = wave.rays.rays + first;
    block_.count = size;
    fan_count_ = 0;
    if (wave.parts == nullptr) return;
    for (uint32_t at = 0; at < size; at += kLanes) {
      store(lane_numbers() + Uints(first + at), indices_ + at);
    }
    for (uint32_t at = 0; at < size; at += fans_[fan_count_++].count) {
      fans_[fan_count_] = {at, fan_size(wave.rays, first + at, size - at)};
    }
  }

  /// Most of a shotgun's pellets would pass all entities even with no level in their way. Where the
  /// filter allows it, those become misses without a search of the level.
  void take_rays_near_entities(const Wave& wave, uint32_t first, uint32_t size) {
    uint32_t kept = 0;
    uint32_t noted = 0;
    fan_count_ = 0;
    for (uint32_t ray = first, count = 0; ray < first + size; ray += count) {
      count = fan_size(wave.rays, ray, first + size - ray);
      const QueryFilter& filter = wave.rays.filter(ray);
      const Ray* rays = wave.rays.rays + ray;
      for (uint32_t n = 0; n < count; ++n) wave.level_hits[ray + n] = {rays[n].end, kNone};

      const uint32_t first_noted = noted;
      const auto note = [&](const Fan::NearEntity& entity) {
        if (noted++ < kMaxNearEntities) near_entities_[noted - 1] = entity;
      };
      uint32_t near = filter.entities_only ? fan_.rays_near_entities(filter, rays, count, note)
                                           : first_bits(count);
      if (near == 0) continue;
      FanRays& fan = fans_[fan_count_++] = {kept, bit_count(near)};
      if (filter.entities_only && noted <= kMaxNearEntities) {
        fan.near = {near_entities_ + first_noted, noted - first_noted};
      }
      for (; near != 0; near &= near - 1, ++kept) {
        kept_rays_[kept] = rays[lowest_bit(near)];
        indices_[kept] = ray + lowest_bit(near);
      }
    }
    block_.rays = kept_rays_;
    block_.count = kept;
  }

  /// How many rays from `first` on have its filter and origin.
  [[nodiscard]] static SALVO_INLINE uint32_t fan_size(const Rays& all, uint32_t first,
                                                      uint32_t left) {
    const uint32_t* filters = all.filter_indices + first;
    const Ray* rays = all.rays + first;
    if (left == 1 || filters[1] != filters[0] || rays[1].origin.x != rays[0].origin.x) return 1;
    const uint32_t most = fewer(Fan::kMaxRays, left);
    uint32_t count = 0;
    for (uint32_t step = kLanes; step == kLanes && count < most; count += step) {
      const Mask is_alike = both(load(filters + count) == Uints(filters[0]),
                                 has_same_bits(load_rays(rays + count).origin, rays[0].origin));
      step = lowest_bit(~bits_of(is_alike));
    }
    return fewer(count, most);
  }

  void search_level(const MeshView* level, const Wave& wave, uint32_t first) {
    if (wave.kind == RayKind::kClosestHit) return search_.find_closest(level, block_);
    if (wave.kind == RayKind::kOcclusion) return search_.find_any(level, block_);
    if (wave.kind == RayKind::kNearOcclusion)
      return search_.find_each(level, block_, RayStream::Goal::kAnyNearHit);
    for (uint32_t ray = 0; ray < block_.count; ++ray)
      block_.enough_areas[ray] = wave.rays.filter(first + ray).occluder_area;
    search_.find_each(level, block_, RayStream::Goal::kLargeHit);
  }

  /// `RayBlock::hit` for all rays.
  void write_hits(TriangleHit* hits) const {
    for (uint32_t ray = 0; ray < block_.count; ++ray) hits[ray] = block_.hit(ray);
  }

  void list_parts(const Wave& wave) {
    for (const FanRays& fan : Span<FanRays>{fans_, fan_count_}) {
      const bool is_occluded = wave.kind != RayKind::kClosestHit && fan.count == 1 &&
                               block_.triangles[fan.first] != kNone;
      if (!is_occluded && wave.rays.filter(indices_[fan.first]).roles != 0)
        fan_.list_parts(wave, block_, fan.first, fan.count, indices_ + fan.first, fan.near);
    }
  }

  RayBlock block_;
  LevelSearch search_;
  Fan fan_;
  SightCuller sight_;
  Ray kept_rays_[RayBlock::kRoom];
  uint32_t indices_[RayBlock::kRoom];  ///< In the wave, of each ray of the block.
  Fan::NearEntity near_entities_[kMaxNearEntities];
  FanRays fans_[RayBlock::kCapacity];
  uint32_t fan_count_;
};

}  // namespace salvo::SALVO_SIMD
