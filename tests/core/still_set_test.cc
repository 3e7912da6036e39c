#include "host/scene/still_set.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "host/conformance/seeded_random.h"

namespace salvo {
namespace {

SharedEntity still_ball(uint32_t id, Vec3 position) {
  static const auto body =
      std::make_shared<const Body>(std::vector{PartSpec{.shape = sphere_shape({}, 1)}});
  return std::make_shared<const Entity>(
      EntitySpec{.id = id, .body = body, .pose = {position, no_rotation()}});
}

StillSet field_of(uint32_t count, float half_size) {
  SeededRandom random(count);
  std::vector<SharedEntity> balls;
  for (uint32_t id = 1; id <= count; ++id)
    balls.push_back(still_ball(id, random.within(half_size)));
  return StillSet().changed({}, balls);
}

template <class View>
void collect_nodes(const TreeNode<View>* node, std::set<const void*>& nodes) {
  nodes.insert(node);
  for (uint32_t slot = 0; slot < node->count && node->height > 0; ++slot)
    collect_nodes(static_cast<const TreeNode<View>*>(node->children[slot].get()), nodes);
}

/// How many nodes the sets have between them.
size_t node_count(std::initializer_list<const StillSet*> sets) {
  std::set<const void*> nodes;
  for (const StillSet* set : sets) {
    collect_nodes(set->index().get(), nodes);
    collect_nodes(set->bvh().get(), nodes);
  }
  return nodes.size();
}

TEST(StillSet, HoldsWhatAPlainMapWouldAsItGrowsAndEmpties) {
  constexpr uint32_t kIds = 3000;
  SeededRandom random(1);
  StillSet set;
  std::map<uint32_t, SharedEntity> expected;
  for (uint32_t round = 0; round < 150; ++round) {
    const bool grows = round % 50 < 25;
    std::vector<uint32_t> removed;
    std::vector<SharedEntity> added;
    for (uint32_t id = 1; id <= kIds; ++id) {
      if (expected.contains(id)) {
        if (round % 50 != 49 && !random.one_in(grows ? 50 : 4)) continue;
        removed.push_back(id);
        expected.erase(id);
      } else if (grows && random.one_in(12)) {
        // Some are in one spot, and some at the edge of the world.
        const float half_size = id % 7 == 0 ? 0 : (id % 11 == 0 ? kMaxCoordinate : 50);
        added.push_back(expected[id] = still_ball(id, random.within(half_size)));
      }
    }
    set = set.changed(removed, added);

    ASSERT_EQ(set.summary().count, expected.size());
    std::set<uint32_t> near;
    const float x = random.between(-50, 50);
    for_each_track(
        set.view().bvh, kHitboxes,
        [&](const Aabb& box) { return box.low.x <= x && x <= box.high.x; },
        [&](Track track, const Aabb& /*bounds*/) {
          EXPECT_TRUE(near.insert(track.from->id).second);
        });
    for (uint32_t id = 0; id <= kIds + 1; ++id) {
      const Entity* const entity = expected.contains(id) ? expected[id].get() : nullptr;
      const Track* const track = find_track(set.view().index, id);
      ASSERT_EQ(track != nullptr ? track->from : nullptr, entity);
      ASSERT_EQ(set.find(id) != nullptr ? set.find(id)->entity.get() : nullptr, entity);
      const float gap = entity != nullptr ? abs(entity->pose.position.x - x) : kInfinity;
      if (gap <= 1 || gap > 2000) {
        ASSERT_EQ(near.contains(id), gap <= 1) << "round " << round << ", id " << id;
      }
    }
  }
}

TEST(StillSet, AChangeCopiesAPathAndLeavesTheOldVersionWhole) {
  for (const float half_size : {0.0F, 1000.0F}) {
    const StillSet before = field_of(20000, half_size);
    const StillSet after = before.changed(std::vector{777U}, std::vector{still_ball(30000, {})});
    // Nodes have three children or more, so there are at most ten levels. Each of four paths may
    // also split or join a node on each.
    EXPECT_LE(node_count({&before, &after}) - node_count({&before}), 4U * 10 * 2);
    EXPECT_TRUE(before.find(777) != nullptr && before.find(30000) == nullptr);
    EXPECT_TRUE(after.find(777) == nullptr && after.find(30000) != nullptr);
  }
}

TEST(StillSet, KeepsNeighboursTogetherWhileAllOfThemMove) {
  constexpr uint32_t kCount = 10000;
  StillSet set = field_of(kCount, 1000);
  SeededRandom random(2);
  for (uint32_t first = 1; first <= kCount; first += 50) {
    std::vector<uint32_t> ids;
    std::vector<SharedEntity> moved;
    for (uint32_t id = first; id < first + 50; ++id)
      moved.push_back(still_ball(ids.emplace_back(id), random.within(1000)));
    set = set.changed(ids, {}).changed({}, moved);
  }
  // If nodes held strangers, a point would lie in most of the 2,000 or so.
  size_t boxes = 0;
  for (int n = 0; n < 100; ++n) {
    const Vec3 point = random.within(1000);
    const auto holds = [&](const Aabb& box) {
      const bool is_inside = is_zero(clamp(point, box.low, box.high) - point);
      boxes += is_inside ? 1 : 0;
      return is_inside;
    };
    for_each_track(set.view().bvh, kHitboxes, holds, [](Track, const Aabb&) {});
  }
  EXPECT_LT(boxes / 100, 30U);
}

}  // namespace
}  // namespace salvo
