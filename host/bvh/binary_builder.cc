#include "host/bvh/binary_builder.h"

#include <algorithm>
#include <bit>

#include "host/bvh/split.h"

namespace salvo {
namespace {

/// Sixteen ulps of a triangle's position and size cover the rounding in clipping, in the
/// ray-triangle test and in the ray-AABB test. The least padding covers products that underflow.
constexpr float kPaddingFraction = 0x1p-19F;
constexpr float kLeastPadding = 1e-12F;

/// Spatial splits are tried where an object split's sides overlap by this fraction of the root's
/// area.
constexpr float kOverlapWorthSplitting = 5e-4F;

TriangleRef whole_triangle(const MeshView& mesh, uint32_t index) {
  const Triangle triangle = triangle_of(mesh, index);
  Extent extent;
  for (const Vec3 point : {triangle.a, triangle.b, triangle.c}) extent.include(quad_of(point));
  const Aabb box = extent.box();
  const float scale = max_abs(reach_from(box, Vec3{})) + max_abs(box.high - box.low);
  return {extent, index, scale * kPaddingFraction + kLeastPadding};
}

class BinaryBuilder {
 public:
  BinaryBuilder(const MeshView& mesh, const BvhOptions& options) : mesh_(mesh), options_(options) {}

  BinaryBvh build() && {
    if (mesh_.triangle_count == 0) return {};
    const auto allowance =
        static_cast<uint32_t>(static_cast<float>(mesh_.triangle_count) * options_.split_allowance);
    refs_.reserve(mesh_.triangle_count + allowance);
    Extent root;
    for (uint32_t index = 0; index < mesh_.triangle_count; ++index) {
      root.include(refs_.emplace_back(whole_triangle(mesh_, index)).extent);
    }
    least_overlap_ = root.half_area() * kOverlapWorthSplitting;
    bvh_.nodes.emplace_back();
    build_node(0, 0, 1, allowance);
    return std::move(bvh_);
  }

 private:
  /// Consumes the references from `first` on. Returns its unused budget of new references.
  uint32_t build_node(uint32_t node, uint32_t first, uint32_t depth, uint32_t allowance) {
    const auto count = static_cast<uint32_t>(refs_.size()) - first;
    const uint32_t middle = divide(first, depth, allowance);
    if (middle == first) {
      make_leaf(node, first);
      return allowance;
    }
    const auto end = static_cast<uint32_t>(refs_.size());
    allowance -= end - first - count;
    const auto children = static_cast<uint32_t>(bvh_.nodes.size());
    bvh_.nodes.resize(children + 2);
    const auto fraction =
        static_cast<uint32_t>(uint64_t{allowance} * (end - middle) / (end - first));
    allowance += build_node(children, middle, depth + 1, fraction) - fraction;
    allowance = build_node(children + 1, first, depth + 1, allowance);
    bvh_.nodes[node] = {merged(bvh_.nodes[children].box, bvh_.nodes[children + 1].box), children,
                        0};
    return allowance;
  }

  /// Returns where the second side starts, or `first` for a leaf.
  uint32_t divide(uint32_t first, uint32_t depth, uint32_t allowance) {
    const std::span<TriangleRef> refs = std::span(refs_).subspan(first);
    const auto count = static_cast<uint32_t>(refs.size());
    const bool fits_leaf = count <= options_.max_leaf_triangles;
    const auto halvings = static_cast<uint32_t>(std::bit_width(count - 1));
    const float most_saved = blocks_of(count, options_) - options_.node_cost;
    if (count == 1 || (fits_leaf && most_saved <= 0)) return first;
    if (depth + halvings >= kMaxBvhDepth) return fits_leaf ? first : halve(first);

    Extent whole;
    Extent middles;
    for (const TriangleRef& ref : refs) {
      whole.include(ref.extent);
      middles.include(ref.extent.middle());
    }
    const BinGrid grid(middles);
    const Split by_object = best_object_split(refs, grid, options_);
    if (fits_leaf) {
      if (by_object.cost >= whole.half_area() * most_saved) return first;
    } else if (allowance > 0 &&
               by_object.sides[0].within(by_object.sides[1]).half_area() > least_overlap_) {
      const BinGrid space(whole);
      const Split by_space = best_spatial_split(refs, space, options_);
      if (by_space.cost < by_object.cost) {
        const uint32_t middle =
            cut(first, by_space, space.plane(by_space.axis, by_space.bin), allowance);
        if (middle != first && middle != refs_.size()) return middle;
      }
    }
    if (by_object.cost == kInfinity) return halve(first);
    std::partition(refs.begin(), refs.end(), [&](const TriangleRef& ref) {
      return grid.bins_of(ref.extent.middle())[by_object.axis] < by_object.bin;
    });
    return first + by_object.counts[0];
  }

  /// The fallback for references that binning cannot separate, and for a BVH that would grow too
  /// deep.
  uint32_t halve(uint32_t first) {
    return first + (static_cast<uint32_t>(refs_.size()) - first) / 2;
  }

  /// A spatial split. It clips each reference that crosses the plane, unless keeping it whole on
  /// one side costs less (reference unsplitting).
  uint32_t cut(uint32_t first, Split split, float plane, uint32_t allowance) {
    const uint32_t axis = split.axis;
    const auto count_before = [&](auto is_before, uint32_t from) {
      const auto found = std::partition(refs_.begin() + from, refs_.end(), is_before);
      return static_cast<uint32_t>(found - refs_.begin());
    };
    uint32_t middle =
        count_before([&](const TriangleRef& ref) { return ref.extent.high[axis] <= plane; }, first);
    const uint32_t crossing_end =
        count_before([&](const TriangleRef& ref) { return ref.extent.low[axis] < plane; }, middle);

    for (uint32_t index = middle; index < crossing_end; ++index) {
      TriangleRef ref = refs_[index];
      // The SAH cost of keeping the reference whole on one side, minus what the other side saves.
      const auto price_of_keeping = [&](uint32_t side) {
        Extent grown = split.sides[side];
        grown.include(ref.extent);
        return (grown.half_area() - split.sides[side].half_area()) *
                   static_cast<float>(split.counts[side]) -
               split.sides[1 - side].half_area();
      };
      const float prices[2] = {price_of_keeping(0), price_of_keeping(1)};
      const uint32_t side = prices[0] <= prices[1] ? 0 : 1;
      if (prices[side] < 0 || allowance == 0) {
        split.sides[side].include(ref.extent);
        if (side == 0) std::swap(refs_[index], refs_[middle++]);
        continue;
      }
      const Halves halves = clip_piece(triangle_of(mesh_, ref.triangle), ref.extent, axis, plane);
      refs_[index].extent = halves.low;
      std::swap(refs_[index], refs_[middle++]);
      ref.extent = halves.high;
      refs_.push_back(ref);
      --allowance;
    }
    return middle;
  }

  void make_leaf(uint32_t node, uint32_t first) {
    const auto first_triangle = static_cast<uint32_t>(bvh_.triangles.size());
    Extent padded;
    for (const TriangleRef& ref : std::span(refs_).subspan(first)) {
      padded.include({ref.extent.low - ref.padding, ref.extent.high + ref.padding});
      bvh_.triangles.push_back(ref.triangle);
    }
    std::sort(bvh_.triangles.begin() + first_triangle, bvh_.triangles.end());
    bvh_.nodes[node] = {padded.box(), first_triangle, static_cast<uint32_t>(refs_.size()) - first};
    refs_.resize(first);
  }

  const MeshView& mesh_;
  BvhOptions options_;
  float least_overlap_ = 0;
  /// A stack, with the current node's references on top. It is reserved in full, so it never
  /// reallocates.
  std::vector<TriangleRef> refs_;
  BinaryBvh bvh_;
};

}  // namespace

BinaryBvh build_binary_bvh(const MeshView& mesh, const BvhOptions& options) {
  return BinaryBuilder(mesh, options).build();
}

}  // namespace salvo
