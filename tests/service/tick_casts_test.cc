#include "tests/service/ball_range.h"

namespace salvo {
namespace {

using TickCasts = BallRange;
using testing::ElementsAre;

TEST_F(TickCasts, SeeTheStreamsHistoryWithTheirOwnRoles) {
  const v1::Entity smoke = ball_at(1, {0, 0, -5}, kPersistent + R"("body": "smoke")");
  (void)send(0, {smoke, ball_at(2, {0, 0, -10}, R"("body": "other")")});
  (void)send(0.5, {ball_at(2, {0, 0, -20}, R"("body": "other")")});
  const v1::PlayResponse response = play(R"("casts": [
      {"rays": [0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 1], "view_time": 0.25, "with_materials": true},
      {},
      {"rays": [0, 0, 0, 0, 0, -1], "role_mask": 4},
      {"rays": [0, 0, 0, 0, 0, -1], "role_mask": 0},
      {"rays": [0, 0, 0, 0, 0, -1], "any_hit": true}])");
  ASSERT_EQ(response.casts_size(), 5) << response.error();
  EXPECT_THAT(response.casts(0).distances(), ElementsAre(14.5, -1));
  EXPECT_THAT(response.casts(0).material_indices(), ElementsAre(1, 0));
  EXPECT_THAT(response.casts(0).materials(), ElementsAre("", "wood"));
  EXPECT_THAT(response.casts(2).distances(), ElementsAre(4.5));
  EXPECT_THAT(response.casts(3).distances(), ElementsAre(-1));
  EXPECT_THAT(response.casts(4).distances(), ElementsAre(0));
}

TEST_F(TickCasts, FailTheTickByNameAndShareItsLimitOfRays) {
  EXPECT_EQ(play(R"("casts": [{}, {"role_mask": 16}])").error(),
            "casts[1].role_mask must be at most 15, not 16");
  EXPECT_THAT(play(R"("casts": [{"rays": [0, 0, 0, 0, 0, 0]}])").error(),
              HasSubstr("casts[0].rays[3] starts a direction of zero"));
  EXPECT_THAT(play(R"("casts": [{"any_hit": true, "with_materials": true}])").error(),
              HasSubstr("casts[0].with_materials and any_hit"));
  Limits limits;
  limits.rays = 2;
  const std::string cast = R"({"rays": [0, 0, 0, 0, 0, 1]})";
  const v1::PlayRequest tick = tick_of(one_shot() + R"(, "casts": [)" + cast + "," + cast + "]");
  EXPECT_EQ(Engine(make_cpu_backend(), limits).play(match_, tick).error(),
            "casts[1].rays has 3 rays or more, and the limit is 2");
}

TEST_F(TickCasts, GiveCastsAnswersHoweverTheyAreCut) {
  v1::CastRequest cast = describe(make_conformance_scene(arena_level(), 2, {.rays = 300})).cast;
  *cast.mutable_setup()->add_meshes() = upload_of(arena_level()->data()).mesh();
  v1::CastResponse expected = engine_.cast(cast);
  expected.clear_warnings();
  ASSERT_THAT(expected.materials(), testing::IsSupersetOf({"stone", "wood"}));

  v1::PlayRequest tick;
  *tick.mutable_setup() = cast.setup();
  *tick.mutable_snapshots() = cast.snapshots();
  v1::CastQuery& query = *tick.add_casts();
  query.set_view_time(cast.view_time());
  *query.mutable_rays() = cast.rays();
  *query.mutable_ranges() = cast.ranges();
  *query.mutable_ignore() = cast.ignore();
  query.set_role_mask(cast.role_mask());
  query.set_with_materials(true);
  *tick.add_casts() = query;
  Match match;
  const v1::PlayResponse response =
      Engine(make_cpu_backend(), {}, {.small_cost = 70, .slice_cost = 70}).play(match, tick);
  ASSERT_EQ(response.casts_size(), 2);
  for (const v1::CastResponse& answer : response.casts())
    EXPECT_EQ(differences(answer, expected), "");
}

}  // namespace
}  // namespace salvo
