// A match's answers are the same alone, among others, and from Fire.
#include <future>

#include "host/backends/cuda/cuda_backend.h"
#include "host/backends/reference/reference_backend.h"
#include "tests/service/rig.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

constexpr int kMatches = 51;
constexpr int kLevels = 3;

using Ticks = std::vector<v1::PlayRequest>;
using Answers = std::vector<v1::PlayResponse>;

/// The level comes along with the first tick.
Ticks seeded_match(int seed, int tick_count) {
  MeshData data = make_arena();
  for (int n = 0; n < seed % kLevels; ++n) {
    add_box(data, {{}, rotation_about({0, 1, 0}, 70 * static_cast<float>(n))}, {30, 3, 0.1F},
            "wood");
  }
  v1::Setup setup = example_setup(mesh_id(data), 0);
  *setup.add_meshes() = upload_of(data).mesh();
  setup.set_max_rewind_seconds(0.5F);
  BotMatch bots(std::make_shared<const Mesh>(data), setup, seed,
                {.players = 4, .obstacles = 20, .tick_rate = 10, .sight = seed % 10 == 0});
  Ticks ticks(tick_count);
  for (v1::PlayRequest& tick : ticks) (tick = bots.next_tick()).set_detail(v1::DETAIL_HITS);
  return ticks;
}

/// Each tick as a Fire of the whole history so far, with each shot's recoil passed by hand.
void expect_same_from_fire(const Ticks& ticks, const Answers& answers) {
  Engine reference(std::make_unique<ReferenceBackend>());
  v1::FireRequest fire;
  *fire.mutable_setup() = ticks[0].setup();
  fire.set_detail(v1::DETAIL_HITS);
  std::map<std::pair<uint32_t, std::string>, v1::RecoilState> states;
  for (size_t n = 0; n < ticks.size(); ++n) {
    fire.mutable_snapshots()->MergeFrom(ticks[n].snapshots());
    *fire.mutable_shots() = ticks[n].shots();
    for (v1::Shot& shot : *fire.mutable_shots()) {
      const auto state = states.find({shot.shooter(), shot.weapon()});
      if (state != states.end()) *shot.mutable_state() = state->second;
    }
    const v1::FireResponse fired = reference.fire(fire);
    ASSERT_EQ(answers[n].results_size(), fired.results_size()) << answers[n].error();
    for (int i = 0; i < fired.results_size(); ++i) {
      ASSERT_EQ(differences(answers[n].results(i), fired.results(i)), "") << "tick " << n;
      if (fired.results(i).has_state())
        states[{fire.shots(i).shooter(), fire.shots(i).weapon()}] = fired.results(i).state();
    }
  }
}

void expect_mixing_changes_nothing(int tick_count,
                                   const std::function<Answers(const Ticks&)>& play) {
  std::vector<Ticks> matches(kMatches);
  for (int seed = 0; seed < kMatches; ++seed) matches[seed] = seeded_match(seed, tick_count);
  std::vector<std::future<Answers>> running(kMatches);
  for (int seed = 0; seed < kMatches; ++seed)
    running[seed] = std::async(std::launch::async, play, matches[seed]);

  int damaging_shots = 0;
  for (int seed = 0; seed < kMatches; ++seed) running[seed].wait();
  for (int seed = 0; seed < kMatches; ++seed) {
    const Answers mixed = running[seed].get();
    expect_same_from_fire(matches[seed], mixed);
    for (const v1::PlayResponse& answer : mixed) {
      for (const v1::ShotResult& result : answer.results())
        damaging_shots += result.damage().empty() ? 0 : 1;
    }
    if (seed % 10 != 0) continue;
    const Answers alone = play(matches[seed]);
    for (int n = 0; n < tick_count; ++n)
      ASSERT_EQ(differences(mixed[n], alone[n]), "") << "match " << seed;
  }
  EXPECT_GT(damaging_shots, 20) << "matches without hits prove little";
}

void expect_same_over_grpc(std::unique_ptr<Backend> backend, int tick_count) {
  const LiveServer live({}, std::move(backend));
  expect_mixing_changes_nothing(tick_count, [&](const Ticks& ticks) {
    PlayStream stream(live.server.address());
    Answers answers;
    for (const v1::PlayRequest& tick : ticks) answers.push_back(stream.ask(tick));
    return answers;
  });
}

TEST(MatchesInProcess, GiveTheSameBytesAloneMixedAndFromFire) {
  // Tiny slices put the queues to work.
  Engine engine(make_cpu_backend({.threads = 3}), {},
                {.cores = 2, .small_cost = 30, .slice_cost = 60});
  expect_mixing_changes_nothing(12, [&](const Ticks& ticks) {
    Match match;
    Answers answers;
    for (const v1::PlayRequest& tick : ticks) answers.push_back(engine.play(match, tick));
    return answers;
  });
}

TEST(GrpcMatches, GiveTheSameBytesAloneMixedAndFromFire) {
  expect_same_over_grpc(make_cpu_backend(), 20);
}

TEST(CudaGrpcMatches, GiveTheSameBytesAloneMixedAndFromFire) {
  std::unique_ptr<Backend> backend;
  try {
    backend = make_cuda_backend();
  } catch (const BackendError& error) {
    GTEST_SKIP() << error.what();
  }
  expect_same_over_grpc(std::move(backend), 8);
}

}  // namespace
}  // namespace salvo
