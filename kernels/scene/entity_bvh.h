// The two trees over entities: a BVH, and an index by id.
#pragma once

#include "kernels/math/bits.h"
#include "kernels/math/steps.h"
#include "kernels/scene/entity.h"

namespace salvo {

inline constexpr uint32_t kEntityTreeWidth = 8;
/// No tree has more levels, which sizes the traversal stack.
inline constexpr uint32_t kMaxEntityTreeDepth = 24;

/// A node's children: other nodes, or in a leaf tracks.
template <class Node>
union Children {
  const Node* nodes[kEntityTreeWidth];
  const Track* tracks[kEntityTreeWidth];
};

/// Laid out for one SIMD test.
struct alignas(16) ChildAabbs {
  float planes[3][2][kEntityTreeWidth];  ///< By axis, then low or high, then slot.

  [[nodiscard]] SALVO_HD Aabb operator[](uint32_t slot) const {
    return {{planes[0][0][slot], planes[1][0][slot], planes[2][0][slot]},
            {planes[0][1][slot], planes[1][1][slot], planes[2][1][slot]}};
  }
};

struct EntityNode {
  ChildAabbs bounds;  ///< Over the whole interval.
  Children<EntityNode> children;
  uint32_t slots_by_role;  ///< A byte for each role: a bit for each child that has such a part.
  uint32_t is_leaf;

  /// Moves bit n to the bottom of byte n.
  [[nodiscard]] SALVO_HD static uint32_t role_bytes(Roles roles) {
    return roles * 0x204081U & 0x1010101U;
  }

  [[nodiscard]] SALVO_HD uint32_t slots_with(Roles roles) const {
    const uint32_t bytes = role_bytes(roles) * 0xffU;
    const uint32_t halves = (slots_by_role & bytes) | (slots_by_role & bytes) >> 16U;
    return (halves | halves >> 8U) & 0xffU;
  }
};

struct IdNode {
  uint32_t first_ids[kEntityTreeWidth];  ///< Of each child, in order.
  Children<IdNode> children;
  uint32_t count;
  uint32_t is_leaf;

  /// The only child that may hold `id`.
  [[nodiscard]] SALVO_HD uint32_t slot_of(uint32_t id) const {
    uint32_t slot = 0;
    while (slot + 1 < count && first_ids[slot + 1] <= id) ++slot;
    return slot;
  }
};

/// Null if the tree, which may be null, has no such entity.
[[nodiscard]] SALVO_HD inline const Track* find_track(const IdNode* node, uint32_t id) {
  if (node == nullptr) return nullptr;
  while (node->is_leaf == 0) node = node->children.nodes[node->slot_of(id)];
  const uint32_t slot = node->slot_of(id);
  return node->first_ids[slot] == id ? node->children.tracks[slot] : nullptr;
}

/// A bit for each box that passes. `is_near` takes one Aabb, unless it has a `test_all` of its own.
template <class IsNear>
[[nodiscard]] SALVO_HD inline uint32_t near_slots(const ChildAabbs& boxes, const IsNear& is_near) {
  if constexpr (requires { is_near.test_all(boxes); }) {
    return is_near.test_all(boxes);
  } else {
    const ChildAabbs& own = load_global(&boxes);
    uint32_t slots = 0;
    SALVO_IN_LANES
    for (uint32_t slot = 0; slot < kEntityTreeWidth; ++slot)
      slots |= static_cast<uint32_t>(is_near(own[slot])) << slot;
    return slots;
  }
}

/// Calls `visit(track, bounds)` for each entity below `node`, which may be null, that has one of
/// `roles` and whose AABB passes `is_near`.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_track(const EntityNode* node, Roles roles, const IsNear& is_near,
                                    Visit visit) {
  const EntityNode* parents[kMaxEntityTreeDepth];
  uint32_t slots_left[kMaxEntityTreeDepth];
  uint32_t height = 0;
  while (node != nullptr) {
    // Two loops, so that a warp's lanes traverse together and visit together.
    const EntityNode* leaf = nullptr;
    uint32_t slots = 0;
    do {
      count_steps(1);
      leaf = node;
      slots = node->slots_with(roles);
      if (slots != 0) slots &= near_slots(node->bounds, is_near);
      if (node->is_leaf == 0 && slots != 0) {
        SALVO_ASSERT(height < kMaxEntityTreeDepth);
        parents[height] = node;
        slots_left[height++] = slots;
        slots = 0;
      }
      node = nullptr;
      if (height > 0) {
        const uint32_t left = slots_left[height - 1];
        node = parents[height - 1]->children.nodes[lowest_bit(left)];
        slots_left[height - 1] = left & (left - 1);
        height -= (left & (left - 1)) == 0 ? 1 : 0;
      }
    } while (both(slots == 0, node != nullptr));

    for (; slots != 0; slots &= slots - 1)
      visit(*leaf->children.tracks[lowest_bit(slots)], leaf->bounds[lowest_bit(slots)]);
  }
}

}  // namespace salvo
