// Chooses a node's split by the binned surface area heuristic (SAH). Spatial splits follow Stich,
// Friedrich and Dietrich, "Spatial splits in bounding volume hierarchies" (2009), but are chosen
// from chopped AABBs: clipping triangles in every bin takes four times as long and gains nothing.
#pragma once

#include <span>

#include "host/bvh/binary_builder.h"
#include "host/bvh/extent.h"

namespace salvo {

/// A reference to a triangle, with the AABB that spatial splits have clipped it to.
struct TriangleRef {
  Extent extent;
  uint32_t triangle;
  float padding;
};

inline constexpr int32_t kSplitBins = 16;

/// Equal slices of an AABB along each axis.
class BinGrid {
 public:
  explicit BinGrid(const Extent& range);

  [[nodiscard]] QuadIndex bins_of(Quad point) const {
    const Quad place = min((point - origin_) * bins_per_metre_, quad_of(kSplitBins - 1));
    return __builtin_convertvector(max(place, Quad{}), QuadIndex);
  }

  /// Where a bin starts.
  [[nodiscard]] float plane(uint32_t axis, int32_t bin) const {
    return origin_[axis] + metres_per_bin_[axis] * static_cast<float>(bin);
  }

 private:
  Quad origin_;
  Quad metres_per_bin_;
  Quad bins_per_metre_;
};

struct Split {
  float cost = kInfinity;  ///< The SAH cost: area times blocks, over both sides. Infinite if none.
  uint32_t axis = 0;
  int32_t bin = 0;  ///< The first bin on the high side.
  Extent sides[2];
  uint32_t counts[2] = {};
};

[[nodiscard]] inline float blocks_of(uint32_t count, const BvhOptions& options) {
  const uint32_t blocks = (count + options.block_triangles - 1) / options.block_triangles;
  return static_cast<float>(blocks);
}

/// Each reference goes to the side that holds its centroid.
[[nodiscard]] Split best_object_split(std::span<const TriangleRef> refs, const BinGrid& grid,
                                      const BvhOptions& options);

/// A reference that crosses the plane goes to both sides.
[[nodiscard]] Split best_spatial_split(std::span<const TriangleRef> refs, const BinGrid& grid,
                                       const BvhOptions& options);

struct Halves {
  Extent low, high;
};

/// Clips a reference to `triangle` at a plane that it crosses, and returns each side's AABB.
[[nodiscard]] Halves clip_piece(const Triangle& triangle, const Extent& ref, uint32_t axis,
                                float plane);

}  // namespace salvo
