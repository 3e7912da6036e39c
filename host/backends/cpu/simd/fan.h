// Entities against rays that share an origin and a start: each entity is culled, posed and shaped
// once for them all.
#pragma once

#include "host/backends/cpu/simd/fan_bounds.h"
#include "host/backends/cpu/simd/ray_block.h"
#include "kernels/query/crossing.h"

namespace salvo::SALVO_SIMD {

class Fan {
 public:
  static constexpr uint32_t kMaxRays = 32;

  /// A bit for each ray that, with no level in its way, would reach an entity's bounds.
  [[nodiscard]] __attribute__((flatten)) uint32_t rays_near_entities(const QueryFilter& filter,
                                                                     const Ray* rays,
                                                                     uint32_t count) {
    spread(rays, count, [](uint32_t /*ray*/, Floats end) { return end; });
    uint32_t near = 0;
    for_each_reached(
        filter, [&](Track /*track*/, float /*fraction*/, uint32_t reaching) { near |= reaching; });
    return near;
  }

  /// Finds the first part of each of `count` rays from `first` on, whose level hits are known.
  __attribute__((flatten)) void find_parts(const QueryFilter& filter, const RayBlock& block,
                                           uint32_t first, uint32_t count) {
    spread(block.rays + first, count, [&](uint32_t ray, Floats end) {
      const Mask missed = load(block.triangles + first + ray) == Uints(kNone);
      return choose(missed, end, load(block.distances + first + ray));
    });
    entered_ = 0;
    for_each_reached(filter, [&](Track track, float fraction, uint32_t reaching) {
      enter_entity(filter, posed(track, fraction), reaching);
    });
  }

  /// `ray` counts from the first one.
  [[nodiscard]] bool hits_part(uint32_t ray) const {
    return (entered_ >> ray & 1U) != 0 && closest_parts_[ray].best.exists();
  }

  [[nodiscard]] FirstCrossings first_crossings(uint32_t ray, TriangleHit level) const {
    return {level, hits_part(ray) ? closest_parts_[ray].best : no_crossing(level.distance)};
  }

 private:
  template <class EndOf>
  SALVO_INLINE void spread(const Ray* rays, uint32_t count, EndOf end_of) {
    rays_ = rays;
    count_ = count;
    LaneAabb directions(rays[0].direction);
    Floats farthest(0.0F);
    for (uint32_t ray = 0; ray < count; ray += kLanes) {
      const Rays lanes = load_rays(rays + ray);
      const Floats end = end_of(ray, lanes.end);
      const Mask is_real = lane_numbers() < Uints(count - ray);
      inverse_directions_.put(ray, finite_inverse(lanes.direction));
      store(end, ends_ + ray);
      directions.include(is_real, lanes.direction);
      farthest = max(farthest, choose(is_real, end, farthest));
    }
    bounds_ = {rays[0].origin, directions.box(), first_lane(greatest_lane(farthest))};
  }

  /// A bit for each of `count` rays. `test` gives the lanes from a ray on.
  template <class Test>
  [[nodiscard]] static SALVO_INLINE uint32_t rays_where(uint32_t count, Test test) {
    uint32_t bits = 0;
    for (uint32_t ray = 0; ray < count; ray += kLanes) bits |= bits_of(test(ray)) << ray;
    return bits & first_bits(count);
  }

  /// Calls `visit(track, fraction, rays)` for each entity whose bounds some rays reach.
  template <class Visit>
  SALVO_INLINE void for_each_reached(const QueryFilter& filter, Visit visit) {
    const Aabb* last_box = nullptr;
    const auto is_near = [&](const Aabb& box) {
      last_box = &box;
      return bounds_.may_intersect(box);
    };
    for_each_unposed(filter, is_near, [&](Track track, float fraction) {
      const uint32_t reaching = rays_where(count_, [&](uint32_t ray) {
        return RayAabbTest<Floats>{rays_->origin, inverse_directions_.from(ray)}.reaches(
            *last_box, Floats(rays_->start), load(ends_ + ray));
      });
      if (reaching != 0) visit(track, fraction, reaching);
    });
  }

  /// As ClosestPart::enter_entity, for each ray in `reaching`.
  __attribute__((noinline, flatten)) void enter_entity(const QueryFilter& filter,
                                                       const PosedEntity& entity,
                                                       uint32_t reaching) {
    const uint32_t count = choose_rays(entity.pose, reaching);
    const Exposure exposure = exposure_of(filter, entity.state());
    if (exposure.as_bounds) enter_part(filter, entity, exposure, kBoundsPart, first_bits(count));
    const Span<const Part> parts = entity.body().parts;
    for (uint32_t part = 0; part < parts.size; ++part) {
      const Vec3 center = part_center(entity, part) - inner_origin_;
      const uint32_t near = rays_where(count, [&](uint32_t ray) {
        const Vec3s direction = inner_directions_.from(ray);
        return both(may_pass_within(center, direction, parts[part].reach),
                    may_get_to(center, parts[part].reach, direction, load(chosen_ends_ + ray)));
      });
      if (near != 0 && has_part(entity, part, exposure.roles)) {
        enter_part(filter, entity, exposure, part, near);
      }
    }
  }

  /// Packs some rays together, in an entity's frame. Returns how many.
  SALVO_INLINE uint32_t choose_rays(const Pose& pose, uint32_t rays) {
    uint32_t count = 0;
    for (uint32_t ray = 0; ray < count_; ray += kLanes) {
      const uint32_t bits = rays >> ray & first_bits(kLanes);
      append(chosen_ends_, count, load(ends_ + ray), bits);
      count = append(chosen_, count, lane_numbers() + Uints(ray), bits);
    }
    store(Uints(0), chosen_ + count);
    inner_origin_ = to_local(pose, rays_->origin);
    for (uint32_t at = 0; at < count; at += kLanes) {
      const Words<Floats> along =
          load_records([&](uint32_t lane) { return &rays_[chosen_[at + lane]].direction; });
      inner_directions_.put(at, rotate(inverse(pose.rotation), Vec3s{along.a, along.b, along.c}));
    }
    return count;
  }

  /// `near` has a bit for each of the chosen rays.
  __attribute__((noinline, flatten)) void enter_part(const QueryFilter& filter,
                                                     const PosedEntity& entity, Exposure exposure,
                                                     uint32_t part, uint32_t near) {
    const Shape shape =
        part == kBoundsPart ? bounds_shape(entity.body(), 1) : part_shape(entity, part);
    if (shape.kind == ShapeKind::kCapsule) {
      near &= rays_where(kMaxRays - __builtin_clz(near), [&](uint32_t ray) {
        return may_pass_capsule(shape.pose.position - inner_origin_, shape,
                                entity.body().parts[part].reach, inner_directions_.from(ray));
      });
    }
    for (; near != 0; near &= near - 1) {
      const uint32_t at = lowest_bit(near);
      const uint32_t index = chosen_[at];
      ClosestPart& closest = closest_parts_[index];
      if ((entered_ >> index & 1U) == 0) closest = {before_everything(), no_crossing(ends_[index])};
      entered_ |= 1U << index;
      const Ray ray{inner_origin_, rays_[index].start, inner_directions_[at], rays_[index].end};
      if (part == kBoundsPart) {
        closest.enter_shape(entity, part, shape, ray, exposure.only_blocks);
      } else {
        closest.enter_part(filter, entity, exposure, part, shape, ray);
      }
      ends_[index] = chosen_ends_[at] = closest.best.distance;
    }
  }

  FanBounds bounds_;
  Vec3Rows<kMaxRays> inverse_directions_;
  float ends_[kMaxRays];
  ClosestPart closest_parts_[kMaxRays];
  const Ray* rays_;
  uint32_t count_;
  uint32_t entered_;  ///< A bit for each ray whose contest has begun.

  // The rays that reach the entity in flight.
  Vec3 inner_origin_;
  Vec3Rows<kMaxRays> inner_directions_;
  uint32_t chosen_[kMaxRays + kLanes];
  float chosen_ends_[kMaxRays + kLanes];
};

}  // namespace salvo::SALVO_SIMD
