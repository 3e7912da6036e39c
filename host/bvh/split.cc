#include "host/bvh/split.h"

namespace salvo {
namespace {

struct AxisBins {
  Extent extents[kSplitBins];
  uint32_t starting[kSplitBins] = {};
  uint32_t ending[kSplitBins] = {};
};

void keep_best_plane(const Extent* extents, const uint32_t* starting, const uint32_t* ending,
                     uint32_t axis, const BvhOptions& options, Split& best) {
  Extent above[kSplitBins];
  uint32_t count_above[kSplitBins];
  Extent side;
  uint32_t count = 0;
  for (int32_t bin = kSplitBins - 1; bin > 0; --bin) {
    side.include(extents[bin]);
    count += ending[bin];
    above[bin] = side;
    count_above[bin] = count;
  }
  side = {};
  count = 0;
  for (int32_t bin = 1; bin < kSplitBins && count_above[bin] != 0; ++bin) {
    side.include(extents[bin - 1]);
    count += starting[bin - 1];
    if (count == 0) continue;
    const float cost = side.half_area() * blocks_of(count, options) +
                       above[bin].half_area() * blocks_of(count_above[bin], options);
    if (cost < best.cost) best = {cost, axis, bin, {side, above[bin]}, {count, count_above[bin]}};
  }
}

/// `quad` with one lane replaced.
Quad with_lane(Quad quad, uint32_t axis, float value) {
  return QuadIndex{0, 1, 2, 3} == static_cast<int32_t>(axis) ? quad_of(value) : quad;
}

}  // namespace

BinGrid::BinGrid(const Extent& range)
    : origin_(range.low), metres_per_bin_((range.high - range.low) / float{kSplitBins}) {
  const Quad least = quad_of(1e-30F);
  bins_per_metre_ = metres_per_bin_ > least ? 1.0F / max(metres_per_bin_, least) : Quad{};
}

Split best_object_split(std::span<const TriangleRef> refs, const BinGrid& grid,
                        const BvhOptions& options) {
  AxisBins axes[3];
  for (const TriangleRef& ref : refs) {
    const QuadIndex bins = grid.bins_of(ref.extent.middle());
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      axes[axis].extents[bins[axis]].include(ref.extent);
      ++axes[axis].starting[bins[axis]];
    }
  }
  Split best;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const AxisBins& bins = axes[axis];
    keep_best_plane(bins.extents, bins.starting, bins.starting, axis, options, best);
  }
  return best;
}

Split best_spatial_split(std::span<const TriangleRef> refs, const BinGrid& grid,
                         const BvhOptions& options) {
  AxisBins axes[3];
  for (const TriangleRef& ref : refs) {
    const QuadIndex first = grid.bins_of(ref.extent.low);
    const QuadIndex last = grid.bins_of(ref.extent.high);
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; ++axis) {
      // Each side is a prefix or a suffix of the bins, so only the first and last bin need
      // updating.
      axes[axis].extents[first[axis]].include(ref.extent);
      axes[axis].extents[last[axis]].include(ref.extent);
      ++axes[axis].starting[first[axis]];
      ++axes[axis].ending[last[axis]];
    }
  }
  Split best;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    AxisBins& bins = axes[axis];
    for (int32_t bin = 0; bin < kSplitBins; ++bin) {
      Extent& extent = bins.extents[bin];
      extent.low = with_lane(extent.low, axis, grid.plane(axis, bin));
      extent.high = with_lane(extent.high, axis, grid.plane(axis, bin + 1));
    }
    keep_best_plane(bins.extents, bins.starting, bins.ending, axis, options, best);
  }
  return best;
}

Halves clip_piece(const Triangle& triangle, const Extent& ref, uint32_t axis, float plane) {
  const Quad corners[3] = {quad_of(triangle.a), quad_of(triangle.b), quad_of(triangle.c)};
  Halves halves;
  for (uint32_t index = 0; index < 3; ++index) {
    const Quad from = corners[index];
    const Quad to = corners[(index + 1) % 3];
    if (from[axis] <= plane) halves.low.include(from);
    if (from[axis] >= plane) halves.high.include(from);
    if ((from[axis] < plane) != (to[axis] < plane)) {
      const float fraction = (plane - from[axis]) / (to[axis] - from[axis]);
      const Quad crossing = with_lane(from + (to - from) * fraction, axis, plane);
      halves.low.include(crossing);
      halves.high.include(crossing);
    }
  }
  // Clamp, because intersecting could give an empty AABB where rounding has separated the two.
  const auto clamped = [&](const Extent& half) {
    return Extent{min(max(half.low, ref.low), ref.high), max(min(half.high, ref.high), ref.low)};
  };
  return {clamped(halves.low), clamped(halves.high)};
}

}  // namespace salvo
