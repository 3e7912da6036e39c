// Small requests that would take very long: they can be stopped, or are refused.
#include "tests/ops/greedy.h"

namespace salvo {
namespace {

/// Counts the checks of a thread's steps, in place of a meter.
size_t step_checks = 0;

size_t steps_of(Backend& backend, Job& job) {
  step_checks = 0;
  step_counter.check = [] { ++step_checks; };
  job.run(backend);
  step_counter.check = nullptr;
  return step_checks * kStepsPerCheck;
}

TEST(HeavyWork, EveryKindOfSearchCountsItsStepsOnEveryBackend) {
  constexpr int kTriangles = 200000;
  Engine engine(make_cpu_backend());
  v1::PlayRequest first = first_tick_in_heap(kTriangles);
  first.MergeFrom(tick_of(ball_snapshot(0, 0)));
  v1::Setup& setup = *first.mutable_setup();
  setup.MergeFrom(from_json<v1::Setup>(R"({"weapons": {
      "shotgun": {"range": 99, "pellets": 12}, "club": {"range": 99, "radius": 0.1},
      "bow": {"range": 99, "projectile": {"speed": 50, "lifetime_seconds": 1}}}})"));
  Match match;
  ASSERT_EQ(engine.play(match, first).error(), "");

  // These pass through the heap's box beside its triangle, so not even one hit ends a search.
  const std::string ray = "0.9, 0.9, 0, 0, 0, -1";
  const auto shot = [](const std::string& weapon) {
    return R"("detail": "DETAIL_HITS", "shots": [{"id": 1, "origin": {"x": 0.9, "y": 0.9},
               "aim": {"z": -1}, "weapon": ")" +
           weapon + "\"}]";
  };
  const std::string casts =
      R"("casts": [{"any_hit": true, "rays": [)" + ray + "," + ray + "," + ray + "]}]";
  std::vector<std::unique_ptr<Backend>> backends;
  for (const InstructionSet set : usable_instruction_sets())
    backends.push_back(make_cpu_backend({set, 1}));
  for (const std::string& question : {shot("gun"), shot("shotgun"), shot("club"),
                                      ball_snapshot(1, 0) + "," + shot("bow"), casts}) {
    v1::PlayRequest request = tick_of(question);
    if (request.shots_size() > 0) request.mutable_shots(0)->set_view_time(0);
    for (const std::unique_ptr<Backend>& backend : backends) {
      v1::PlayResponse response;
      TickCall call(engine.context(), match, request, response);
      EXPECT_GT(steps_of(*backend, call.job()), kTriangles / 16) << backend->device() << question;
    }
  }
}

TEST(HeavyWork, IsRefusedOnceItHasTakenAllTheTimeThatItMay) {
  Engine engine(make_cpu_backend());
  Match match;
  (void)engine.play(match, first_tick_in_heap(200000));
  v1::PlayRequest tick;
  add_rays_along_z(*tick.add_casts(), 100000);
  v1::PlayResponse response;
  TickCall call(engine.context(), match, tick, response);
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  std::string cause;
  Batcher(*backend, {.longest_job = std::chrono::milliseconds(50)})
      .submit({&call.job(), true, {}, [&](Ending, const std::string& text) { cause = text; }});
  EXPECT_THAT(cause, HasSubstr("all that the limit on work allows"));
}

TEST(HeavyWork, TrialsAreLimitedOneByOneAndAllTogether) {
  Engine engine(make_cpu_backend());
  const auto outcome = [&](size_t trials, int rounds) {
    const auto request = from_json<v1::EstimateRequest>(
        "{" + kRangeSetup + "," + ball_snapshot(0, 0) + R"(, "trials": )" + std::to_string(trials) +
        R"(, "scenarios": [{"shot": {"weapon": "gun", "aim": {"z": -1}, "target": 5}, "rounds": )" +
        std::to_string(rounds) + "}]}");
    return refusal_of([&] { return engine.estimate(request); });
  };
  EXPECT_EQ(outcome(4294967295, 1), "3: trials is 4294967295, and the limit is 16777216");
  EXPECT_THAT(outcome(16777216, 4096), HasSubstr("3: scenarios has work worth"));
}

TEST(HeavyWork, ShotsStopBeingFiredOnceTheirHitsPassTheLimit) {
  v1::FireRequest request = shot_at_ball();
  for (int n = 1; n < 1000; ++n) *request.add_shots() = request.shots(0);
  Engine engine(make_cpu_backend(), {.hits = 15}, {.small_cost = 20, .slice_cost = 20});
  // A slice has ten shots.
  EXPECT_THAT(refusal_of([&] { return engine.fire(request); }),
              HasSubstr("8: the response has 20 hits or more, and the limit is 15"));
}

}  // namespace
}  // namespace salvo
