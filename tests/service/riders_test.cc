#include <numbers>

#include "examples/game_loop/journal.h"
#include "tests/service/ball_range.h"

namespace salvo {
namespace {

using Riders = BallRange;

std::string child_of(uint32_t parent) { return R"("parent": )" + std::to_string(parent) + ","; }

/// Has no parts, and is turned about y.
v1::Entity frame_at(uint32_t id, Vec3 position, double degrees, const std::string& more = "") {
  v1::Entity entity = ball_at(id, position, R"("body": "frame",)" + more);
  const double half = degrees * std::numbers::pi / 360;
  entity.mutable_pose()->mutable_rotation()->set_y(static_cast<float>(std::sin(half)));
  entity.mutable_pose()->mutable_rotation()->set_w(static_cast<float>(std::cos(half)));
  return entity;
}

TEST_F(Riders, StayInTheirSeatsWhileAVehicleAndItsTurretTurn) {
  (void)send(0, {ball_at(1, {0, 0, -4}, kPersistent + child_of(2)),
                 frame_at(2, {0, 0, -6}, 0, child_of(3)), frame_at(3, {0, 0, -50}, 0)});
  (void)send(1, {frame_at(2, {0, 0, -6}, 100, child_of(3)), frame_at(3, {8, 0, -50}, 120)});
  for (const double time : {0.0, 0.013, 0.3, 0.5, 0.77, 0.999, 1.0}) {
    const double hull = 120 * time * std::numbers::pi / 180;
    const double turret = 220 * time * std::numbers::pi / 180;
    const double x = 8 * time - 6 * std::sin(hull) - 4 * std::sin(turret);
    // A chord is off by 0.06% of the radius, which is 10.
    EXPECT_NEAR(center_z(x, R"("view_time": )" + std::to_string(time)),
                -50 - 6 * std::cos(hull) - 4 * std::cos(turret), 0.006)
        << time;
  }
}

TEST_F(Riders, MoveOnAPersistentParentAndGoStraightToANewOne) {
  (void)send(
      0, {frame_at(1, {0, 0, -10}, 180, kPersistent), frame_at(2, {0, 0, -50}, 0, kPersistent)});
  (void)send(0.25, {ball_at(3, {0, 0, 2}, child_of(1))});
  (void)send(0.5, {ball_at(3, {0, 0, 4}, child_of(1))});
  (void)send(0.75, {ball_at(3, {0, 0, 4}, child_of(2))});
  (void)send(1, {ball_at(3, {0, 0, -40})});
  EXPECT_NEAR(center_z(0, R"("view_time": 0.375)"), -13, 1e-4);
  EXPECT_NEAR(center_z(0, R"("view_time": 0.625)"), -30, 1e-4);
  EXPECT_NEAR(center_z(0, R"("view_time": 0.875)"), -43, 1e-4);
}

TEST_F(Riders, JumpWithTheirParentArePresentWithItAndEndWithIt) {
  (void)send(0, {frame_at(1, {0, 0, -10}, 0), frame_at(2, {}, 0, kPersistent + child_of(1)),
                 ball_at(3, {0, 0, -1}, kPersistent + child_of(2))});
  (void)send(0.25, {frame_at(1, {0, 0, -50}, 0, kTeleported)});
  EXPECT_EQ(center_z(0, R"("view_time": 0.125)"), -11);
  EXPECT_EQ(center_z(0, R"("view_time": 0.125, "time": 0.25, "present": [1])"), -51);
  (void)send(0.5, {});
  (void)send(0.75, {frame_at(1, {0, 0, -50}, 0)});
  EXPECT_EQ(center_z(0), kNoBall);
  EXPECT_TRUE(shoot(0, R"("view_time": 0.375)").damage().at(0).stale());
}

TEST_F(Riders, AreRejectedForACycleAnUnknownParentOrTooManyAncestors) {
  std::vector<v1::Entity> entities = {
      ball_at(1, {}, child_of(2)), ball_at(2, {}, child_of(1)), ball_at(3, {}, R"("speed": -1)"),
      ball_at(4, {}, child_of(3)), ball_at(5, {}, child_of(4)), ball_at(6, {}, child_of(6)),
      frame_at(100, {}, 0)};
  for (uint32_t id = 101; id <= 117; ++id)
    entities.push_back(ball_at(id, {2, 0, -1}, child_of(id - 1)));
  const v1::PlayResponse response = send(0, entities);
  std::vector<std::string> errors;
  for (const v1::Rejection& rejection : response.rejected()) errors.push_back(rejection.error());
  EXPECT_THAT(errors,
              testing::ElementsAre("snapshots[0].entities[0].parent is 2, which makes a cycle",
                                   HasSubstr("cycle"), HasSubstr("speed"),
                                   HasSubstr("parent is 3, which is not in this snapshot"),
                                   HasSubstr("has an ancestor that is not"), HasSubstr("cycle"),
                                   HasSubstr("more than 16 ancestors")));
  EXPECT_EQ(center_z(32), -16);

  v1::FireRequest fire = shot_at_ball();
  fire.mutable_snapshots(0)->mutable_entities(0)->set_parent(9);
  EXPECT_EQ(refusal_of([&] { return engine_.fire(fire); }),
            "3: snapshots[0].entities[0].parent is 9, which is not in this snapshot");
}

TEST_F(Riders, AreResumedWithTheSameBytes) {
  SeededRandom random(1);
  game::Journal journal;
  Match unbroken;
  int hits = 0;
  for (int n = 0; n < 300; ++n) {
    v1::PlayRequest tick = tick_of(n == 0 ? kRangeSetup : "");
    v1::Snapshot& snapshot = *tick.add_snapshots();
    snapshot.set_time(n / 4.0);
    if (random.one_in(3)) snapshot.add_removed(1 + random.below(8));
    for (uint32_t id = 1; id <= 8; ++id) {
      if (!random.one_in(id)) continue;
      v1::Entity& entity = *snapshot.add_entities() =
          frame_at(id, random.within(2), random.between(0, 90));
      entity.set_body("ball");
      entity.set_parent(random.one_in(3) ? 0 : random.below(id + 2));
      entity.set_persistent(!random.one_in(4));
      v1::Shot& shot = *tick.add_shots() = tick_of(one_shot(R"("origin": {"z": 20})")).shots(0);
      shot.set_view_time(snapshot.time() - random.between(0, 1.2F));
      if (random.one_in(2)) shot.mutable_view_blend()->set_to_time(snapshot.time());
    }
    tick.set_detail(v1::DETAIL_HITS);
    Match resumed;
    for (const v1::PlayRequest& kept : journal.resumption())
      ASSERT_EQ(engine_.play(resumed, kept).error(), "") << "tick " << n;
    tick.set_want_checkpoint(true);
    const v1::PlayResponse response = engine_.play(unbroken, tick);
    v1::PlayResponse again = engine_.play(resumed, tick);
    // A resumed stream may keep other ticks, so its checkpoints may differ.
    *again.mutable_checkpoint() = response.checkpoint();
    ASSERT_EQ(differences(again, response), "") << "tick " << n;
    ASSERT_EQ(resumed.history.entity_count(), unbroken.history.entity_count()) << "tick " << n;
    journal.note(tick, response);
    for (const v1::ShotResult& result : response.results()) hits += result.hits_size();
  }
  EXPECT_GT(hits, 200);
}

}  // namespace
}  // namespace salvo
