// Small requests that would take very long: they are cut fine, made to wait, or refused.
#include "tests/service/rig.h"

namespace salvo {
namespace {

constexpr int kHeapTriangles = 100000;

/// Triangles across the -Z axis, 5 away: all equal, or each inside the last.
v1::PutMeshRequest overlapping_triangles(bool nested) {
  v1::PutMeshRequest request;
  v1::Mesh& mesh = *request.mutable_mesh();
  for (int n = 0; n < kHeapTriangles; ++n) {
    const float size = nested ? 2 - static_cast<float>(n) / kHeapTriangles : 1;
    for (const float number : {-size, -size, -5.0F, size, -size, -5.0F, 0.0F, size, -5.0F})
      mesh.add_positions(number);
    for (int corner = 0; corner < 3; ++corner) mesh.add_indices(3 * n + corner);
  }
  return request;
}

v1::CastRequest rays_along_z(const std::string& level, int count) {
  v1::CastRequest request;
  request.mutable_setup()->set_level(level);
  for (int n = 0; n < count; ++n) {
    for (const float number : {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, -1.0F}) request.add_rays(number);
  }
  return request;
}

uint32_t rays_in_a_slice(Engine& engine, const std::string& level, size_t budget) {
  const v1::CastRequest request = rays_along_z(level, 4096);
  v1::CastResponse response;
  CastCall call(engine.context(), request, response);
  Batch batch;
  call.job().take_slice(budget, batch);
  return batch.casts.at(0).ray_count;
}

/// Copies of the ball, `spacing` apart in a square across the line of fire.
v1::FireRequest shot_at_crowd(int side, float spacing) {
  v1::FireRequest request = shot_at_ball();
  v1::Snapshot& snapshot = *request.mutable_snapshots(0);
  for (int n = 1; n < side * side; ++n) {
    v1::Entity& entity = *snapshot.add_entities() = snapshot.entities(0);
    entity.set_id(100 + n);
    const std::div_t place = std::div(n, side);
    entity.mutable_pose()->mutable_position()->set_x(spacing * static_cast<float>(place.rem));
    entity.mutable_pose()->mutable_position()->set_y(spacing * static_cast<float>(place.quot));
  }
  return request;
}

TEST(HeavyWork, OverlappingTrianglesAreAnsweredInSmallSlicesOrRefused) {
  Engine engine(make_cpu_backend(), {.work = 10'000'000});
  const std::string arena = engine.put_mesh(upload_of(arena_level()->data())).id();
  EXPECT_EQ(rays_in_a_slice(engine, arena, 4096), 4096U);
  EXPECT_EQ(engine.cast(rays_along_z(arena, 100000)).distances_size(), 100000);

  for (const bool nested : {false, true}) {
    const std::string overlapping = engine.put_mesh(overlapping_triangles(nested)).id();
    EXPECT_NEAR(engine.cast(rays_along_z(overlapping, 1)).distances(0), 5, 1e-5);
    // Each ray tests every triangle, where one in a level tests a few dozen.
    EXPECT_LT(rays_in_a_slice(engine, overlapping, 4096), 20U);
    EXPECT_THAT(refusal_of([&] { return engine.cast(rays_along_z(overlapping, 100000)); }),
                testing::MatchesRegex("3: rays has work worth .* the limit is 10000000"));
  }
}

TEST(HeavyWork, ATickWithASlowShotWaitsWithTheLargeRequests) {
  Engine engine(make_cpu_backend());
  const auto passes_large_requests = [&](const v1::PutMeshRequest& level) {
    const v1::PlayRequest request =
        tick_of(R"("setup": {"weapons": {"gun": {"range": 9, "pellets": 1000}}, "level": ")" +
                engine.put_mesh(level).id() + "\"}," + one_shot());
    Match match;
    v1::PlayResponse response;
    return TickCall(engine.context(), match, request, response).is_tick();
  };
  EXPECT_TRUE(passes_large_requests(upload_of(arena_level()->data())));
  EXPECT_FALSE(passes_large_requests(overlapping_triangles(false)));
}

TEST(HeavyWork, EntitiesCostMoreOnlyWhenOverlappingOrAllInAnAssistCircle) {
  Engine engine(make_cpu_backend(), {.work = 128 * 1000});
  const auto outcome = [&](float spacing, const std::string& assist) {
    v1::FireRequest request = shot_at_crowd(100, spacing);
    (*request.mutable_setup()->mutable_weapons())["gun"].MergeFrom(from_json<v1::Weapon>(assist));
    return refusal_of([&] { return engine.fire(request); });
  };
  const std::string assist = R"({"assist": {"hit_degrees": 5, "effective_range": 50}})";
  EXPECT_EQ(outcome(3, "{}"), "it was accepted");
  EXPECT_EQ(outcome(3, assist), "it was accepted");
  EXPECT_THAT(outcome(0, "{}"), HasSubstr("in one shot, and the limit for that is 1000"));

  Engine roomy(make_cpu_backend(), {.work = 128 * 100000});
  v1::FireRequest request = shot_at_crowd(100, 0.01F);
  EXPECT_EQ(roomy.fire(request).results(0).damage_size(), 1);
  (*request.mutable_setup()->mutable_weapons())["gun"].MergeFrom(from_json<v1::Weapon>(assist));
  EXPECT_THAT(refusal_of([&] { return roomy.fire(request); }),
              HasSubstr("3: shots has work worth"));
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
