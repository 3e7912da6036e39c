// One ray against a node's eight boxes or a leaf's eight triangles.
#pragma once

#include "host/backends/cpu/simd/shuffles.h"
#include "kernels/bvh/wide_bvh.h"

namespace salvo::SALVO_SIMD {

static_assert(kBvhWidth == kLanes);

// Distances that are not negative are ordered as their bits are, and integers compare faster. A
// negative one is below them all, which is all that a box test needs to know of it.

/// kEntrySlack, in units of the last place.
inline constexpr int32_t kSlackUlps = 32;

SALVO_INLINE Ints distance_bits(Floats distance) { return as<int32_t>(distance); }

SALVO_INLINE Mask is_within(Ints entry, Ints exit) { return entry < exit + Ints(kSlackUlps); }

/// From a node's low planes on one axis to its high ones, and from axis to axis.
inline constexpr uint32_t kHighPlaneBytes = sizeof(WideNode::planes[0][0]);
inline constexpr uint32_t kPlaneAxisBytes = sizeof(WideNode::planes[0]);
inline constexpr uint32_t kCornerAxisBytes = sizeof(WideLeaf::corners[0]);

SALVO_INLINE Floats floats_at(const void* base, size_t bytes) {
  return load(reinterpret_cast<const float*>(static_cast<const char*>(base) + bytes));
}

/// Asks for a node or leaf, which in a large level is seldom in the nearer caches.
template <class T>
SALVO_INLINE void prefetch(const T* item) {
#pragma GCC unroll 5
  for (size_t bytes = 0; bytes < sizeof(T); bytes += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(item) + bytes);
  }
}

/// A leaf's worth, also for a node, which needs no branch.
SALVO_INLINE void prefetch_child(const MeshView& mesh, uint32_t child) {
  const void* const addresses[] = {
      &mesh.wide_nodes[pick((child & kLeafBit) != 0, 0, child)],
      &mesh.wide_leaves[pick((child & kLeafBit) != 0, child & ~kLeafBit, 0)]};
  prefetch(static_cast<const WideLeaf*>(addresses[child / kLeafBit]));
}

struct AabbInLanes {
  Vec3s low, high;
};

/// A child's box from `origin`. `place` is its parent times kBvhWidth, plus its slot.
SALVO_INLINE AabbInLanes aabb_at(const WideNode* nodes, uint32_t place, Vec3 origin) {
  const Aabb box = child_aabb(nodes[place / kBvhWidth], place % kBvhWidth);
  return {widen(box.low) - widen(origin), widen(box.high) - widen(origin)};
}

struct ChildHits {
  Ints entry;
  Mask met;
};

/// Rays made ready for both tests, a row for each number so that eight are prepared at once.
template <uint32_t kCount>
struct alignas(32) PreparedRays {
  Vec3Rows<kCount> inverse_direction;
  Vec3Rows<kCount> to_zero;        ///< The distance to a plane at zero.
  Vec3Rows<kCount> cycled_origin;  ///< With the main axis last.
  Vec3Rows<kCount> shear;
  uint32_t near_plane_bytes[3][kCount];
  uint32_t corner_bytes[3][kCount];  ///< With the main axis last.
  uint32_t octant[kCount];
  float start[kCount];
  float end[kCount];

  SALVO_INLINE void put(uint32_t first, const RayLanes& rays) {
    const Vec3s inverse = finite_inverse(rays.direction);
    inverse_direction.put(first, inverse);
    const Vec3s back = -rays.origin;
    to_zero.put(first, Vec3s{back.x * inverse.x, back.y * inverse.y, back.z * inverse.z});
    Uints octants(0);
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Uints falls = as<uint32_t>(inverse[axis]) >> Uints(31);
      store(falls * Uints(kHighPlaneBytes), near_plane_bytes[axis] + first);
      octants = octants | falls * Uints(1U << axis);
    }
    store(octants, octant + first);
    put_for_leaves(first, rays);
  }

  SALVO_INLINE void put_for_leaves(uint32_t first, const RayLanes& rays) {
    const ShearedRayOf<Floats> ray = sheared(rays.origin, rays.direction);
    cycled_origin.put(first, main_axis_last(ray.axis, rays.origin));
    shear.put(first, ray.shear);
    const Vector3<Uints> bytes = main_axis_last(
        ray.axis, Vector3<Uints>{Uints(0), Uints(kCornerAxisBytes), Uints(2 * kCornerAxisBytes)});
    store(bytes.x, corner_bytes[0] + first);
    store(bytes.y, corner_bytes[1] + first);
    store(bytes.z, corner_bytes[2] + first);
    store(without_negative_zero(rays.start), start + first);
    store(without_negative_zero(rays.end), end + first);
  }

  [[nodiscard]] SALVO_INLINE ChildHits intersect_children(size_t ray, const WideNode& node) const {
    Ints entry = distance_bits(Floats(start[ray]));
    Ints exit = distance_bits(Floats(end[ray]));
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Floats inverse(inverse_direction.rows[axis][ray]);
      const Floats base(to_zero.rows[axis][ray]);
      const size_t near = near_plane_bytes[axis][ray];
      const Floats near_planes = floats_at(node.planes[axis], near);
      const Floats far_planes = floats_at(node.planes[axis], near ^ kHighPlaneBytes);
      entry = max(entry, distance_bits(fma(near_planes, inverse, base)));
      exit = min(exit, distance_bits(fma(far_planes, inverse, base)));
    }
    return {entry, is_within(entry, exit)};
  }

  /// A bit for each of the eight rays from `first` on that meets a box, given from their origin.
  [[nodiscard]] SALVO_INLINE uint32_t rays_through(uint32_t first, const AabbInLanes& box) const {
    const RayIntervalOf<Floats> inside = intersect_aabb(
        box.low, box.high, inverse_direction.from(first), load(start + first), load(end + first));
    return bits_of(inside.entry <= inside.exit);
  }

  [[nodiscard]] SALVO_INLINE auto intersect_leaf(size_t ray, const WideLeaf& leaf) const {
    const Vec3s origin = widen(cycled_origin[ray]);
    const auto [a, b, c] = cycled_corners(ray, &leaf.corners);
    return intersect_corners(ray, {a - origin, b - origin, c - origin});
  }

  /// `corners` are laid out as a leaf's.
  [[nodiscard]] SALVO_INLINE TriangleOf<Floats> cycled_corners(size_t ray,
                                                               const void* corners) const {
    const auto corner_at = [&](size_t n) SALVO_INLINE_LAMBDA {
      const auto along = [&](uint32_t axis) SALVO_INLINE_LAMBDA {
        return floats_at(corners, corner_bytes[axis][ray] + n * sizeof(Floats));
      };
      return Vec3s{along(0), along(1), along(2)};
    };
    return {corner_at(0), corner_at(1), corner_at(2)};
  }

  /// The corners are cycled, and given from the ray's origin. Only meetings from the ray's start to
  /// its end count.
  [[nodiscard]] SALVO_INLINE TriangleIntersection<Floats, Mask> intersect_corners(
      size_t ray, const TriangleOf<Floats>& corners) const {
    auto intersection = intersect_triangle(corners, widen(shear[ray]));
    intersection.met = both(intersection.met, both(intersection.distance >= Floats(start[ray]),
                                                   intersection.distance <= Floats(end[ray])));
    return intersection;
  }
};

/// A hit's distance above its triangle, so that the best hit is the least number.
SALVO_INLINE uint64_t hit_key(float distance, uint32_t triangle) {
  return uint64_t{__builtin_bit_cast(uint32_t, distance)} << 32U | triangle;
}

SALVO_INLINE float distance_of(uint64_t key) {
  return float_from_bits(static_cast<uint32_t>(key >> 32U));
}

struct LeafWinner {
  uint64_t key;
  uint32_t slot;
};

SALVO_INLINE Ints distance_bits_where(Mask met, Floats distance) {
  return choose(met, distance_bits(distance), Ints(INT32_MAX));
}

/// A leaf is in order of index, so the first lane wins a tie.
SALVO_INLINE LeafWinner nearest_in(const WideLeaf& leaf, Ints bits) {
  const Ints least = least_lane(bits);
  const uint32_t slot = lowest_bit(bits_of(bits == least));
  return {static_cast<uint64_t>(first_lane(least)) << 32U | leaf.triangles[slot], slot};
}

}  // namespace salvo::SALVO_SIMD
