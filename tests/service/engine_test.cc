#include "tests/service/rig.h"

namespace salvo {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using testing::StartsWith;

v1::PutMeshRequest wall_at(float z) {
  MeshData mesh;
  add_box(mesh, {{0, 0, z - 1}, no_rotation()}, {50, 50, 1}, "brick");
  return upload_of(mesh);
}

TEST(MeshStore, NamesAMeshByTheStatedHashOfItsContent) {
  Engine engine(make_cpu_backend());
  const auto request =
      from_json<v1::PutMeshRequest>(R"({"mesh": {"positions": [0,0,0, 1,0,0, 0,2,0],
      "indices": [0,1,2], "material_indices": [1], "materials": ["unused", "glass"]}})");
  const v1::PutMeshResponse response = engine.put_mesh(request);
  // From Python's hashlib, over the layout in docs/api.md.
  EXPECT_EQ(response.id(), "f7173148fd3fdd7ed6818626c7a828197f93f2daf025524e0ee7de56225c503e");
  EXPECT_EQ(response.triangles(), 1U);
  EXPECT_EQ(response.max().y(), 2);
  EXPECT_THAT(response.materials(), ElementsAre("glass"));
  EXPECT_EQ(differences(engine.put_mesh(request), response), "");
}

TEST(MeshStore, DropsTheLeastRecentlyUsedButNeverOneInUse) {
  Limits limits;
  limits.mesh_store_bytes =
      MeshStore({}, [](const SharedMesh&) {}).put(wall_at(0).mesh(), {}).mesh->bytes() * 5 / 2;
  MeshStore store(limits, [](const SharedMesh&) {});
  const std::string first = store.put(wall_at(1).mesh(), {}).id;
  const std::string second = store.put(wall_at(2).mesh(), {}).id;
  (void)store.get(first, {});
  const StoredMesh third = store.put(wall_at(3).mesh(), {});
  EXPECT_THAT(refusal_of([&] { return store.get(second, {}); }), StartsWith("5: "));

  const SharedMesh held = store.get(first, {});
  EXPECT_THAT(refusal_of([&] { return store.put(wall_at(4).mesh(), {}); }),
              StartsWith("8: the mesh store is full"));
}

TEST(Engine, AMissingMeshIsNotFoundUntilTheSetupBringsIt) {
  v1::FireRequest request = shot_at_ball();
  const std::string id = Engine(make_cpu_backend()).put_mesh(wall_at(-5)).id();
  request.mutable_setup()->set_level(id);
  Engine engine(make_cpu_backend());
  EXPECT_THAT(refusal_of([&] { return engine.fire(request); }),
              AllOf(StartsWith("5: setup.level"), HasSubstr(id)));
  *request.mutable_setup()->add_meshes() = wall_at(-5).mesh();
  EXPECT_TRUE(engine.fire(request).results(0).damage().empty());
}

TEST(Engine, CastHitsTheLevelAndRewoundEntities) {
  Engine engine(make_cpu_backend());
  auto request = from_json<v1::CastRequest>("{" + kRangeSetup + "," + ball_snapshot(0, -4) +
                                            R"(, "view_time": 0.5,
      "rays": [0,0,0, 0,0,-7,  3,0,0, 0,0,-1,  3,0,0, 0,0,1]})");
  request.MergeFrom(from_json<v1::CastRequest>("{" + ball_snapshot(1, 4) + "}"));
  request.mutable_setup()->set_level(engine.put_mesh(wall_at(-20)).id());
  const v1::CastResponse closest = engine.cast(request);
  EXPECT_THAT(closest.distances(), ElementsAre(9, 20, -1));
  EXPECT_THAT(closest.entities(), ElementsAre(5, 0, 0));
  EXPECT_THAT(closest.normals(), Pointwise(FloatNear(1e-6F), {0, 0, 1, 0, 0, 1, 0, 0, 0}));

  request.add_ranges(15);
  request.set_any_hit(true);
  EXPECT_THAT(engine.cast(request).distances(), ElementsAre(0, -1, -1));
  request.add_ignore(5);
  EXPECT_THAT(engine.cast(request).distances(), ElementsAre(-1, -1, -1));
}

TEST(Engine, ABadRayIsNamed) {
  Engine engine(make_cpu_backend());
  const std::pair<const char*, const char*> cases[] = {
      {R"({"rays": [0,0,0, 0,0]})", "3: rays must hold six"},
      {R"({"rays": [0,0,0, 0,0,1,  0,0,0, 0,0,0]})",
       "3: rays[9] starts a direction of zero, for ray 1"},
      {R"({"rays": [0,"NaN",0, 0,0,1]})", "3: rays[1] must be a finite"},
      {R"({"rays": [0,0,1e9, 0,0,1]})", "3: rays[2] must be at most"},
      {R"({"rays": [0,0,0, 0,0,1], "ranges": [1, 2]})", "3: ranges has 2"},
      {R"({"rays": [0,0,0, 0,0,1], "ranges": [-1]})", "3: ranges[0] must be at least"}};
  for (const auto& each : cases) {
    EXPECT_THAT(refusal_of([&] { return engine.cast(from_json<v1::CastRequest>(each.first)); }),
                StartsWith(each.second));
  }
}

TEST(Engine, EachLimitRefusesOneMoreThanItAllows) {
  v1::FireRequest request = shot_at_ball();
  request.set_detail(v1::DETAIL_HITS);
  *request.add_shots() = request.shots(0);
  *request.mutable_snapshots(0)->add_entities() = request.snapshots(0).entities(0);
  request.mutable_snapshots(0)->mutable_entities(1)->set_id(6);
  *request.add_snapshots() = request.snapshots(0);
  request.mutable_snapshots(1)->set_time(1);
  auto& bodies = *request.mutable_setup()->mutable_bodies();
  *bodies["ball"].add_parts() = bodies["ball"].parts(0);
  bodies["spare"];
  *request.mutable_setup()->add_meshes() =
      from_json<v1::Mesh>(R"({"positions": [0,0,0, 1,0,0, 0,1,0], "indices": [0,1,2, 2,1,0]})");

  for (size_t Limits::* limit :
       {&Limits::shots, &Limits::rays, &Limits::hits, &Limits::snapshots, &Limits::entities,
        &Limits::parts, &Limits::names, &Limits::triangles}) {
    Limits limits;
    limits.*limit = 2;
    EXPECT_EQ(Engine(make_cpu_backend(), limits).fire(request).results_size(), 2);
    limits.*limit = 1;
    EXPECT_THAT(refusal_of([&] { return Engine(make_cpu_backend(), limits).fire(request); }),
                HasSubstr("the limit is 1"));
  }
}

TEST(Engine, TenThousandMovingEntitiesAreEachHitByTheirOwnShot) {
  v1::FireRequest request = shot_at_ball();
  const v1::Entity ball = request.snapshots(0).entities(0);
  const v1::Shot shot = request.shots(0);
  request.clear_shots();
  request.mutable_snapshots(0)->clear_entities();
  request.add_snapshots()->set_time(1);
  for (int n = 1; n <= 10000; ++n) {
    for (const int time : {0, 1}) {
      v1::Entity& entity = *request.mutable_snapshots(time)->add_entities() = ball;
      entity.set_id(n);
      entity.mutable_pose()->mutable_position()->set_x(static_cast<float>(3 * n));
      entity.mutable_pose()->mutable_position()->set_y(static_cast<float>(50 * time));
    }
    v1::Shot& added = *request.add_shots() = shot;
    added.set_view_time(n / 10000.0);
    added.mutable_origin()->set_x(static_cast<float>(3 * n));
    added.mutable_origin()->set_y(static_cast<float>(n) / 200);
  }
  const v1::FireResponse response = Engine(make_cpu_backend()).fire(request);
  for (int n = 1; n <= 10000; ++n) {
    ASSERT_EQ(response.results(n - 1).damage_size(), 1) << n;
    ASSERT_EQ(response.results(n - 1).damage(0).entity(), n);
  }
}

TEST(Engine, AClientsTextStaysTextInAnError) {
  v1::FireRequest request = shot_at_ball();
  request.mutable_shots(0)->set_weapon("a\"\n\x1b" + std::string(5000, 'x'));
  const std::string error = Engine(make_cpu_backend()).fire(request).results(0).error();
  EXPECT_THAT(error, StartsWith(R"(weapon is "a\"\x0a\x1bxxx)"));
  EXPECT_LT(error.size(), 200U);
}

}  // namespace
}  // namespace salvo
