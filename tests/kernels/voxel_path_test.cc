#include "kernels/ballistics/voxel_path.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

#include "tests/kernels/exact.h"

namespace salvo {
namespace {

/// In half voxels, each core, side and edge has a point of its own: with three, two or one odd
/// coordinates. So sharing needs no thought here.
using Site = std::array<int, 3>;

Site core_site(VoxelIndex v) {
  return {2 * v.along[0] + 1, 2 * v.along[1] + 1, 2 * v.along[2] + 1};
}

Site moved(Site site, int axis, int by) {
  site[axis] += by;
  return site;
}

std::set<Site> blocked_sites(const std::vector<Voxel>& voxels) {
  std::set<Site> blocked;
  for (const Voxel& voxel : voxels) {
    const Site core = core_site(voxel.index);
    if (voxel.core) blocked.insert(core);
    for (int bit = 0; bit < 12; ++bit) {
      const int a = bit % 2 * 2 - 1;
      const int b = bit / 2 % 2 * 2 - 1;
      if ((voxel.sides >> bit & 1U) != 0) blocked.insert(moved(core, bit / 2, a));
      if ((voxel.edges >> bit & 1U) != 0) {
        blocked.insert(moved(moved(core, bit < 4 ? 1 : 0, a), bit < 8 ? 2 : 1, b));
      }
    }
  }
  return blocked;
}

/// Creeps along the line in steps so fine that every crossing falls on one.
bool is_open_by_creeping(std::set<Site> blocked, Site from, Site to) {
  blocked.erase(from);
  blocked.erase(to);
  constexpr int kSteps = 120;  // A multiple of every length, in half voxels, up to 10.
  Site at = from;
  for (int step = 1; step < kSteps; ++step) {
    const auto sign = [&](int axis) { return to[axis] > from[axis] ? 1 : -1; };
    std::vector<int> axes;
    Site crossing = at;
    for (int axis = 0; axis < 3; ++axis) {
      if ((from[axis] * kSteps + (to[axis] - from[axis]) * step) % (2 * kSteps) != 0) continue;
      axes.push_back(axis);
      crossing = moved(crossing, axis, sign(axis));
    }
    if (axes.size() == 2 && blocked.contains(crossing)) return false;
    for (int n = 0; n < 6 && axes.size() == 3; ++n) {
      if (blocked.contains(moved(crossing, n / 2, n % 2 * 2 - 1))) return false;
    }
    const Site start = at;
    bool some_way = false;
    do {
      bool open = true;
      at = start;
      for (const int axis : axes) {
        open = open && !blocked.contains(moved(at, axis, sign(axis)));
        at = moved(at, axis, 2 * sign(axis));
        open = open && !blocked.contains(at);
      }
      some_way = some_way || open;
    } while (std::next_permutation(axes.begin(), axes.end()));
    if (!some_way) return false;
  }
  return true;
}

TEST(VoxelPaths, MatchACreepAlongTheLineInBothDirections) {
  exact::Chance chance;
  const auto some_bits = [&](int count) {
    uint32_t bits = 0;
    for (int bit = 0; bit < count; ++bit) bits |= chance.below(25) == 0 ? 1U << bit : 0;
    return bits;
  };
  int open = 0;
  for (int grid = 0; grid < 40; ++grid) {
    std::vector<Voxel> voxels;
    for (int n = 0; n < 216; ++n) {
      const Voxel voxel{
          {{n / 36 - 3, n / 6 % 6 - 3, n % 6 - 3}}, some_bits(6), some_bits(12), some_bits(2) != 0};
      if (chance.below(4) != 0) voxels.push_back(voxel);
    }
    const std::set<Site> blocked = blocked_sites(voxels);
    const Span<const Voxel> listed{voxels.data(), static_cast<uint32_t>(voxels.size())};
    for (int line = 0; line < 250; ++line) {
      const VoxelIndex a{{chance.below(6) - 3, chance.below(6) - 3, chance.below(6) - 3}};
      const VoxelIndex b{{chance.below(6) - 3, chance.below(6) - 3, chance.below(6) - 3}};
      const bool expected = is_open_by_creeping(blocked, core_site(a), core_site(b));
      ASSERT_EQ(VoxelPath(listed, a, b).is_open(), expected) << grid << ", " << line;
      ASSERT_EQ(VoxelPath(listed, b, a).is_open(), expected) << grid << ", " << line;
      open += expected ? 1 : 0;
    }
  }
  EXPECT_GT(open, 2500);
  EXPECT_LT(open, 7500);
}

}  // namespace
}  // namespace salvo
