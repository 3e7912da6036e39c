// Whether the line between the centres of two voxels is open, worked out in integers.
#pragma once

#include "kernels/math/steps.h"
#include "kernels/scene/scene.h"

namespace salvo {

class VoxelPath {
 public:
  SALVO_HD VoxelPath(Span<const Voxel> voxels, VoxelIndex from, VoxelIndex to)
      : voxels_(voxels), from_(from), to_(to) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const int32_t difference = to.along[axis] - from.along[axis];
      sign_[axis] = difference < 0 ? -1 : 1;
      length_[axis] = difference < 0 ? -difference : difference;
    }
  }

  [[nodiscard]] SALVO_HD bool is_open() const {
    VoxelIndex at = from_;
    for (uint32_t axes = next_axes(at); axes != 0; axes = next_axes(at)) {
      count_steps(kStepsPerItem);
      if (touches_blocked_edge(at, axes) || !has_way_round(at, axes)) return false;
      for (uint32_t axis = 0; axis < 3; ++axis) {
        if (has_bit(axes, axis)) at = stepped(at, axis);
      }
    }
    return true;
  }

 private:
  [[nodiscard]] SALVO_HD Voxel voxel_at(VoxelIndex index) const {
    const uint32_t at =
        partition_point(voxels_.size, [&](uint32_t i) { return voxels_[i].index < index; });
    return at < voxels_.size && voxels_[at].index == index ? voxels_[at] : Voxel{};
  }

  [[nodiscard]] SALVO_HD VoxelIndex stepped(VoxelIndex index, uint32_t axis) const {
    index.along[axis] += sign_[axis];
    return index;
  }

  /// A bit for each axis on which the line leaves this voxel first; none at the end.
  [[nodiscard]] SALVO_HD uint32_t next_axes(VoxelIndex at) const {
    // After n steps on an axis, the next comes (2n + 1) / (2 * length) of the way along.
    uint32_t axes = 0;
    int64_t soonest = 1;
    int64_t soonest_length = 0;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (at.along[axis] == to_.along[axis]) continue;
      const int64_t when = 2 * int64_t{sign_[axis]} * (at.along[axis] - from_.along[axis]) + 1;
      const int64_t order = when * soonest_length - soonest * length_[axis];
      if (order > 0) continue;
      axes = (order == 0 ? axes : 0) | 1U << axis;
      soonest = when;
      soonest_length = length_[axis];
    }
    return axes;
  }

  /// Whether the side is open, and the core behind it.
  [[nodiscard]] SALVO_HD bool can_step(VoxelIndex at, uint32_t axis) const {
    const VoxelIndex next = stepped(at, axis);
    const Voxel entered = voxel_at(next);
    const uint32_t side = 2 * axis + (sign_[axis] > 0 ? 1 : 0);
    const bool is_last = next == to_;
    return !has_bit(voxel_at(at).sides, side) && !has_bit(entered.sides, side ^ 1U) &&
           (is_last || !entered.core);
  }

  /// Whether the steps on `axes` can be taken one by one, in some order.
  [[nodiscard]] SALVO_HD bool has_way_round(VoxelIndex start, uint32_t axes) const {
    const bool single = (axes & (axes - 1)) == 0;
    for (uint32_t order = 0; order < (single ? 1U : 6U); ++order) {
      VoxelIndex at = start;
      bool open = true;
      for (uint32_t n = 0; n < 3 && open; ++n) {
        const uint32_t axis = (order + (order < 3 ? n : 2 * n)) % 3;
        if (!has_bit(axes, axis)) continue;
        open = can_step(at, axis);
        at = stepped(at, axis);
      }
      if (open) return true;
    }
    return false;
  }

  /// Crossing on two axes at once touches one edge, and on three the six that meet at a corner.
  [[nodiscard]] SALVO_HD bool touches_blocked_edge(VoxelIndex at, uint32_t axes) const {
    for (uint32_t along = 0; along < 3; ++along) {
      if ((axes | 1U << along) != 7) continue;
      if (is_edge_blocked(at, along)) return true;
      if (axes == 7 && is_edge_blocked(stepped(at, along), along)) return true;
    }
    return false;
  }

  /// The edge of `at` along an axis that the line is heading for. Four voxels share it.
  [[nodiscard]] SALVO_HD bool is_edge_blocked(VoxelIndex at, uint32_t along) const {
    const uint32_t first = along == 0 ? 1 : 0;
    const uint32_t second = along == 2 ? 1 : 2;
    const uint32_t ahead = (sign_[first] > 0 ? 1U : 0U) | (sign_[second] > 0 ? 2U : 0U);
    for (uint32_t neighbour = 0; neighbour < 4; ++neighbour) {
      VoxelIndex sharer = at;
      if (has_bit(neighbour, 0)) sharer = stepped(sharer, first);
      if (has_bit(neighbour, 1)) sharer = stepped(sharer, second);
      if (has_bit(voxel_at(sharer).edges, 4 * along + (ahead ^ neighbour))) return true;
    }
    return false;
  }

  Span<const Voxel> voxels_;
  VoxelIndex from_;
  VoxelIndex to_;
  int32_t sign_[3]{};
  int32_t length_[3]{};
};

}  // namespace salvo
