#include "host/scene/history.h"

#include <gtest/gtest.h>

#include <map>

#include "host/conformance/arena.h"

namespace salvo {
namespace {

SharedEntity crate(uint32_t id, float x, bool persistent) {
  static const auto body =
      std::make_shared<const Body>(std::vector{PartSpec{.shape = sphere_shape({}, 1)}});
  EntitySpec spec{id, body};
  spec.pose.position.x = x;
  spec.persistent = persistent;
  return std::make_shared<const Entity>(spec);
}

/// Where each entity of an interval starts and ends, as a search of its BVHs finds them.
std::map<uint32_t, std::pair<float, float>> tracks_in(const Interval& interval) {
  std::map<uint32_t, std::pair<float, float>> found;
  for_each_track(
      interval.view(), kAllRoles, [](const Aabb&) { return true; },
      [&](Track track, const Aabb& /*bounds*/) {
        EXPECT_TRUE(
            found.insert({track.from->id, {track.from->pose.position.x, track.to->pose.position.x}})
                .second);
      });
  return found;
}

TEST(History, HoldsWhatAPlainMapOfEntitiesWould) {
  SeededRandom random(5);
  History history;
  std::map<uint32_t, SharedEntity> filter;
  for (uint32_t tick = 0; tick < 400; ++tick) {
    const std::map<uint32_t, SharedEntity> before = filter;
    std::erase_if(filter, [](const auto& entry) { return !entry.second->persistent(); });
    SnapshotSpec snapshot{static_cast<double>(tick)};
    std::map<uint32_t, std::pair<float, float>> expected;
    for (const auto& [id, entity] : before)
      expected[id] = {entity->pose.position.x, entity->pose.position.x};
    for (uint32_t id = 1; id <= 60; ++id) {
      if (random.one_in(40)) {
        snapshot.removed.push_back(id);
        filter.erase(id);
      } else if (tick == 0 || random.one_in(20)) {
        filter[id] =
            snapshot.entities.emplace_back(crate(id, random.between(0, 99), !random.one_in(5)));
        if (before.contains(id)) expected[id].second = filter[id]->pose.position.x;
      }
    }
    history.append(snapshot);
    ASSERT_EQ(history.entity_count(), filter.size());
    ASSERT_EQ(tracks_in(*history.interval(tick)).size(), filter.size());
    if (tick > 0) {
      ASSERT_EQ(tracks_in(*history.interval(tick - 1)), expected) << "tick " << tick;
    }
  }
}

TEST(History, StillEntitiesAreSharedBetweenTicksAndNotListedAgain) {
  History history;
  SnapshotSpec first;
  for (uint32_t id = 1; id <= 5000; ++id) first.entities.push_back(crate(id, 0, true));
  history.append(first);
  for (uint32_t tick = 1; tick <= 9; ++tick)
    history.append({static_cast<double>(tick), {crate(9999, 0, false)}});
  EXPECT_EQ(history.interval(8)->listed.members().size(), 1U);
  EXPECT_EQ(history.interval(8)->still.summary().count, 5000U);
  EXPECT_EQ(history.interval(8)->still.bvh(), history.interval(1)->still.bvh());
}

TEST(History, KeepsItsWindowAndOneSnapshotMoreWithinItsLimits) {
  History full;
  for (int tick = 0; tick <= 100; ++tick)
    full.append({tick / 10.0, {crate(1, 0, false), crate(2, 0, false)}});
  const auto kept = [&](double seconds, size_t count, size_t poses) {
    History copy = full;
    copy.trim(seconds, count, poses);
    return copy.size();
  };
  EXPECT_EQ(kept(0.95, 1000, 1000), 11U);  // 9.1 to 10, and 9.0.
  EXPECT_EQ(kept(0.95, 4, 1000), 4U);
  EXPECT_EQ(kept(0.95, 1000, 6), 4U);  // The oldest, and three more of two poses each.
}

TEST(History, CopiesGoOnIndependently) {
  History original;
  for (const double time : {0, 1, 2}) original.append({time, {crate(1, 0, true)}});
  History copy = original;
  copy.append({3, {crate(2, 0, false)}});
  copy.trim(0, 1, 1000);
  ASSERT_EQ(original.size(), 3U);
  original.append({4, {crate(3, 0, false)}});
  copy.free_trimmed();
  EXPECT_EQ(copy.newest_time(), 3);
  EXPECT_TRUE(copy.has_entity(0, 2) && !copy.has_entity(0, 3));
  EXPECT_EQ(original.time_of(0), 0);
  EXPECT_TRUE(original.has_entity(3, 3) && !original.has_entity(3, 2));
}

TEST(History, FreesATrimmedSnapshotOnceNoCopyHasIt) {
  History history;
  SharedEntity entity = crate(1, 0, false);
  const std::weak_ptr<const Entity> watched = entity;
  history.append({0, {std::move(entity)}});
  History tick = history;
  tick.append({1});
  tick.trim(0, 1, 1000);
  EXPECT_FALSE(watched.expired());
  history = std::exchange(tick, {});
  history.free_trimmed();
  EXPECT_TRUE(watched.expired());
}

TEST(History, BoundsHoldEveryPartAtEveryMomentOfATurn) {
  SeededRandom random(9);
  const SharedBody body = make_player_body();
  for (int trial = 0; trial < 200; ++trial) {
    History history;
    for (const double time : {0.0, 1.0}) {
      EntitySpec spec{1, body, 0, {random.within(2), random.rotation(180)}};
      if (random.one_in(2)) {
        for (uint32_t n = 0; n < body->parts.size; ++n)
          spec.part_moves.push_back({random.within(1), random.rotation(180)});
      }
      history.append({time, {std::make_shared<const Entity>(spec)}});
    }
    const EntitySetView set = history.interval(0)->listed.view();
    const Aabb bounds = set.bvh->bounds[0];
    const PosedEntity entity = posed(set.tracks[0], random.between(0, 1));
    for (uint32_t part = 0; part < body->parts.size; ++part) {
      Shape shape = part_shape(entity, part);
      shape.pose = {to_world(entity.pose, shape.pose.position),
                    entity.pose.rotation * shape.pose.rotation};
      const Aabb both = merged(bounds, bounds_of(shape));
      ASSERT_TRUE(is_zero(both.low - bounds.low) && is_zero(both.high - bounds.high))
          << trial << " " << part;
    }
  }
}

}  // namespace
}  // namespace salvo
