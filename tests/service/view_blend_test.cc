#include "tests/service/ball_range.h"

namespace salvo {
namespace {

using ViewBlends = BallRange;

std::string blend_at(double time, double from, double to) {
  return R"("view_time": )" + std::to_string(time) + R"(, "view_blend": {"from_time": )" +
         std::to_string(from) + R"(, "to_time": )" + std::to_string(to) + "},";
}

TEST_F(ViewBlends, SkipTheSnapshotsThatTheClientLost) {
  (void)send(0, {ball_at(1, {0, 0, -10})});
  (void)send(0.25, {ball_at(1, {0, 0, -90})});
  (void)send(0.5, {ball_at(1, {0, 0, -30})});
  EXPECT_EQ(center_z(0, R"("view_time": 0.125)"), -50);
  EXPECT_EQ(center_z(0, blend_at(0.125, 0, 0.5)), -15);
  EXPECT_EQ(center_z(0, blend_at(0.25, 0, 0.5)), -20);
  EXPECT_EQ(center_z(0, blend_at(0.125, 0, 0.25)), -50);
  EXPECT_EQ(center_z(0, R"("view_blend": {"to_time": 0.25})"), -90);
  EXPECT_EQ(center_z(0, blend_at(0.125, 0, 0.5) + R"("time": 0.25, "present": [1])"), -90);
  EXPECT_EQ(shoot(0, blend_at(0, 0.5, 0)).error(),
            "view_blend.to_time must not be before from_time");
}

TEST_F(ViewBlends, AreClampedToTheirEndsToRealSnapshotsAndToTheRewindLimit) {
  for (const float time : {0.0F, 0.5F, 1.0F, 1.5F, 2.0F})
    (void)send(time, {ball_at(1, {0, 0, -10 - 4 * time * time})});
  const auto expect = [&](const std::string& blend, double time, float z, bool clamped) {
    EXPECT_EQ(shoot(0, blend).view_time(), time) << blend;
    EXPECT_EQ(shoot(0, blend).clamped(), clamped) << blend;
    EXPECT_EQ(center_z(0, blend), z) << blend;
  };
  expect(blend_at(1.5, 1.0004, 1.9996), 1.5, -20, false);
  expect(blend_at(1.5, 1.2, 7), 1.5, -20, true);
  expect(blend_at(1.75, 1, 1.5), 1.5, -19, true);
  expect(blend_at(1.5, 0, 2), 1.5, -20, true);
  expect(blend_at(0.25, 0, 0.5), 1, -14, true);
}

TEST_F(ViewBlends, SweepOnlyEntitiesThatLivedThroughout) {
  (void)send(0, {ball_at(1, {10, 0, -10}), ball_at(2, {20, 0, -10}), ball_at(3, {30, 0, -10}),
                 ball_at(4, {40, 0, -10}, kPersistent), ball_at(5, {50, 0, -10}, kPersistent)});
  (void)send(0.125, {ball_at(1, {10, 0, -10}), ball_at(2, {20, 0, -10}), ball_at(3, {30, 0, -10})});
  (void)send(0.25,
             {ball_at(1, {10, 0, -30}, kTeleported), ball_at(3, {30, 0, -30}),
              ball_at(4, {40, 0, -30}, kPersistent), ball_at(6, {60, 0, -30})},
             {5});
  (void)send(0.625, {ball_at(1, {10, 0, -30}), ball_at(2, {20, 0, -30}),
                     ball_at(3, {30, 0, -30}, R"("body": "other")"), ball_at(6, {60, 0, -30})});
  const std::string halfway = blend_at(0.375, 0.125, 0.625);
  EXPECT_EQ(center_z(10, halfway), -10) << "it teleported";
  EXPECT_EQ(center_z(20, halfway), -10) << "it left and came back";
  EXPECT_EQ(center_z(30, halfway), -10) << "it changed body";
  EXPECT_EQ(center_z(40, halfway), -20) << "it was moved in a lost snapshot";
  EXPECT_EQ(center_z(50, halfway), -10) << "it was removed";
  EXPECT_EQ(center_z(60, halfway), kNoBall) << "the client had not seen it";
}

TEST_F(ViewBlends, ApplyToEstimates) {
  const v1::FireRequest fire = shot_at_ball();
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  request.set_trials(4);
  for (const float time : {0.0F, 0.25F, 0.5F}) {
    v1::Snapshot& snapshot = *request.add_snapshots();
    snapshot.set_time(time);
    *snapshot.add_entities() = ball_at(5, {time == 0.25F ? 9.0F : 0, 0, -10});
  }
  for (const std::string& view : {std::string(R"("view_time": 0.25,)"), blend_at(0.25, 0, 0.5)})
    *request.add_scenarios()->mutable_shot() = tick_of(one_shot(view + R"("target": 5)")).shots(0);
  const v1::EstimateResponse response = engine_.estimate(request);
  EXPECT_EQ(response.estimates(0).hit().chance(), 0);
  EXPECT_EQ(response.estimates(1).hit().chance(), 1);
}

TEST_F(ViewBlends, AreBoundedInNumber) {
  Limits limits;
  limits.history_poses = 800;
  Engine small(make_cpu_backend(), limits);
  v1::FireRequest request = shot_at_ball();
  for (int n = 1; n < 40; ++n) (*request.add_snapshots() = request.snapshots(0)).set_time(n / 64.0);
  request.mutable_shots(0)->set_view_time(0.01);
  request.mutable_shots(0)->mutable_view_blend()->set_to_time(2 / 64.0);
  for (int n = 1; n < 40; ++n) *request.add_shots() = request.shots(0);
  EXPECT_EQ(small.fire(request).results_size(), 40);
  for (int n = 1; n < 40; ++n)
    request.mutable_shots(n)->mutable_view_blend()->set_to_time(n / 64.0);
  EXPECT_THAT(refusal_of([&] { return small.fire(request); }),
              HasSubstr("for view_blend and parents, and the limit is 100"));
}

using StaleDamage = BallRange;

TEST_F(StaleDamage, IsToAnEntityThatLeftOrTeleportedAfterTheShotSawIt) {
  const v1::Entity rider = ball_at(5, {40, 0, 0}, kPersistent + R"("parent": 1)");
  (void)send(0, {ball_at(1, {10, 0, -10}), ball_at(2, {20, 0, -10}),
                 ball_at(3, {30, 0, -10}, kPersistent + kTeleported),
                 ball_at(4, {40, 0, -10}, kPersistent), rider});
  (void)send(0.25, {ball_at(1, {10, 0, -20}, kTeleported)});
  (void)send(0.5, {ball_at(1, {10, 0, -20}), ball_at(2, {20, 0, -10})}, {4});
  const auto is_stale = [&](double x, const std::string& more) {
    return shoot(x, more).damage().at(0).stale();
  };
  for (const double x : {10, 20, 40, 50}) EXPECT_TRUE(is_stale(x, R"("view_time": 0.125)")) << x;
  EXPECT_FALSE(is_stale(30, R"("view_time": 0)"));
  EXPECT_FALSE(is_stale(10, R"("view_time": 0.25)"));
  EXPECT_FALSE(is_stale(20, ""));
  EXPECT_FALSE(is_stale(10, R"("view_time": 0, "time": 0.5, "present": [1])"));
  EXPECT_TRUE(is_stale(10, blend_at(0.375, 0, 0.5)));
}

}  // namespace
}  // namespace salvo
