// One swept sphere through a mesh: eight AABBs or eight triangles at a time.
#pragma once

#include "host/backends/cpu/simd/one_ray.h"
#include "kernels/geometry/sweep.h"

namespace salvo::SALVO_SIMD {

/// A ray against a node's AABBs, each grown by a padding.
class PaddedSlabs {
 public:
  SALVO_INLINE PaddedSlabs(const Ray& ray, float padding) {
    const Vec3 inverse = finite_inverse(ray.direction);
    octant_ = octant_of(inverse);
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const bool falls = inverse[axis] < 0;
      const float toward = falls ? -padding : padding;
      near_bytes_[axis] = falls ? kHighPlaneBytes : 0;
      inverse_[axis] = Floats(inverse[axis]);
      near_base_[axis] = Floats(-(ray.origin[axis] + toward) * inverse[axis]);
      far_base_[axis] = Floats(-(ray.origin[axis] - toward) * inverse[axis]);
    }
  }

  [[nodiscard]] SALVO_INLINE RankedChildren intersect(const WideNode& node, Ints entry, Ints exit) const {
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Floats near = floats_at(node.planes[axis], near_bytes_[axis]);
      const Floats far = floats_at(node.planes[axis], near_bytes_[axis] ^ kHighPlaneBytes);
      entry = max(entry, distance_bits(fma(near, inverse_[axis], near_base_[axis])));
      exit = min(exit, distance_bits(fma(far, inverse_[axis], far_base_[axis])));
    }
    return RankedChildren::of(node, octant_, entry, is_within(entry, exit));
  }

 private:
  Floats inverse_[3], near_base_[3], far_base_[3];
  uint32_t near_bytes_[3];
  uint32_t octant_;
};

[[nodiscard]] SALVO_INLINE TriangleOf<Floats> triangles_of(const WideLeaf& leaf) {
  const auto corner = [&](uint32_t n) SALVO_INLINE_LAMBDA {
    return Vec3s{load(leaf.corners[0][n]), load(leaf.corners[1][n]), load(leaf.corners[2][n])};
  };
  return {corner(0), corner(1), corner(2)};
}

__attribute__((noinline, flatten)) inline TriangleHit search_one_ray(const MeshView& mesh, const SweepQuery& query) {
  if (query.radius == 0) return search_one_ray(mesh, static_cast<const MeshQuery&>(query));
  const Ray& ray = query.ray;
  if (!(ray.start <= ray.end)) return {ray.end, kNone};
  const PaddedSlabs slabs(ray, query.padding);
  const SweepFrame frame = SweepFrame::of(ray.origin, ray.direction, query.from);
  const Floats start(without_negative_zero(ray.start));
  const Ints last_excluded(static_cast<int32_t>(fewer(query.first_triangle, INT32_MAX)) - 1);
  uint64_t best = hit_key(without_negative_zero(ray.end), kNone);

  ChildStacks<1> stack;
  stack.children[0] = 0;
  uint32_t top = 1;
  uint32_t child = 0;
  do {
    const Floats end(distance_of(best));
    if ((child & kLeafBit) == 0) {
      const RankedChildren ranked = slabs.intersect(mesh.wide_nodes[child], distance_bits(start), distance_bits(end));
      top = stack.push(top, ranked, ranked.met());
    } else {
      const WideLeaf& leaf = mesh.wide_leaves[child & ~kLeafBit];
      const Floats distance = without_negative_zero(Floats(query.from) + sweep_triangle(frame(triangles_of(leaf)), Floats(query.radius), Floats(sweep_length(query.from, distance_of(best)))));
      const Mask is_after = either(distance > start, both(distance == start, as<int32_t>(load(leaf.triangles)) > last_excluded));
      const Mask counts = both(is_after, distance <= end);
      if (is_any(counts)) {
        const uint64_t key = nearest_in(leaf, distance_bits_where(counts, distance)).key;
        best = key < best ? key : best;
        if (query.any_hit) break;
        top = stack.drop_beyond(0, top, Floats(distance_of(best)));
      }
    }
    child = stack.children[--top];
  } while (child != 0);
  const auto triangle = static_cast<uint32_t>(best);
  return {triangle == kNone ? ray.end : distance_of(best), triangle};
}

/// Only blasts near mesh parts ask this, so the plain traversal will do.
inline TriangleHit search_one_ray(const MeshView& mesh, const ProximityQuery& query) { return intersect_wide_bvh(mesh, query); }

}  // namespace salvo::SALVO_SIMD
