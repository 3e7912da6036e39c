// The BVH that a device searches: four children in 64 bytes, with boxes compressed as in Ylitie,
// Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs"
// (2017). Four are few enough to sort by distance, which spares most of those behind a hit.
#pragma once

#include "kernels/bvh/wide_bvh.h"

namespace salvo {

inline constexpr uint32_t kCompactWidth = 4;

/// Planes are stored as bytes and read as this much more, which makes them floats without a
/// conversion: that is several times slower on a GPU than moving a byte into place.
inline constexpr float kCellBias = 32768;

/// Boxes are rounded outward by at least this share of a cell, to cover the rounding of that bias.
inline constexpr float kCellMargin = 1.0F / 32;

/// Children's boxes are whole cells of a grid. An unused slot has a box that is inside out, and
/// refers to a leaf that does no harm if rounding lets a ray in.
struct alignas(64) CompactNode {
  Vec3 grid_origin;  ///< kCellBias cells below the plane that a byte of 0 stands for.
  Vec3 cell_size;
  uint32_t planes[3][2];             ///< By axis, then low or high; then a byte for each slot.
  uint32_t children[kCompactWidth];  ///< A node, or kLeafBit and a leaf's first triangle.
};

struct alignas(16) CompactTriangle {
  Triangle corners;
  uint32_t index;
  uint32_t ends_leaf;
  uint32_t unused;
};

/// Node 0 is the root.
struct CompactBvhView {
  const CompactNode* nodes;
  const CompactTriangle* triangles;
};

/// One ray's way through the BVH, in steps that a warp can interleave.
template <class Query>
class CompactTraversal {
 public:
  using Collector = decltype(collector_of(Query{}));

  /// A child that waits its turn.
  struct alignas(8) Pending {
    float rank;  ///< The least goes first. It is no more than the distance to the child.
    uint32_t child;
  };

  /// Apart from the search, so that the rest can stay in registers.
  using Stack = Pending[(kCompactWidth - 1) * kMaxBvhDepth + 1];

  /// It has nothing to do until `begin`.
  SALVO_HD explicit CompactTraversal(Stack& stack) : bottom_(stack), top_(stack) {
    stack[0] = {-kInfinity, kFinished};
  }

  /// Without a mesh it is finished at once, with a miss.
  SALVO_HD void begin(const MeshView* mesh, const Query& query) {
    if (mesh != nullptr) bvh_ = {mesh->compact_nodes, mesh->compact_triangles};
    collector_ = collector_of(query);
    inverse_direction_ = finite_inverse(query.ray.direction);
    exit_weight_ = query.any_hit ? -1 : 0;
    top_ = bottom_ + 1;
    next_ = mesh != nullptr ? 0 : kFinished;
  }

  [[nodiscard]] SALVO_HD bool is_at_node() const { return next_ < kFinished; }
  [[nodiscard]] SALVO_HD bool is_at_triangle() const { return next_ > kFinished; }
  [[nodiscard]] SALVO_HD bool is_finished() const { return next_ == kFinished; }
  [[nodiscard]] SALVO_HD TriangleHit best() const { return collector_.best; }

  SALVO_HD void visit_node() {
    const CompactNode& node = load_global(bvh_.nodes + next_);
    const AxisPlanes axes[3] = {planes_along(node, 0), planes_along(node, 1),
                                planes_along(node, 2)};
    Pending first{rank_of<0>(axes), node.children[0]};
    Pending second{rank_of<1>(axes), node.children[1]};
    Pending third{rank_of<2>(axes), node.children[2]};
    Pending last{rank_of<3>(axes), node.children[3]};
    put_in_order(first, second);
    put_in_order(third, last);
    put_in_order(first, third);
    put_in_order(second, last);
    put_in_order(second, third);
    push_if_hit(last);
    push_if_hit(third);
    push_if_hit(second);
    next_ = first.child;
    if (first.rank == kInfinity) pop();
  }

  SALVO_HD void visit_triangle() {
    const CompactTriangle& triangle = load_global(bvh_.triangles + (next_++ & ~kLeafBit));
    collector_.enter(triangle.corners, triangle.index);
    if (exit_weight_ != 0 && collector_.is_satisfied()) {
      next_ = kFinished;
    } else if (triangle.ends_leaf != 0) {
      pop();
    }
  }

 private:
  static constexpr uint32_t kFinished = kLeafBit - 1;
  static constexpr uint32_t kCellBiasBits = 0x47000000U;

  /// kCellBias plus one byte of a word.
  template <uint32_t kByte>
  [[nodiscard]] SALVO_HD static float cell_at(uint32_t word) {
#if defined(__CUDA_ARCH__)
    float cell;
    asm("prmt.b32 %0, %1, %2, %3;"
        : "=f"(cell)
        : "r"(word), "n"(kCellBiasBits), "n"(0x7404U | kByte << 4U));
    return cell;
#else
    return float_from_bits(kCellBiasBits | (word >> (8 * kByte) & 0xffU) << 8U);
#endif
  }

  /// The distance to a plane is `cell_at(...) * per_cell` plus its side's base.
  struct AxisPlanes {
    uint32_t near, far;
    float per_cell, near_base, far_base;
  };

  [[nodiscard]] SALVO_HD AxisPlanes planes_along(const CompactNode& node, uint32_t axis) const {
    const float inverse = inverse_direction_[axis];
    const auto [low, high] = node.planes[axis];
    const bool falls = inverse < 0;
    const float base = (node.grid_origin[axis] - collector_.origin()[axis]) * inverse;
    AxisPlanes planes{falls ? high : low, falls ? low : high, node.cell_size[axis] * inverse, base,
                      base};
    if constexpr (Collector::kIsThick) {
      planes.near_base = fma(-collector_.padding(), abs(inverse), base);
      planes.far_base = fma(collector_.padding(), abs(inverse), base);
    }
    return planes;
  }

  /// Infinity for a miss. The closest hit is sought from near to far, and any hit in the boxes that
  /// hold the longest stretch of the ray.
  template <uint32_t kSlot>
  [[nodiscard]] SALVO_HD float rank_of(const AxisPlanes (&axes)[3]) const {
    auto [entry, exit] = collector_.interval();
    SALVO_UNROLL
    for (const AxisPlanes& axis : axes) {
      entry = fmaxf(entry, fma(cell_at<kSlot>(axis.near), axis.per_cell, axis.near_base));
      exit = fminf(exit, fma(cell_at<kSlot>(axis.far), axis.per_cell, axis.far_base));
    }
    entry *= kEntrySlack;
    return choose(entry <= exit, fma(exit, exit_weight_, entry), kInfinity);
  }

  SALVO_HD static void put_in_order(Pending& a, Pending& b) {
    const bool swaps = b.rank < a.rank;
    const Pending earlier{choose(swaps, b.rank, a.rank), swaps ? b.child : a.child};
    b = {choose(swaps, a.rank, b.rank), swaps ? a.child : b.child};
    a = earlier;
  }

  SALVO_HD void push_if_hit(Pending pending) {
    SALVO_ASSERT(top_ < bottom_ + sizeof(Stack) / sizeof(Pending) || pending.rank == kInfinity);
    if (pending.rank < kInfinity) *top_++ = pending;
  }

  /// Skips the children that lie behind a hit found since they were met.
  SALVO_HD void pop() {
    Pending pending = *--top_;
    while (pending.rank > collector_.interval().exit) pending = *--top_;
    next_ = pending.child;
  }

  Pending* bottom_;
  Pending* top_;
  uint32_t next_ = kFinished;
  CompactBvhView bvh_{};
  Collector collector_{};
  Vec3 inverse_direction_{};
  float exit_weight_ = 0;
};

/// One whole traversal. The trace kernel takes the same steps for a warp of rays.
template <class Query>
[[nodiscard]] SALVO_HD inline TriangleHit intersect_compact_bvh(const MeshView& mesh,
                                                                const Query& query) {
  typename CompactTraversal<Query>::Stack stack;
  CompactTraversal<Query> traversal(stack);
  traversal.begin(&mesh, query);
  while (!traversal.is_finished()) {
    while (traversal.is_at_node()) traversal.visit_node();
    while (traversal.is_at_triangle()) traversal.visit_triangle();
  }
  return traversal.best();
}

}  // namespace salvo
