// The parts of one entity against a few rays, with the parts in lanes. It culls and poses them, and
// leaves the exact tests.
#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"
#include "kernels/scene/interval.h"

namespace salvo::SALVO_SIMD {

class PartLanes {
 public:
  static constexpr uint32_t kMaxParts = 32;
  static constexpr uint32_t kMaxRays = 32;

  /// Rays from one origin, in the entity's frame.
  struct Rays {
    Vec3 origin;
    uint32_t count;
    Vec3Rows<kMaxRays> directions;
  };

  /// Keeps those of up to kMaxParts parts whose bounding spheres some ray's line may cross.
  SALVO_INLINE void cull(const PosedEntity& entity, IndexRange parts, const Rays& rays) {
    count_ = 0;
    const uint32_t last = parts.first + parts.count - 1;
    for (uint32_t first = parts.first; first <= last; first += kLanes) {
      const auto part_at = [&](uint32_t lane)
                               SALVO_INLINE_LAMBDA { return fewer(first + lane, last); };
      const auto center_in = [&](const EntityState* state) SALVO_INLINE_LAMBDA {
        const Poses poses(*state);
        const auto [x, y, z, unused] =
            load_records([&](uint32_t lane) SALVO_INLINE_LAMBDA { return &poses[part_at(lane)]; });
        return Vec3s{x, y, z};
      };
      const Vec3s center =
          lerp(center_in(entity.track.from), center_in(entity.track.to), Floats(entity.fraction));
      const Floats reach =
          gather([&](uint32_t lane) { return entity.body().parts[part_at(lane)].reach; });
      const Vec3s to_center = center - widen(rays.origin);
      const Uints near = rays_where(rays, [&](const Vec3s& direction) SALVO_INLINE_LAMBDA {
        return may_pass_within(to_center, direction, reach);
      });

      const uint32_t kept = ~bits_of(near == Uints(0)) & lanes_below(last + 1 - first);
      append(centers_.rows[0], count_, center.x, kept);
      append(centers_.rows[1], count_, center.y, kept);
      append(centers_.rows[2], count_, center.z, kept);
      append(near_rays_, count_, near, kept);
      count_ = append(parts_, count_, lane_numbers() + Uints(first), kept);
    }
    store(Uints(last), parts_ + count_);
  }

  /// Turns those that were kept, and culls capsules again by their axes.
  SALVO_INLINE void pose(const PosedEntity& entity, const Rays& rays) {
    for (uint32_t first = 0; first < count_; first += kLanes) {
      const auto part_at = [&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Part& {
        return entity.body().parts[parts_[first + lane]];
      };
      const auto [half_x, half_y, half_z, radius] = load_records(
          [&](uint32_t lane) SALVO_INLINE_LAMBDA { return &part_at(lane).shape.half; });
      halves_.put(0, Vec3s{half_x, half_y, half_z});
      load_rotations(*entity.track.from, first, from_);
      load_rotations(*entity.track.to, first, to_);
      turn(entity.fraction, first);

      const Floats reach = gather([&](uint32_t lane) { return part_at(lane).reach; });
      const Vec3s axis = halves_.from(0);
      const Vec3s to_center = centers_.from(first) - widen(rays.origin);
      const Floats slack =
          fma(reach * (reach + max_abs(to_center)), Floats(kEntitySlack), Floats(kLeastAxisSlack));
      const Uints near = rays_where(rays, [&](const Vec3s& direction) SALVO_INLINE_LAMBDA {
        const Vec3s normal = cross(direction, axis);
        return abs(dot(to_center, normal)) <= fma(length(normal), radius, slack);
      });
      // Boxes and meshes have no radius.
      store(load(near_rays_ + first) & choose(radius > Floats(0.0F), near, Uints(kNone)),
            near_rays_ + first);
    }
  }

  // Of those that were kept, in order of index.
  [[nodiscard]] SALVO_INLINE uint32_t count() const { return count_; }
  [[nodiscard]] SALVO_INLINE uint32_t part(uint32_t n) const { return parts_[n]; }
  /// A bit for each.
  [[nodiscard]] SALVO_INLINE uint32_t near_rays(uint32_t n) const { return near_rays_[n]; }

  /// As `part_shape`.
  [[nodiscard]] SALVO_INLINE Shape shape(const PosedEntity& entity, uint32_t n) const {
    Shape shape = entity.body().parts[parts_[n]].shape;
    shape.pose.position = centers_[n];
    if (shape.kind != ShapeKind::kSphere) shape.pose.rotation = rotations_[n];
    return shape;
  }

 private:
  static constexpr uint32_t kRoom = kMaxParts + kLanes;
  /// Covers squares that underflow.
  static constexpr float kLeastAxisSlack = 1e-9F;

  /// `part_pose`, without its branch.
  class Poses {
   public:
    SALVO_INLINE explicit Poses(const EntityState& state)
        : first_(reinterpret_cast<const char*>(&part_pose(state, 0))),
          stride_(state.part_poses != nullptr ? sizeof(Pose) : sizeof(Part)) {}

    SALVO_INLINE const Pose& operator[](uint32_t part) const {
      return *reinterpret_cast<const Pose*>(first_ + part * stride_);
    }

   private:
    const char* first_;
    size_t stride_;
  };

  template <uint32_t kCount>
  struct alignas(32) QuatRows {
    float x[kCount], y[kCount], z[kCount], w[kCount];

    SALVO_INLINE Quat operator[](size_t n) const { return {x[n], y[n], z[n], w[n]}; }
  };

  /// In each lane, a bit for each ray that passes `test(direction)` there.
  template <class Test>
  [[nodiscard]] static SALVO_INLINE Uints rays_where(const Rays& rays, Test test) {
    Uints bits(0);
    for (uint32_t ray = 0; ray < rays.count; ++ray)
      bits = bits | choose(test(widen(rays.directions[ray])), Uints(1U << ray), Uints(0));
    return bits;
  }

  SALVO_INLINE void load_rotations(const EntityState& state, uint32_t first,
                                   QuatRows<kLanes>& rows) const {
    const Poses poses(state);
    const auto [x, y, z, w] = load_records(
        [&](uint32_t lane) SALVO_INLINE_LAMBDA { return &poses[parts_[first + lane]].rotation; });
    store(x, rows.x);
    store(y, rows.y);
    store(z, rows.z);
    store(w, rows.w);
  }

  /// Also turns `halves_` into half axes.
  __attribute__((noinline, flatten)) void turn(float fraction, size_t first) {
    QuatRows<kLanes> turned;
    SALVO_IN_LANES
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Quat rotation = slerp(from_[lane], to_[lane], fraction);
      const Vec3 axis = rotate(rotation, halves_[lane]);
      turned.x[lane] = rotation.x;
      turned.y[lane] = rotation.y;
      turned.z[lane] = rotation.z;
      turned.w[lane] = rotation.w;
      halves_.put(lane, axis);
    }
    store(load(turned.x), rotations_.x + first);
    store(load(turned.y), rotations_.y + first);
    store(load(turned.z), rotations_.z + first);
    store(load(turned.w), rotations_.w + first);
  }

  Vec3Rows<kRoom> centers_;
  QuatRows<kRoom> rotations_;
  uint32_t parts_[kRoom];
  uint32_t near_rays_[kRoom];
  uint32_t count_;

  // Of the eight that are being turned.
  QuatRows<kLanes> from_;
  QuatRows<kLanes> to_;
  Vec3Rows<kLanes> halves_;
};

}  // namespace salvo::SALVO_SIMD
