// Swept spheres through a mesh, as a stream.
#pragma once

#include "host/backends/cpu/simd/stream_queues.h"
#include "kernels/geometry/sweep.h"

namespace salvo::SALVO_SIMD {

/// Sweeps made ready for both tests, a row for each number so that eight are prepared at once.
template <uint32_t kCount>
struct alignas(32) PreparedSweeps {
  Vec3Rows<kCount> inverse_direction;
  // The distances to a near and a far plane at zero, each moved out by the padding.
  Vec3Rows<kCount> to_near_zero;
  Vec3Rows<kCount> to_far_zero;
  Vec3Rows<kCount> origin, x, y, z;  ///< Of its frame.
  uint32_t near_plane_bytes[3][kCount];
  uint32_t octant[kCount];
  float radius[kCount];
  float start[kCount];
  float end[kCount];

  SALVO_INLINE void put(uint32_t first, const RayLanes& rays, Floats radii, float mesh_reach) {
    const Vec3s inverse = finite_inverse(rays.direction);
    const Floats padding = sweep_padding(rays.origin, rays.start, radii, mesh_reach);
    inverse_direction.put(first, inverse);
    Uints octants(0);
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Floats to_zero = -rays.origin[axis] * inverse[axis];
      store(fma(-padding, abs(inverse[axis]), to_zero), to_near_zero.rows[axis] + first);
      store(fma(padding, abs(inverse[axis]), to_zero), to_far_zero.rows[axis] + first);
      const Uints falls = as<uint32_t>(inverse[axis]) >> Uints(31);
      store(falls * Uints(kHighPlaneBytes), near_plane_bytes[axis] + first);
      octants = octants | falls * Uints(1U << axis);
    }
    store(octants, octant + first);
    const auto frame = SweepFrameOf<Floats>::of(rays.origin, rays.direction, rays.start);
    origin.put(first, frame.origin);
    x.put(first, frame.x);
    y.put(first, frame.y);
    z.put(first, frame.z);
    store(radii, radius + first);
    store(without_negative_zero(rays.start), start + first);
    store(without_negative_zero(rays.end), end + first);
  }

  [[nodiscard]] SALVO_INLINE ChildHits intersect_children(size_t ray, const WideNode& node) const {
    Ints entry = distance_bits(Floats(start[ray]));
    Ints exit = distance_bits(Floats(end[ray]));
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Floats inverse(inverse_direction.rows[axis][ray]);
      const size_t near = near_plane_bytes[axis][ray];
      const Floats near_planes = floats_at(node.planes[axis], near);
      const Floats far_planes = floats_at(node.planes[axis], near ^ kHighPlaneBytes);
      entry = max(entry,
                  distance_bits(fma(near_planes, inverse, Floats(to_near_zero.rows[axis][ray]))));
      exit =
          min(exit, distance_bits(fma(far_planes, inverse, Floats(to_far_zero.rows[axis][ray]))));
    }
    return {entry, is_within(entry, exit)};
  }

  [[nodiscard]] SALVO_INLINE TriangleOf<Floats> in_frame(size_t ray, const WideLeaf& leaf) const {
    const SweepFrameOf<Floats> frame{widen(origin[ray]), widen(x[ray]), widen(y[ray]),
                                     widen(z[ray]), Floats(start[ray])};
    const auto corner = [&](uint32_t n) SALVO_INLINE_LAMBDA {
      return frame(
          Vec3s{load(leaf.corners[0][n]), load(leaf.corners[1][n]), load(leaf.corners[2][n])});
    };
    return {corner(0), corner(1), corner(2)};
  }

  [[nodiscard]] SALVO_INLINE Floats length_left(size_t ray) const {
    return Floats(sweep_length(start[ray], end[ray]));
  }
};

class SweepStream : StreamQueues {
 public:
  using StreamQueues::kSize;

  /// For up to kSize rays with radii above 0. Both lists may be read to a whole number of lanes.
  __attribute__((noinline, flatten)) void search(const MeshView& mesh, const Ray* const* rays,
                                                 const float* radii, uint32_t count, bool any_hit) {
    for (uint32_t first = 0; first < count; first += kLanes) {
      sweeps_.put(first, gather_rays([&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Ray& {
                    return *rays[first + lane];
                  }),
                  load(radii + first), mesh.reach);
      store(Uints(kNone), triangles_ + first);
      start_at_root(first);
    }
    at_nodes_.size = count;
    run([&]() SALVO_INLINE_LAMBDA { push_nearest_last(mesh.wide_nodes, sweeps_); },
        [&]() SALVO_INLINE_LAMBDA { visit_leaves(mesh.wide_leaves, any_hit); });
  }

  [[nodiscard]] SALVO_INLINE TriangleHit hit(uint32_t ray) const {
    return {sweeps_.end[ray], triangles_[ray]};
  }

 private:
  /// Few of a leaf's triangles are in reach, and the exact test is long. So those of many leaves
  /// are packed into whole lanes for it.
  SALVO_INLINE void visit_leaves(const WideLeaf* leaves, bool any_hit) {
    const uint32_t count = at_leaves_.begin_sweep();
    for (size_t at = 0; at < count; ++at) {
      prefetch(&leaves[at_leaves_.children[at + kLookAhead] & ~kLeafBit]);
      const uint32_t ray = at_leaves_.rays[at];
      const WideLeaf& leaf = leaves[at_leaves_.children[at] & ~kLeafBit];
      const TriangleOf<Floats> triangles = in_frames_[at] = sweeps_.in_frame(ray, leaf);
      // Unused slots repeat the last triangle.
      const Uints indices = load(leaf.triangles);
      const uint32_t used =
          bits_of(indices == permuted(indices, lane_numbers() - Uints(1))) ^ 0xffU;
      met_[at] =
          bits_of(may_touch(triangles, Floats(sweeps_.radius[ray]), sweeps_.length_left(ray))) &
          (used | 1U);
    }
    uint32_t candidates = 0;
    for (uint32_t at = 0; at < count; ++at)
      candidates = append(candidates_, candidates, Uints(at * kLanes) + lane_numbers(), met_[at]);
    store(Uints(candidates_[0]), candidates_ + candidates);

    uint32_t touches = 0;
    for (uint32_t first = 0; first < candidates; first += kLanes) {
      const Floats distances = sweep_candidates(candidates_ + first);
      const uint32_t bits =
          bits_of(distances < Floats(kInfinity)) & lanes_below(candidates - first);
      append(distances_, touches, distances, bits);
      touches = append(touching_, touches, load(candidates_ + first), bits);
    }
    for (uint32_t n = 0; n < touches; ++n) {
      const uint32_t at = touching_[n] / kLanes;
      const uint32_t ray = at_leaves_.rays[at];
      const uint32_t triangle =
          leaves[at_leaves_.children[at] & ~kLeafBit].triangles[touching_[n] % kLanes];
      const uint64_t key = hit_key(distances_[n], triangle);
      const uint64_t best = hit_key(sweeps_.end[ray], triangles_[ray]);
      const uint64_t least = key < best ? key : best;
      triangles_[ray] = static_cast<uint32_t>(least);
      sweeps_.end[ray] = distance_of(least);
    }
    for (uint32_t n = 0; n < touches; ++n) {
      const uint32_t at = touching_[n] / kLanes;
      const uint32_t ray = at_leaves_.rays[at];
      at_leaves_.tops[at] =
          any_hit && triangles_[ray] != kNone
              ? Stacks::empty_top(ray)
              : stacks_.drop_beyond(ray, at_leaves_.tops[at], Floats(sweeps_.end[ray]));
    }
  }

  /// The distance to each of eight candidates, or infinity if that is past its ray's end.
  [[nodiscard]] SALVO_INLINE Floats sweep_candidates(const uint32_t* candidates) const {
    const float* numbers[kLanes];
    uint32_t rays[kLanes];
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      numbers[lane] = reinterpret_cast<const float*>(&in_frames_[candidates[lane] / kLanes]) +
                      candidates[lane] % kLanes;
      rays[lane] = at_leaves_.rays[candidates[lane] / kLanes];
    }
    const auto corner = [&](uint32_t n) SALVO_INLINE_LAMBDA {
      const auto along = [&](uint32_t axis) SALVO_INLINE_LAMBDA {
        return gather([&](uint32_t lane) { return numbers[lane][(3 * n + axis) * kLanes]; });
      };
      return Vec3s{along(0), along(1), along(2)};
    };
    const auto of_rays = [&](const float* row) SALVO_INLINE_LAMBDA {
      return gather([&](uint32_t lane) { return row[rays[lane]]; });
    };
    const Floats distance = without_negative_zero(
        of_rays(sweeps_.start) + sweep_triangle(TriangleOf<Floats>{corner(0), corner(1), corner(2)},
                                                of_rays(sweeps_.radius), Floats(kInfinity)));
    return choose(distance <= of_rays(sweeps_.end), distance, Floats(kInfinity));
  }

  PreparedSweeps<kSize> sweeps_;         ///< Each ends at its best hit so far.
  TriangleOf<Floats> in_frames_[kSize];  ///< By place in the queue for leaves.
  uint32_t triangles_[kSize];
  // A candidate is its place in that queue times kLanes, plus its slot.
  uint32_t candidates_[(kSize + 1) * kLanes];
  uint32_t touching_[(kSize + 1) * kLanes];
  float distances_[(kSize + 1) * kLanes];
};

}  // namespace salvo::SALVO_SIMD
