#include "tools/watch/recorded_match.h"

#include <absl/strings/escaping.h>

#include "host/backends/cpu/cpu_backend.h"
#include "tests/store/studio.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"
#include "tools/verify/describe.h"
#include "tools/watch/match_tables.h"
#include "tools/watch/match_viewer.h"

namespace salvo {
namespace {

constexpr uint64_t kSecretSeed = 0x7EC2E75EED7EC2E7;

class WatchedMatch : public Studio {
 protected:
  Ticks bot_ticks(int count, const BotOptions& options) {
    const auto level = std::make_shared<const Mesh>(make_arena());
    v1::Setup setup = example_setup(mesh_id(level->data()), 0);
    *setup.add_meshes() = upload_of(level->data()).mesh();
    BotMatch bots(level, setup, kSecretSeed, options);
    Ticks ticks;
    while (std::ssize(ticks) < count) ticks.push_back(bots.next_tick());
    return ticks;
  }

  std::string played(const Ticks& ticks) {
    Engine engine(make_cpu_backend());
    return record(engine, ticks);
  }

  static std::string listed(const MatchTable& table, TableFormat format = TableFormat::kCsv) {
    std::ostringstream out;
    write_table(table, format, out);
    return out.str();
  }

  const std::unique_ptr<Backend> backend_ = make_cpu_backend();
};

TEST_F(WatchedMatch, AShotReplaysToTheByteFromABookmark) {
  const RecordedMatch match(
      {played(
          bot_ticks(260, {.players = 24, .obstacles = 20, .life_seconds = 3, .projectiles = 25}))},
      *backend_);
  ASSERT_GE(match.files()[0].bookmarks.size(), 3U);
  const std::deque<LoggedShot>& shots = match.log().shots;
  const PageCalls calls = viewer_calls(match);
  std::set<std::string> weapons;
  int continued = 0;
  for (size_t n = shots.size() / 2; n < shots.size(); ++n) {
    if (!weapons.insert(match.log().names[shots[n].weapon_name]).second && n % 40 != 0) continue;
    const Json detail = calls.at("shot")({{"shot", n}});
    EXPECT_THAT(detail["explanation"].get<std::string>(), testing::EndsWith("to the byte.\n")) << n;
    continued += shots[n].place.continued.round > 1 ? 1 : 0;
  }
  EXPECT_GE(weapons.size(), 4U) << "guns, bullets and grenades";
  EXPECT_GT(continued, 0);
}

TEST_F(WatchedMatch, AReelHasThePosesThatWereSentAndNoAnswerHasASeed) {
  const Ticks ticks = bot_ticks(330, {.obstacles = 3});
  const RecordedMatch match({played(ticks)}, *backend_);
  const PageCalls calls = viewer_calls(match);
  const Json reel = calls.at("reel")({{"second", 4}});
  ASSERT_EQ(reel["footage"]["takes"].size(), 13U);
  for (const Json& take : reel["footage"]["takes"]) {
    std::string poses;
    ASSERT_TRUE(absl::Base64Unescape(take["poses"].get<std::string>(), &poses));
    const int index = take["entity"].get<int>() - 1;
    ASSERT_EQ(poses.size(), (index < 10 ? 33 * 18 : 2) * sizeof(Pose));
    Pose last{};
    std::memcpy(&last, poses.data() + (index < 10 ? 32 * 18 * sizeof(Pose) : 0), sizeof last);
    EXPECT_EQ(last.position.x,
              ticks[index < 10 ? 320 : 0].snapshots(0).entities(index).pose().position().x());
  }
  for (const Json& answer : {reel, calls.at("open")({}), calls.at("shot")({{"shot", 9}})})
    EXPECT_THAT(answer.dump(),
                AllOf(Not(HasSubstr("seed")), Not(HasSubstr(std::to_string(kSecretSeed)))));
}

TEST_F(WatchedMatch, HonestBotsAreNotFlaggedAndTheirDamageAddsUp) {
  const RecordedMatch match({played(bot_ticks(900, {}))}, *backend_);
  double dealt = 0;
  for (const v1::PlayResponse& response : responses_) {
    for (const v1::ShotResult& result : response.results()) {
      for (const v1::Damage& damage : result.damage()) dealt += damage.amount();
    }
  }
  const Json players = Json::parse(listed(players_table(match.log(), {}), TableFormat::kJson));
  ASSERT_EQ(players.size(), 10U);
  for (const Json& player : players) {
    EXPECT_EQ(player["flags"], Json::object());
    dealt -= player["damage"].get<double>();
  }
  EXPECT_NEAR(dealt, 0, 0.5);
}

TEST_F(WatchedMatch, TheFilesOfOneMatchJoinInAnyOrderAndCountNoShotTwice) {
  const Ticks ticks = bot_ticks(200, {});
  const std::string whole = played(ticks);
  // The first server recorded ten ticks whose answers never arrived.
  const std::string first = played({ticks.begin(), ticks.begin() + 110});
  Ticks resumed(1);
  *resumed[0].mutable_setup() = ticks[0].setup();
  for (int n = 30; n < 100; ++n) *resumed[0].add_snapshots() = ticks[n].snapshots(0);
  for (int n = 0; n < 100; ++n) {
    for (int i = 0; i < ticks[n].shots_size(); ++i) {
      v1::Shot& dry = *resumed[0].add_shots() = ticks[n].shots(i);
      dry.set_dry(true);
      dry.set_id(0);
      if (responses_[n].results(i).has_state()) dry.set_id(1);
      *dry.mutable_state() = responses_[n].results(i).state();
    }
  }
  resumed.insert(resumed.end(), ticks.begin() + 100, ticks.end());
  const std::string second = played(resumed);

  const RecordedMatch joined({second, first, second}, *backend_);
  EXPECT_EQ(listed(shots_table(joined.log(), {})),
            listed(shots_table(RecordedMatch({whole}, *backend_).log(), {})));
  for (const int at : {0, 1, 2})
    EXPECT_EQ(viewer_calls(joined).at("reel")({{"second", at}})["footage"]["frames"], 33);

  resumed[0].mutable_setup()->set_seed(1);
  EXPECT_THAT(failure_of([&] { return RecordedMatch({first, played(resumed)}, *backend_); }),
              HasSubstr("is of another match"));
}

TEST_F(WatchedMatch, TheReleasedDuelIsListedAndFiltered) {
  const RecordedMatch match({kStoreTests / "fixtures/duel.salvo"}, *backend_);
  // Its first shot looks back from 0.125 s to 0.03125, and its second is kicked over the head.
  EXPECT_THAT(listed(shots_table(match.log(), {.shooter = 3})),
              testing::EndsWith("flags\n0.125,101,3,1,gun,7,head,30,true,false,,93.8,,,\n"
                                "0.25,103,3,2,gun,,,0,false,false,125,0,,0,\n"));
  EXPECT_THAT(listed(players_table(match.log(), {.shooter = 3, .victim = 7})),
              testing::EndsWith("flags\n3,0,1,1,1,1,30,,93.8,93.8,,0,\n"));
}

TEST_F(WatchedMatch, ANameStaysTextInATableAndDamageIsReadUpTo) {
  Ticks ticks = duel_ticks();
  const std::string name = "=1+1,\"\x1b[2J";
  (*ticks[0].mutable_setup()->mutable_weapons())[name] = ticks[0].setup().weapons().at("gun");
  ticks[1].mutable_shots(0)->set_weapon(name);
  const std::string path = played(ticks);
  std::string bytes = read_bytes(path);
  bytes[bytes.size() - 40] ^= 1;
  overwrite(path, bytes);

  const RecordedMatch match({path}, *backend_);
  EXPECT_TRUE(match.is_damaged());
  EXPECT_EQ(match.log().shots.size(), 3U);
  const MatchTable table = shots_table(match.log(), {});
  EXPECT_THAT(listed(table), HasSubstr(",\"'=1+1,\"\"\x1b[2J\","));
  EXPECT_THAT(listed(table, TableFormat::kText), Not(HasSubstr("\x1b")));
  EXPECT_EQ(Json::parse(listed(table, TableFormat::kJson))[0]["weapon"], name);
}

}  // namespace
}  // namespace salvo
