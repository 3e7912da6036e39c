// Entities against rays that share an origin and a start: each entity is culled, posed and shaped
// once for them all.
#pragma once

#include <new>

#include "host/backends/cpu/simd/fan_bounds.h"
#include "host/backends/cpu/simd/part_lanes.h"
#include "host/backends/cpu/simd/ray_block.h"
#include "kernels/pipeline/wave.h"

namespace salvo::SALVO_SIMD {

class Fan {
 public:
  static constexpr uint32_t kMaxRays = PartLanes::kMaxRays;

  /// An entity whose AABB some rays reach.
  struct NearEntity {
    Track track;
    float fraction;
    Aabb bounds;
  };

  /// A bit for each ray that, with no level in its way, would reach an entity's AABB. It calls
  /// `note(near_entity)` for each such entity.
  template <class Note>
  [[nodiscard]] __attribute__((noinline, flatten)) uint32_t
  rays_near_entities(const QueryFilter& filter, const Ray* rays, uint32_t count, Note note) {
    spread(rays, count, [](uint32_t /*ray*/, Floats end) { return end; });
    uint32_t near = 0;
    for_each_candidate(filter, [&](const NearEntity& entity) {
      const uint32_t reaching = rays_reaching(entity.bounds);
      near |= reaching;
      if (reaching != 0) note(entity);
    });
    return near;
  }

  /// What the stages of intersect_stages.h list, for `count` rays of a block from `first` on, whose
  /// level hits are known. `indices` has each one's index in the wave. `known` has the entities
  /// near them, or is null.
  __attribute__((flatten)) void list_parts(const Wave& wave, const RayBlock& block, uint32_t first,
                                           uint32_t count, const uint32_t* indices,
                                           Span<const NearEntity> known) {
    // An occluded ray wants no entities.
    const bool wants_nearer = wave.kind == RayKind::kClosestHit;
    spread(block.rays + first, count, [&](uint32_t ray, Floats end) {
      const Mask missed = load(block.triangles + first + ray) == Uints(kNone);
      return choose(missed, end,
                    wants_nearer ? load(block.distances + first + ray) : Floats(-1.0F));
    });
    wave_ = &wave;
    indices_ = indices;
    const QueryFilter& filter = wave.rays.filter(indices[0]);
    const auto enter = [&](const NearEntity& entity) {
      const uint32_t reaching = rays_reaching(entity.bounds);
      if (reaching != 0) enter_entity(filter, posed(entity.track, entity.fraction), reaching);
    };
    if (known.data == nullptr) return for_each_candidate(filter, enter);
    for (const NearEntity& entity : known) enter(entity);
  }

 private:
  template <class EndOf>
  SALVO_INLINE void spread(const Ray* rays, uint32_t count, EndOf end_of) {
    rays_ = rays;
    count_ = count;
    LaneAabb directions(rays[0].direction);
    Floats farthest(0.0F);
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      const RayLanes lanes = load_rays(rays + ray);
      const Floats end = end_of(ray, lanes.end);
      const Mask is_real = lane_numbers() < Uints(count - ray);
      inverse_directions_.put(ray, finite_inverse(lanes.direction));
      store(end, ends_ + ray);
      directions.include(is_real, lanes.direction);
      farthest = max(farthest, choose(is_real, end, farthest));
    }
    bounds_ = {rays[0].origin, directions.box(), first_lane(greatest_lane(farthest))};
  }

  /// Calls `visit(near_entity)` for each entity whose AABB the fan as a whole may reach.
  template <class Visit>
  SALVO_INLINE void for_each_candidate(const QueryFilter& filter, Visit visit) {
    for_each_unposed(filter, bounds_, [&](Track track, float fraction, const Aabb& box) {
      visit({track, fraction, box});
    });
  }

  [[nodiscard]] SALVO_INLINE uint32_t rays_reaching(const Aabb& box) const {
    uint32_t bits = 0;
    for (uint32_t ray = 0; ray < count_; ray += kLanes) {
      const RayAabbTest<Floats> test(rays_->origin, inverse_directions_.from(ray));
      bits |= bits_of(test.reaches(box, Floats(rays_->start), load(ends_ + ray))) << ray;
    }
    return bits & first_bits(count_);
  }

  __attribute__((noinline, flatten)) void enter_entity(const QueryFilter& filter,
                                                       const PosedEntity& entity,
                                                       uint32_t reaching) {
    choose_rays(entity.pose, reaching);
    has_owner_ = 0;
    const Exposure exposure = exposure_of(filter, entity.state());
    if (exposure.as_bounds) {
      enter_part(entity, exposure, kBoundsPart, bounds_shape(entity.body(), 1),
                 first_bits(local_.count));
    }

    // The last ones first, since a ray's list grows at its front.
    for (uint32_t end = entity.body().parts.size; end > 0;) {
      const uint32_t size = fewer(end, PartLanes::kMaxParts);
      end -= size;
      parts_.cull(entity, {end, size}, local_);
      parts_.pose(entity, local_);
      for (uint32_t n = parts_.count(); n-- > 0;) {
        if (parts_.near_rays(n) != 0 && has_part(entity, parts_.part(n), exposure.roles))
          enter_part(entity, exposure, parts_.part(n), parts_.shape(entity, n),
                     parts_.near_rays(n));
      }
    }
  }

  /// Packs some rays together, in an entity's frame.
  SALVO_INLINE void choose_rays(const Pose& pose, uint32_t rays) {
    uint32_t count = 0;
    for (uint32_t ray = 0; ray < count_; ray += kLanes) {
      const uint32_t bits = rays >> ray & first_bits(kLanes);
      count = append(chosen_, count, lane_numbers() + Uints(ray), bits);
    }
    store(Uints(0), chosen_ + count);
    local_.origin = to_local(pose, rays_->origin);
    for (uint32_t at = 0; at < count; at += kLanes) {
      const Words<Floats> along =
          load_records([&](uint32_t lane) { return &rays_[chosen_[at + lane]].direction; });
      local_.directions.put(at, rotate(inverse(pose.rotation), Vec3s{along.a, along.b, along.c}));
    }
    local_.count = count;
  }

  /// `near` has a bit for each of the chosen rays.
  __attribute__((noinline, flatten)) void enter_part(const PosedEntity& entity, Exposure exposure,
                                                     uint32_t part, const Shape& shape,
                                                     uint32_t near) {
    for (; near != 0; near &= near - 1) {
      const uint32_t at = lowest_bit(near);
      const uint32_t index = chosen_[at];
      const Ray ray{local_.origin, rays_[index].start, local_.directions[at], rays_[index].end};
      // Made in its place, because copying what was just written stalls the CPU.
      void* const room = wave_->ray_parts.append();
      if (room == nullptr) return;
      auto* const found = new (room) RayPart(intersect_part(entity, exposure, part, shape, ray));
      if (found->is_mesh || found->interval.entry <= found->interval.exit) {
        keep(entity, at, *found);
      } else {
        --*wave_->ray_parts.size;
      }
    }
  }

  /// Adds a part to the lists of one of the chosen rays.
  SALVO_INLINE void keep(const PosedEntity& entity, uint32_t at, RayPart& part) {
    const uint32_t ray = indices_[chosen_[at]];
    if (!has_bit(has_owner_, at)) {
      RayEntity* const owner = owners_[at] = wave_->entities.append();
      if (owner == nullptr) return;
      static_cast<PosedEntity&>(*owner) = entity;
      owner->parts = nullptr;
      owner->ray = ray;
      has_owner_ |= 1U << at;
    }
    part.owner = owners_[at];
    if (part.part != kBoundsPart) {
      part.next_of_owner = owners_[at]->parts;
      owners_[at]->parts = &part;
    }
    if (may_be_hit(part)) link_in(&wave_->parts[ray], &part);
  }

  FanBounds bounds_;
  Vec3Rows<kMaxRays> inverse_directions_;
  float ends_[kMaxRays];
  const Ray* rays_;
  const Wave* wave_;
  const uint32_t* indices_;
  uint32_t count_;

  // The rays that reach the entity being entered.
  PartLanes::Rays local_;
  uint32_t chosen_[kMaxRays + kLanes];
  RayEntity* owners_[kMaxRays];
  uint32_t has_owner_;  ///< A bit for each of those that is set.
  PartLanes parts_;
};

}  // namespace salvo::SALVO_SIMD
