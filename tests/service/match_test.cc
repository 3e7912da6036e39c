// What a stream remembers, tested without gRPC.
#include "tests/service/rig.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

class Stream : public testing::Test {
 protected:
  v1::PlayResponse play(const std::string& fields) { return engine_.play(match_, tick_of(fields)); }

  static bool hits(const v1::PlayResponse& response) {
    EXPECT_EQ(response.error(), "");
    return response.results_size() == 1 && !response.results(0).damage().empty();
  }

  Engine engine_{make_cpu_backend()};
  Match match_;
};

TEST_F(Stream, NeedsASetupFirst) {
  const v1::PlayResponse response = play(R"("tick": 7)");
  EXPECT_EQ(response.tick(), 7U);
  EXPECT_EQ(response.code(), 3);
  EXPECT_THAT(response.error(), HasSubstr("setup"));
}

TEST_F(Stream, RewindsIntoEarlierTicksAndCarriesRecoil) {
  (void)play(kRangeSetup + "," + ball_snapshot(0, -8));
  (void)play(ball_snapshot(0.5, 8));
  EXPECT_TRUE(hits(play(one_shot(R"("view_time": 0.25)"))));
  const v1::ShotResult second = play(one_shot(R"("continues": true, "time": 0.5)")).results(0);
  EXPECT_EQ(second.state().round(), 2U);
  EXPECT_NEAR(second.direction().y(), std::sin(2 * M_PI / 180), 1e-6);
}

TEST_F(Stream, AFailedTickLeavesNoTrace) {
  (void)play(kRangeSetup + "," + ball_snapshot(0, -8));
  // These fail after their snapshot and shot have been read, and used.
  EXPECT_EQ(play(ball_snapshot(1, 99) + "," + one_shot(R"("view_time": 0.5)") +
                 R"(, "sight": {"margin": -1})")
                .code(),
            3);
  EXPECT_EQ(play(R"("setup": {"weapons": {"gun": {}}})").code(), 3);
  EXPECT_THAT(play(ball_snapshot(0, 0)).error(), HasSubstr("snapshots[0].time"));

  const v1::PlayResponse after =
      play(ball_snapshot(1, 8) + "," + one_shot(R"("view_time": 0.5, "continues": true)"));
  EXPECT_TRUE(hits(after));
  EXPECT_EQ(after.results(0).state().round(), 1U);
}

TEST_F(Stream, AFailedTickAddsAndReplacesNoBody) {
  (void)play(kRangeSetup);
  const std::string bodies = R"("add_bodies": {"ball": {"parts": [{"sphere": {"radius": 3}}]},
                                               "other": {}})";
  EXPECT_EQ(play(bodies + R"(, "sight": {"margin": -1})").code(), 3);
  EXPECT_FALSE(hits(play(ball_snapshot(0, 2) + "," + one_shot())));
  const auto wear_other = [&](int time) {
    return play(R"("snapshots": [{"entities": [{"id": 1, "body": "other"}], "time": )" +
                std::to_string(time) + "}]");
  };
  EXPECT_EQ(wear_other(1).rejected_size(), 1);

  (void)play(bodies);
  EXPECT_TRUE(hits(play(ball_snapshot(2, 2) + "," + one_shot())));
  EXPECT_EQ(wear_other(3).rejected_size(), 0);
}

TEST(StreamLimits, CountEachNameOfABodyOnce) {
  Engine engine(make_cpu_backend(), {.names = 2});
  Match match;
  const auto add = [&](const std::string& name) {
    return engine.play(match, tick_of(R"("add_bodies": {")" + name + R"(": {}})")).error();
  };
  ASSERT_EQ(engine.play(match, tick_of(kRangeSetup)).error(), "");
  EXPECT_EQ(add("second"), "");
  EXPECT_EQ(add("ball"), "");
  EXPECT_THAT(add("third"), HasSubstr("add_bodies"));
}

TEST_F(Stream, ABadEntityIsLeftOutAndTheTickAnswered) {
  const v1::PlayResponse response =
      play(kRangeSetup + "," + one_shot() + R"(, "snapshots": [{"entities": [
      {"id": 4, "body": "ball", "part_poses": [0, "NaN", 0, 0, 0, 0, 1]},
      {"id": 5, "body": "ball", "pose": {"position": {"z": -10}}}, {"id": 5, "body": "ball"}]}])");
  ASSERT_TRUE(hits(response));
  EXPECT_EQ(response.results(0).damage(0).entity(), 5U);
  ASSERT_EQ(response.rejected_size(), 2);
  EXPECT_EQ(response.rejected(0).entity(), 4U);
  EXPECT_THAT(response.rejected(0).error(), HasSubstr("entities[0].part_poses[1]"));
  EXPECT_EQ(response.rejected(1).index(), 2U);
}

TEST_F(Stream, ANewSetupKeepsHistoryAndRecoilAndUnchangedBodiesStillMove) {
  (void)play(kRangeSetup + "," + ball_snapshot(0, -8) + "," + one_shot());
  const v1::PlayResponse response = play(kRangeSetup + "," + ball_snapshot(1, 8) + "," +
                                         one_shot(R"("view_time": 0.5, "continues": true)"));
  EXPECT_TRUE(hits(response));
  EXPECT_EQ(response.results(0).state().round(), 2U);
}

TEST_F(Stream, AShotThatReportsNoRecoilDoesNotMakeTheStreamKeepItLonger) {
  // At rest from 2 s, so forgotten after 3 s.
  (void)play(kRangeSetup + "," + ball_snapshot(0, 0) + "," + one_shot());
  v1::PlayRequest slower = tick_of(kRangeSetup + "," + one_shot(R"("dry": true)"));
  (*slower.mutable_setup()->mutable_weapons())["gun"].mutable_recoil()->set_recovery_seconds(50);
  ASSERT_FALSE(engine_.play(match_, slower).results(0).has_state());
  (void)play(ball_snapshot(3.5, 0));
  EXPECT_EQ(play(one_shot(R"("continues": true, "time": 3.5)")).results(0).state().round(), 1U);
}

TEST_F(Stream, OldSnapshotsKeepTheBodiesThatTheyWereSentWith) {
  (void)play(kRangeSetup + "," + ball_snapshot(0, 2));
  (void)play(R"("add_bodies": {"ball": {"parts": [{"sphere": {"radius": 3}}]}},)" +
             ball_snapshot(0.5, 2));
  EXPECT_FALSE(hits(play(one_shot(R"("view_time": 0.25)"))));
  EXPECT_TRUE(hits(play(one_shot())));
}

TEST_F(Stream, AnswersSightAndListsWhoIsNotThere) {
  const v1::PlayResponse response =
      play(kRangeSetup + R"(, "sight": {"viewers": [9, 4]}, "snapshots": [{"entities": [
      {"id": 4, "body": "ball"}, {"id": 5, "body": "ball", "pose": {"position": {"z": -10}}}]}])");
  ASSERT_EQ(response.sight().views_size(), 1);
  EXPECT_THAT(response.sight().views(0).visible(), testing::ElementsAre(5));
  EXPECT_THAT(response.sight().absent(), testing::ElementsAre(9));
}

TEST_F(Stream, MemoryStaysFlatAsPlayersComeAndGo) {
  const std::string level = engine_.put_mesh(upload_of(arena_level()->data())).id();
  BotMatch bots(arena_level(), example_setup(level, 0), 1, {.players = 10, .life_seconds = 1});
  size_t most_recoil = 0;
  for (int tick = 0; tick < 64 * 30; ++tick) {
    ASSERT_EQ(engine_.play(match_, bots.next_tick()).error(), "");
    ASSERT_LE(match_.history.size(), 64U + 2);
    most_recoil = std::max(most_recoil, match_.recoil.size());
  }
  // About 300 players came and went. Those of the last two seconds or so may be remembered.
  EXPECT_GT(most_recoil, 5U);
  EXPECT_LT(most_recoil, 80U);
}

TEST(Ticks, ThatCannotBeDeliveredLeaveNoTrace) {
  Engine engine(make_cpu_backend());
  Match match;
  const v1::PlayRequest tick = tick_of(kRangeSetup + "," + ball_snapshot(0, 0));
  EXPECT_THROW(engine.play(match, tick, [](v1::PlayResponse&) { throw std::bad_alloc(); }),
               std::bad_alloc);
  EXPECT_EQ(engine.play(match, tick).error(), "") << "the same time twice would be refused";
}

}  // namespace
}  // namespace salvo
