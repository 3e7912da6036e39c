#include "examples/game_loop/duel.h"
#include "tests/service/rig.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

game::DuelScore duel_with(const game::DuelOptions& options) {
  const LiveServer live;
  game::MatchLink link({{live.server.address()}});
  return game::play_duel(link, options);
}

TEST(GameLoop, AClientThatAimsAtWhatItDrawsAlwaysHits) {
  for (const int lag : {0, 3, 6}) {
    const game::DuelScore score = duel_with({.one_way_ticks = lag});
    EXPECT_GT(score.shots, 70);
    EXPECT_EQ(score.hits, score.shots);
  }
}

TEST(GameLoop, GrenadesGoOffNearTheRunnerAndTheirDamageIsApplied) {
  const game::DuelScore score = duel_with({});
  EXPECT_EQ(score.explosions, 3);
  // The runner is never more than 6 m from where they stop, and the blast reaches 8 m.
  EXPECT_GT(score.grenade_damage, 3 * 120 / 4);
  EXPECT_LT(score.grenade_damage, 3 * 120);
  EXPECT_GE(score.kills, score.hits / 4);
}

TEST(GameLoop, FlightsOutliveTheirServersWithTheSameBits) {
  // With no rewind, only the flights keep the history that they have yet to see.
  for (const float rewind_seconds : {1.0F, 0.0F}) {
    std::vector<std::unique_ptr<LiveServer>> servers(3);
    game::LinkOptions options{.meshes = {upload_of(arena_level()->data()).mesh()}};
    for (auto& server : servers)
      options.addresses.push_back((server = std::make_unique<LiveServer>())->server.address());
    game::MatchLink link(options);

    Engine undisturbed(make_cpu_backend());
    Match match;
    v1::Setup setup = example_setup(undisturbed.put_mesh(upload_of(arena_level()->data())).id(), 0);
    setup.set_max_rewind_seconds(rewind_seconds);
    BotMatch bots(arena_level(), setup, 3, {.players = 30, .tick_rate = 1000, .projectiles = 100});
    v1::PlayResponse answer;
    for (int n = 0; n < 120; ++n) {
      v1::PlayRequest tick = bots.next_tick();
      tick.set_detail(v1::DETAIL_HITS);
      if (n == 43 || n == 86) {
        servers[n / 86].reset();
        v1::FlightsOfShot& ended = n == 43 ? *tick.add_detonate() : *tick.add_cancel();
        ended.set_shooter(answer.flights(0).shooter());
        ended.set_shot(answer.flights(0).shot());
      }
      answer = link.tick(tick);
      ASSERT_GT(answer.flights_size(), 80);
      ASSERT_EQ(answer.SerializeAsString(), undisturbed.play(match, tick).SerializeAsString())
          << "tick " << n;
    }
    EXPECT_EQ(link.streams_opened(), 3U);
  }
}

TEST(GameLoop, AClockThatIsOneTickOffIsNoticed) {
  for (const int error : {-1, 1}) {
    // The runner moves 14 cm a tick and has a radius of 10, so only a shot at a turn can still hit.
    const game::DuelScore score = duel_with({.clock_error_ticks = error});
    EXPECT_GT(score.shots, 70);
    EXPECT_LT(score.hits, score.shots / 6);
  }
}

TEST(GameLoop, AMatchThatLosesItsServersGetsTheAnswersThatItWouldHaveHad) {
  std::vector<std::unique_ptr<LiveServer>> servers(4);
  game::LinkOptions options{.meshes = {upload_of(arena_level()->data()).mesh()}};
  for (auto& server : servers)
    options.addresses.push_back((server = std::make_unique<LiveServer>())->server.address());
  game::MatchLink link(options);

  Engine undisturbed(make_cpu_backend());
  Match match;
  const std::string level = undisturbed.put_mesh(upload_of(arena_level()->data())).id();
  BotMatch bots(arena_level(), example_setup(level, 0), 3,
                {.players = 30, .obstacles = 2000, .life_seconds = 2});
  int obstacle_hits = 0;
  for (int n = 0; n < 200; ++n) {
    if (n == 5) servers[0].reset();
    if (n == 90) servers[1]->server.drain({});
    if (n == 150) servers[2].reset();
    v1::PlayRequest tick = bots.next_tick();
    tick.set_detail(v1::DETAIL_HITS);
    for (uint32_t id = 100; n == 20 && id < 600; ++id) tick.mutable_snapshots(0)->add_removed(id);
    v1::PlayResponse answer = link.tick(tick);
    answer.clear_draining();
    ASSERT_EQ(differences(answer, undisturbed.play(match, tick)), "") << "tick " << n;
    for (const v1::ShotResult& result : answer.results()) {
      for (const v1::Hit& hit : result.hits())
        obstacle_hits += n > 150 && hit.kind() == v1::HIT_KIND_OBSTACLE ? 1 : 0;
    }
  }
  EXPECT_EQ(link.streams_opened(), 4U);
  EXPECT_GT(obstacle_hits, 0) << "the persistent entities were never put to the test";
}

TEST(GameLoop, AResumedMatchHasReplacedBodiesAndRecoilThatAnInvalidShotCameBefore) {
  auto first = std::make_unique<LiveServer>();
  const LiveServer second;
  game::MatchLink link({{first->server.address(), second.server.address()}});
  (void)link.tick(tick_of(kRangeSetup + "," + ball_snapshot(0, 2) + "," + one_shot()));
  (void)link.tick(tick_of(R"("add_bodies": {"ball": {"parts": [{"sphere": {"radius": 3}}]}},)" +
                          ball_snapshot(0.5, 2)));
  first.reset();
  const v1::PlayResponse response = link.tick(tick_of(R"("shots": [
      {"id": 0, "weapon": "gun", "aim": {"z": -1}, "continues": true},
      {"id": 2, "weapon": "gun", "aim": {"z": -1}, "continues": true, "view_time": 0.25},
      {"id": 3, "weapon": "gun", "aim": {"z": -1}}])"));
  EXPECT_EQ(link.streams_opened(), 2U);
  EXPECT_EQ(response.results(1).state().round(), 2U);
  EXPECT_EQ(response.results(1).damage_size(), 0) << "the ball was still small then";
  EXPECT_EQ(response.results(2).damage_size(), 1);
}

TEST(GameLoop, ATokenIsSentAndAWrongOneFailsAtOnce) {
  Access access;
  access.set_tokens({"the-right-token"});
  Engine engine(make_cpu_backend());
  const Server server(engine, "127.0.0.1:0", 2, {.access = &access});
  game::MatchLink right({.addresses = {server.address()}, .token = "the-right-token"});
  EXPECT_GT(game::play_duel(right, {.ticks = 64}).hits, 0);

  game::MatchLink wrong({.addresses = {server.address()}, .token = "another"});
  EXPECT_THAT([&] { (void)game::play_duel(wrong, {}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("refused the token")));
  EXPECT_EQ(wrong.streams_opened(), 1U);
}

TEST(GameLoop, ALinkPassesOverADeadAddressAndSaysWhyItGivesUp) {
  const std::string dead = "unix:" + testing::TempDir() + "no-salvo-listens-here";
  const LiveServer live;
  game::MatchLink link({{dead, live.server.address()}});
  EXPECT_GT(game::play_duel(link, {.ticks = 64}).hits, 0);
  EXPECT_EQ(link.streams_opened(), 2U);

  game::MatchLink lost({.addresses = {dead}, .persistence = std::chrono::milliseconds(500)});
  EXPECT_THAT([&] { (void)game::play_duel(lost, {}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("tick 0: failed to connect")));
}

/// Like a proxy that says nothing of a tick until the client has sent more.
class ReticentServer final : public v1::SalvoService::Service {
  grpc::Status Play(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>* stream) override {
    v1::PlayRequest request;
    for (std::optional<v1::PlayResponse> held; stream->Read(&request);) {
      if (held) stream->Write(*held);
      held = engine_.play(match_, request);
    }
    return grpc::Status::OK;
  }

  Engine engine_{make_cpu_backend()};
  Match match_;
};

TEST(GameLoop, ALateAnswerIsPromptedWithEmptyTicksThatChangeNothing) {
  ReticentServer reticent;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&reticent)
                          .BuildAndStart();
  game::MatchLink link({{"127.0.0.1:" + std::to_string(port)}});
  Engine undisturbed(make_cpu_backend());
  Match match;
  for (int n = 0; n < 5; ++n) {
    v1::PlayRequest tick = tick_of((n == 0 ? kRangeSetup + "," : "") + ball_snapshot(0.1 * n, 0) +
                                   "," + one_shot(R"("continues": true)"));
    tick.set_tick(n);
    EXPECT_EQ(differences(link.tick(tick), undisturbed.play(match, tick)), "") << "tick " << n;
  }
  EXPECT_EQ(link.streams_opened(), 1U);
}

}  // namespace
}  // namespace salvo
