// One target's points in lanes, and the level's triangles that hide them.
#pragma once

#include "host/backends/cpu/simd/prepared_rays.h"
#include "kernels/pipeline/glance_stages.h"

namespace salvo::SALVO_SIMD {

/// As many as one glance holds. The last are repeated to fill the lanes.
class PointLanes {
 public:
  SALVO_INLINE void load_from(const SightTarget& target) {
    count_ = fewer(target.point_count, Glance::kMaxPoints);
    Vec3s low = widen(splat(kInfinity));
    Vec3s high = -low;
    for (uint32_t first = 0; first < target.point_count; first += kLanes) {
      const SightPoint* const points = &target.point(first);
      const auto [x, y, z, right] = load_records([&](uint32_t lane) { return &points[lane]; });
      const Floats above = gather([&](uint32_t lane) { return points[lane].above; });
      const Floats reach = square_root(right * right + above * above);
      low = {min(low.x, x - reach), min(low.y, y - reach), min(low.z, z - reach)};
      high = {max(high.x, x + reach), max(high.y, y + reach), max(high.z, z + reach)};
      if (first >= count_) continue;
      positions_.put(first, Vec3s{x, y, z});
      store(right, rights_ + first);
      store(above, aboves_ + first);
    }
    const auto least = [](Floats lanes) { return first_lane(least_lane(lanes)); };
    const auto most = [](Floats lanes) { return first_lane(greatest_lane(lanes)); };
    bounds_ = grown(
        {{least(low.x), least(low.y), least(low.z)}, {most(high.x), most(high.y), most(high.z)}},
        entity_slack(target.radius + max_abs(target.position)));
  }

  /// Of all the target's points, from any view.
  [[nodiscard]] SALVO_INLINE const Aabb& bounds() const { return bounds_; }

  SALVO_INLINE void look_from(Vec3 eye, const AimFrame& view) {
    for (uint32_t first = 0; first < count_; first += kLanes) {
      const Vec3s point =
          seen_in(view, positions_.from(first), load(rights_ + first), load(aboves_ + first));
      from_eye_.put(first, point - widen(eye));
    }
  }

  /// Rules out the glance's points that a shadow from that eye covers. Returns whether there were
  /// any.
  SALVO_INLINE bool shade(const ShadowOf<Floats, 3>& shadow, Glance& glance) const {
    uint32_t shaded = 0;
    for (uint32_t word = 0; word < Glance::kWords; ++word) {
      if (glance.points[word] == 0) continue;
      uint32_t covered = 0;
#pragma GCC unroll 4
      for (uint32_t bit = 0; bit < 32; bit += kLanes)
        covered |= bits_of(shadow.covers(from_eye_.from(32 * word + bit))) << bit;
      shaded |= glance.points[word] & covered;
      glance.points[word] &= ~covered;
    }
    return shaded != 0;
  }

 private:
  Vec3Rows<Glance::kMaxPoints> positions_;
  Vec3Rows<Glance::kMaxPoints> from_eye_;
  float rights_[Glance::kMaxPoints];
  float aboves_[Glance::kMaxPoints];
  Aabb bounds_;
  uint32_t count_;
};

/// A pair's hinted triangles while it is being decided. Those that prove useless are dropped.
class TriangleLanes {
 public:
  SALVO_INLINE void load_from(const MeshView& level, const HintedTriangles& hinted) {
    count_ = useful_ = 0;
    for (uint32_t n = 0; n < hinted.count; ++n) put(level, count_++, hinted.triangles[n]);
  }

  /// It takes the place of the first if there is no room.
  SALVO_INLINE void add(const MeshView& level, uint32_t triangle) {
    for (uint32_t n = 0; n < count_; ++n) {
      if (indices_[n] == triangle) return;
    }
    put(level, count_ < HintedTriangles::kCapacity ? count_++ : 0, triangle);
  }

  SALVO_INLINE void store_useful(HintedTriangles& hinted) const {
    hinted.count = 0;
    for (uint32_t left = useful_; left != 0; left &= left - 1)
      hinted.triangles[hinted.count++] = indices_[lowest_bit(left)];
  }

  /// Rules out what is in their shadows, the newest triangle's first. `look()` must make `points`
  /// and `glance` ready. Returns false if nothing is left.
  template <class Look>
  SALVO_INLINE bool shade(Vec3 eye, const PointLanes& points, Glance& glance, Look look) {
    const Vec3s center = widen(salvo::center(points.bounds()) - eye);
    const Vec3s half = widen(half_extents(points.bounds()));
    const float reach = max_abs(reach_from(points.bounds(), eye));
    ShadowOf<Floats, 3> shadows[kRows];
    uint32_t touching = 0;
    for (uint32_t row = 0; row * kLanes < count_; ++row) {
      shadows[row] = {triangles_in(row), widen(eye), 0, reach};
      const uint32_t used = lanes_below(count_ - row * kLanes);
      if (const uint32_t whole = bits_of(shadows[row].covers_box(center, half)) & used) {
        useful_ |= 1U << (row * kLanes + highest_bit(whole));
        return false;
      }
      touching |= (bits_of(shadows[row].covers_box(center, -half)) & used) << row * kLanes;
    }

    look();
    for (; touching != 0 && !glance.is_over(); touching ^= 1U << highest_bit(touching)) {
      const uint32_t n = highest_bit(touching);
      const auto own = shadows[n / kLanes].with_each(
          [&](Floats all) SALVO_INLINE_LAMBDA { return permuted(all, Uints(n)); });
      if (points.shade(own, glance)) useful_ |= 1U << n;
    }
    return !glance.is_over();
  }

  /// The exact test, for a point that is too near an edge for any shadow.
  SALVO_INLINE bool occlude(const Ray& segment) {
    const ShearedRayOf<Floats> ray = sheared(widen(segment.origin), widen(segment.direction));
    for (uint32_t row = 0; row * kLanes < count_; ++row) {
      const auto [distance, met, flat_area] = intersect_triangle(ray, triangles_in(row));
      const uint32_t hits =
          bits_of(both(met, both(distance >= Floats(0.0F), distance <= Floats(segment.end)))) &
          lanes_below(count_ - row * kLanes);
      if (hits == 0) continue;
      useful_ |= 1U << (row * kLanes + highest_bit(hits));
      return true;
    }
    return false;
  }

  SALVO_INLINE void note_newest_as_useful() { useful_ |= 1U << newest_; }

 private:
  static constexpr uint32_t kRows = (HintedTriangles::kCapacity + kLanes - 1) / kLanes;

  SALVO_INLINE void put(const MeshView& level, uint32_t slot, uint32_t index) {
    const auto [a, b, c] = triangle_of(level, index);
    corners_[0].put(slot, a);
    corners_[1].put(slot, b);
    corners_[2].put(slot, c);
    indices_[newest_ = slot] = index;
  }

  [[nodiscard]] SALVO_INLINE TriangleOf<Floats> triangles_in(uint32_t row) const {
    return {corners_[0].from(row * kLanes), corners_[1].from(row * kLanes),
            corners_[2].from(row * kLanes)};
  }

  Vec3Rows<kRows * kLanes> corners_[3];
  uint32_t indices_[kRows * kLanes];
  uint32_t count_;
  uint32_t newest_;
  uint32_t useful_;  ///< A bit for each.
};

}  // namespace salvo::SALVO_SIMD
