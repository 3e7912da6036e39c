// Flat, connected patches of a level: a wall, however it is cut into triangles. One test shows that
// a patch hides a whole box from another, where no single triangle would.
#pragma once

#include "kernels/geometry/aabb.h"
#include "kernels/geometry/mesh.h"
#include "kernels/math/bits.h"

namespace salvo {

/// Some of a patch's boundary edges, without the axis that it faces. Unused slots have no length.
struct PatchEdges {
  static constexpr uint32_t kSize = 8;

  float from[2][kSize];
  float to[2][kSize];
};

struct Patch {
  Vec3 normal;
  float offset;  ///< Its corners are within `half_thickness` of this along the normal.
  float half_thickness;
  uint32_t axis;  ///< The one that it mostly faces. Its edges have the two after it.
  IndexRange edges;
  IndexRange materials;
};

/// All null if there are none.
struct PatchesView {
  const uint32_t* of_triangle = nullptr;  ///< kNone for one that is in no patch.
  const Patch* patches = nullptr;
  const PatchEdges* edges = nullptr;
  const MaterialKey* materials = nullptr;
  float reach = 0;  ///< The mesh's.

  [[nodiscard]] SALVO_HD uint32_t patch_of(uint32_t triangle) const {
    return of_triangle != nullptr ? of_triangle[triangle] : kNone;
  }

  template <class Holds>
  [[nodiscard]] SALVO_HD bool all_materials(uint32_t patch, Holds holds) const {
    const IndexRange range = patches[patch].materials;
    for (uint32_t n = 0; n < range.count; ++n) {
      if (!holds(materials[range.first + n])) return false;
    }
    return true;
  }
};

/// Whether a rectangle lies wholly within a boundary: no edge touches it, and its centre is inside.
[[nodiscard]] SALVO_HD inline bool encloses(Span<const PatchEdges> boundary, Vector2<float> center,
                                            Vector2<float> half) {
  uint32_t crossings = 0;
  for (const PatchEdges& edges : boundary) {
    uint32_t bits = 0;
    SALVO_IN_LANES
    for (uint32_t n = 0; n < PatchEdges::kSize; ++n) {
      const float from_x = edges.from[0][n] - center.x;
      const float from_y = edges.from[1][n] - center.y;
      const float to_x = edges.to[0][n] - center.x;
      const float to_y = edges.to[1][n] - center.y;
      const float along_x = edges.to[0][n] - edges.from[0][n];
      const float along_y = edges.to[1][n] - edges.from[1][n];
      const float side = from_x * along_y - from_y * along_x;
      // The gap along each of the three separating axes.
      const float gap = max(max(max(min(from_x, to_x), -max(from_x, to_x)) - half.x,
                                max(min(from_y, to_y), -max(from_y, to_y)) - half.y),
                            abs(side) - (half.x * abs(along_y) + half.y * abs(along_x)));
      const uint32_t straddles =
          static_cast<uint32_t>(from_y > 0) ^ static_cast<uint32_t>(to_y > 0);
      const uint32_t is_right =
          static_cast<uint32_t>(side > 0) ^ static_cast<uint32_t>(along_y < 0);
      bits |= ((straddles & is_right) | static_cast<uint32_t>(gap <= 0) << PatchEdges::kSize) << n;
    }
    if (bits >> PatchEdges::kSize != 0) return false;
    crossings ^= bits;
  }
  return bit_count(crossings) % 2 == 1;
}

/// Whether every segment from one box to another surely hits one of a patch's triangles.
///
/// The triangle test is watertight, so a ray that passes within the boundary hits some triangle
/// there. The padding is over four times all rounding in that test (see shadow.h) and in this one.
[[nodiscard]] SALVO_HD inline bool separates(const PatchesView& all, uint32_t index,
                                             const Aabb& from, const Aabb& to) {
  const Patch& patch = all.patches[index];
  const float padding = 0x1p-15F * (all.reach + max_abs(reach_from(merged(from, to), {}))) + 1e-9F;
  const Vec3 from_center = center(from);
  const Vec3 to_center = center(to);
  const Vec3 from_half = half_extents(from) + splat(padding);
  const Vec3 to_half = half_extents(to) + splat(padding);

  const float from_depth = dot(patch.normal, from_center) - patch.offset;
  const float to_depth = dot(patch.normal, to_center) - patch.offset;
  const float from_spread = dot(abs(patch.normal), from_half);
  const float to_spread = dot(abs(patch.normal), to_half);
  const float from_least = abs(from_depth) - from_spread;
  const float to_least = abs(to_depth) - to_spread;
  const float thickness = patch.half_thickness + padding;
  if ((from_depth < 0) == (to_depth < 0) || min(from_least, to_least) <= thickness) return false;

  // Every segment is within the patch's slab only between these fractions of its length.
  const float from_most = abs(from_depth) + from_spread;
  const float first = (from_least - thickness) / (from_least + abs(to_depth) + to_spread);
  const float last = (from_most + thickness) / (from_most + to_least);
  const auto shaft_at = [&](float fraction) {
    return aabb_around(lerp(from_center, to_center, fraction), lerp(from_half, to_half, fraction));
  };
  const Aabb crossed = merged(shaft_at(first), shaft_at(last));
  const auto flat = [&](Vec3 v) {
    const float cycle[5] = {v.x, v.y, v.z, v.x, v.y};
    return Vector2<float>{cycle[patch.axis + 1], cycle[patch.axis + 2]};
  };
  return encloses({all.edges + patch.edges.first, patch.edges.count}, flat(center(crossed)),
                  flat(half_extents(crossed)));
}

}  // namespace salvo
