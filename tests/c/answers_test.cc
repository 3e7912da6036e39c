// The library's answers, against a real server's.
#include "tests/c/handles.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

/// Compares bytes, and on a difference names the field.
template <class Response>
void expect_same_bytes(const std::string& outcome, const Response& served) {
  EXPECT_TRUE(outcome == served.SerializeAsString())
      << differences(parsed<Response>(outcome), served);
}

void expect_scene_as_served(const std::shared_ptr<salvo_engine>& engine, uint32_t shots) {
  LiveServer live;
  const v1::PutMeshRequest upload = upload_of(arena_level()->data());
  expect_same_bytes(ask(salvo_put_mesh, engine, upload), live.client.put_mesh(upload));
  for (uint32_t seed = 0; seed < kConformanceVariants; ++seed) {
    const ConformanceRequests requests =
        describe(make_conformance_scene(arena_level(), seed, {.shots = shots, .rays = 10 * shots}));
    expect_same_bytes(ask(salvo_fire, engine, requests.fire), live.client.fire(requests.fire));
    expect_same_bytes(ask(salvo_cast, engine, requests.cast), live.client.cast(requests.cast));
    expect_same_bytes(ask(salvo_sight, engine, requests.sight), live.client.sight(requests.sight));
  }
}

TEST(Library, GivesTheServersBytesOnEachBackend) {
  for (const char* backend : {"reference", "cpu"}) {
    const auto engine = open_engine(backend);
    EXPECT_EQ(parsed<v1::GetInfoResponse>(ask(salvo_get_info, engine, "")).backend(), backend);
    expect_scene_as_served(engine, 1000);
  }
}

TEST(Library, GivesTheServersBytesOnCuda) {
  const salvo_options options{.struct_size = sizeof options, .backend = "cuda"};
  salvo_engine* engine = nullptr;
  salvo_reply error;
  const salvo_status status = salvo_engine_create(&options, &engine, &error);
  const std::string cause = outcome_of(status, error);
  if (status == SALVO_UNAVAILABLE) GTEST_SKIP() << cause;
  ASSERT_EQ(cause, "");
  expect_scene_as_served({engine, salvo_engine_destroy}, 10);
}

TEST(Library, EstimatesAsTheServerDoes) {
  // The ball fills a cone of 5.74 degrees: a quarter of this one's solid angle.
  auto request = from_json<v1::EstimateRequest>("{" + kRangeSetup + "," + ball_snapshot(0, 0) + R"(,
    "scenarios": [{"shot": {"weapon": "gun", "aim": {"z": -1}, "target": 5}}]})");
  v1::Weapon& gun = request.mutable_setup()->mutable_weapons()->at("gun");
  gun.mutable_spread()->mutable_cone()->set_half_angle_degrees(11.493F);
  const std::string outcome = ask(salvo_estimate, open_engine(), request);
  expect_same_bytes(outcome, LiveServer().client.estimate(request));
  const auto response = parsed<v1::EstimateResponse>(outcome);
  ASSERT_EQ(response.estimates_size(), 1);
  EXPECT_NEAR(response.estimates(0).hit().chance(), 0.25, 0.02);  // Over four standard errors.
}

TEST(Library, PlaysMatchesOnManyThreadsAsTheServerDoes) {
  LiveServer live;
  const auto engine = open_engine();
  const v1::PutMeshRequest upload = upload_of(arena_level()->data());
  const std::string level = live.client.put_mesh(upload).id();
  std::atomic<int> shots_that_hit = 0;
  const auto play = [&](uint64_t seed) {
    EXPECT_EQ(parsed<v1::PutMeshResponse>(ask(salvo_put_mesh, engine, upload)).id(), level);
    const auto match = open_match(engine);
    PlayStream stream(live.server.address());
    BotMatch bots(arena_level(), example_setup(level, seed), seed, {.sight = true});
    for (int tick = 0; tick < 100; ++tick) {
      const v1::PlayRequest& request = bots.next_tick();
      const v1::PlayResponse served = stream.ask(request);
      expect_same_bytes(ask(salvo_play, match, request), served);
      for (const v1::ShotResult& result : served.results()) shots_that_hit += result.damage_size();
    }
  };
  std::vector<std::jthread> threads(4);
  for (size_t seed = 0; seed < threads.size(); ++seed) threads[seed] = std::jthread(play, seed);
  threads.clear();
  EXPECT_GT(shots_that_hit, 0);
}

TEST(Library, TicksOfOneMatchTakeTurns) {
  const auto match = open_match(open_engine());  // The match keeps its engine alive.
  (void)ask(salvo_play, match, tick_of(kRangeSetup + "," + ball_snapshot(0, 0)));
  const v1::PlayRequest round = tick_of(one_shot(R"("continues": true)"));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 500; ++i) (void)ask(salvo_play, match, round);
    });
  }
  threads.clear();
  const auto last = parsed<v1::PlayResponse>(ask(salvo_play, match, round));
  ASSERT_EQ(last.results_size(), 1);
  EXPECT_EQ(last.results(0).state().round(), 4 * 500 + 1);
}

TEST(Library, DefaultsToTheCpuAndTheServersLimits) {
  salvo_engine* engine = nullptr;
  ASSERT_EQ(salvo_engine_create(nullptr, &engine, nullptr), SALVO_OK);
  const auto info = parsed<v1::GetInfoResponse>(
      ask<salvo_engine>(salvo_get_info, {engine, salvo_engine_destroy}, ""));
  const v1::GetInfoResponse served = LiveServer().client.info();
  EXPECT_EQ(info.backend(), "cpu");
  EXPECT_EQ(differences(info.limits(), served.limits()), "");
  EXPECT_EQ(salvo_version(), served.version());
}

}  // namespace
}  // namespace salvo
