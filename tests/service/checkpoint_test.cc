#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "examples/game_loop/match_link.h"
#include "internal/checkpoint.pb.h"
#include "tests/service/rig.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

class Checkpoints : public testing::Test {
 protected:
  Checkpoints() {
    Match match;
    ticks_ = {tick_of(kRangeSetup + "," + ball_snapshot(0, 2) + "," + one_shot()),
              tick_of(ball_snapshot(0.5, 0) + R"(, "want_checkpoint": true)")};
    for (const v1::PlayRequest& tick : ticks_)
      *resume_.mutable_resume() = engine_.play(match, tick).checkpoint();
  }

  std::string error_of_first(const v1::PlayRequest& tick) {
    Match match;
    return engine_.play(match, tick).error();
  }

  /// As from a server that wrote other contents.
  v1::PlayRequest with_state(const std::function<void(internal::CheckpointState&)>& change) {
    internal::CheckpointState state;
    EXPECT_TRUE(state.ParseFromString(resume_.resume().state()));
    state.clear_checksum();
    change(state);
    const std::string bytes = state.SerializeAsString();
    state.set_checksum(XXH3_64bits(bytes.data(), bytes.size()));
    v1::PlayRequest tick;
    tick.mutable_resume()->set_state(state.SerializeAsString());
    return tick;
  }

  Engine engine_{make_cpu_backend()};
  std::vector<v1::PlayRequest> ticks_;
  v1::PlayRequest resume_;
};

TEST_F(Checkpoints, AChangedOrMissingByteIsNoticed) {
  EXPECT_EQ(error_of_first(resume_), "");
  for (size_t i = 0; i < resume_.resume().state().size(); ++i) {
    v1::PlayRequest changed = resume_;
    v1::PlayRequest cut = resume_;
    (*changed.mutable_resume()->mutable_state())[i] ^= 1;
    cut.mutable_resume()->mutable_state()->resize(i);
    EXPECT_THAT(error_of_first(changed), HasSubstr("resume.state is damaged"));
    EXPECT_THAT(error_of_first(cut), HasSubstr("resume.state is damaged"));
  }
}

TEST_F(Checkpoints, ContentsAreCheckedAsARequestsAre) {
  EXPECT_THAT(error_of_first(with_state([](auto& state) { state.set_format(99); })),
              HasSubstr("has format 99"));
  EXPECT_THAT(error_of_first(with_state([](auto& state) {
                state.mutable_world()->mutable_setup()->set_max_rewind_seconds(-1);
              })),
              HasSubstr("resume.state: setup.max_rewind_seconds"));
  EXPECT_THAT(error_of_first(with_state([](auto& state) { state.add_flights("junk"); })),
              HasSubstr("resume.state: flights[0]"));
}

TEST_F(Checkpoints, ResumingMustComeFirstAloneAndWithItsOwnTicks) {
  v1::PlayRequest crowded = resume_;
  crowded.add_shots();
  EXPECT_THAT(error_of_first(crowded), HasSubstr("nothing else"));

  Match match;
  ASSERT_EQ(resume_.resume().ticks_to_keep(), 2U);
  EXPECT_EQ(engine_.play(match, resume_).error(), "");
  EXPECT_THAT(engine_.play(match, resume_).error(), HasSubstr("first tick"));
  EXPECT_EQ(engine_.play(match, ticks_[0]).error(), "");
  EXPECT_THAT(engine_.play(match, tick_of(ball_snapshot(0.25, 0))).error(),
              HasSubstr("not those that it was made with"));
  EXPECT_EQ(engine_.play(match, ticks_[1]).error(), "");
  const v1::PlayResponse next = engine_.play(match, tick_of(one_shot()));
  EXPECT_EQ(next.results(0).damage_size(), 1);
}

TEST_F(Checkpoints, AddUnderATenthToTheBytesOfAHundredPlayers) {
  const std::string level = engine_.put_mesh(upload_of(arena_level()->data())).id();
  BotMatch bots(arena_level(), example_setup(level, 0), 3, {.players = 100, .projectiles = 50});
  game::Journal journal;
  Match match;
  size_t all_bytes = 0;
  size_t checkpoint_bytes = 0;
  for (int n = 0; n < 256; ++n) {
    v1::PlayRequest tick = bots.next_tick();
    journal.prepare(tick);
    const v1::PlayResponse response = engine_.play(match, tick);
    all_bytes += tick.ByteSizeLong() + response.ByteSizeLong();
    checkpoint_bytes += response.checkpoint().ByteSizeLong();
    journal.note(tick, response);
  }
  RecordProperty("checkpoint_bytes", std::to_string(checkpoint_bytes));
  RecordProperty("all_bytes", std::to_string(all_bytes));
  EXPECT_GT(checkpoint_bytes, 0U);
  EXPECT_LT(11 * checkpoint_bytes, all_bytes);
  EXPECT_LT(journal.resumption().size(), 200U) << "old ticks are dropped";
}

TEST_F(Checkpoints, CarryGrenadesAndATwentySecondRewindPastALostServer) {
  auto lost = std::make_unique<LiveServer>();
  const LiveServer second;
  game::MatchLink link({{lost->server.address(), second.server.address()}});
  Match undisturbed;
  for (int n = 0; n < 480; ++n) {
    const double now = n / 16.0;
    // The ball is in the line of fire only from 5 s to 8 s.
    v1::PlayRequest tick = tick_of(ball_snapshot(now, now >= 5 && now <= 8 ? 0 : 9));
    tick.MergeFrom(tick_of(fmt::format(R"("shots": [
        {{"id": 1, "weapon": "gun", "aim": {{"z": -1}}, "view_time": {}}},
        {{"id": {}, "weapon": "grenade", "aim": {{"y": 1}}, "time": {}}}])",
                                       now - 20, n + 2, now)));
    if (n == 0) {
      tick.MergeFrom(tick_of(kRangeSetup));
      tick.MergeFrom(tick_of(R"("setup": {"max_rewind_seconds": 20, "weapons": {"grenade": {
          "range": 99, "projectile": {"speed": 9, "gravity": 9, "lifetime_seconds": 1},
          "blast": {"radius": 50, "damage": 9}}}})"));
    }
    if (n == 410) lost.reset();
    const v1::PlayResponse answer = link.tick(tick);
    ASSERT_EQ(answer.SerializeAsString(), engine_.play(undisturbed, tick).SerializeAsString()) << n;
    ASSERT_GT(answer.flights_size(), 0) << answer.error();
    ASSERT_EQ(answer.results(0).damage_size(), now >= 25 && now <= 28 ? 1 : 0) << n;
  }
  EXPECT_EQ(link.streams_opened(), 2U);
}

}  // namespace
}  // namespace salvo
