#include <fmt/format.h>

#include <numbers>
#include <set>

#include "tests/files/gltf_sample.h"

namespace salvo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Selection kCollisionOnly{.collision = true};

/// By the divergence theorem, so only a closed surface that faces outward gets it right.
double enclosed_volume(const MeshData& mesh) {
  double volume = 0;
  for (size_t n = 0; n < mesh.indices.size(); n += 3) {
    const auto at = [&](size_t corner) { return mesh.positions[mesh.indices[n + corner]]; };
    volume += dot(at(0) + splat(1), cross(at(1) - at(0), at(2) - at(0))) / 6.0;
  }
  return volume;
}

/// Node n is the sample's triangle at z = n.
GltfSample stack_of(const std::vector<std::string>& members) {
  GltfSample sample;
  sample.arrays.erase("scenes");
  sample.arrays["nodes"] = "";
  for (size_t n = 0; n < members.size(); ++n)
    sample.append("nodes", fmt::format(R"({{"mesh":0,"translation":[0,0,{}],{}}})", n, members[n]));
  return sample;
}

struct Selected {
  MeshData mesh;
  std::set<float> depths;
  std::vector<std::string> warnings;
};

Selected select_from(const std::filesystem::path& file, const Selection& selection) {
  Selected got;
  got.mesh =
      read_level(file, selection, [&](const std::string& text) { got.warnings.push_back(text); });
  for (const Vec3 position : got.mesh.positions) got.depths.insert(position.z);
  return got;
}

Selected select_from(const GltfSample& sample, const Selection& selection) {
  return select_from(write_file("a.glb", sample.glb()), selection);
}

TEST(CollisionNames, EverySpellingIsTakenAndLookalikesAreNot) {
  for (const std::string name :
       {"a-col", "a_COL", "a$col b", "a-colonly.001", "a-convcol_02", "a_convcolonly 3", "a-rigid",
        "UCX_a_00", "ubx_a", "USP_a", "maya:UCP_a"}) {
    const GltfSample sample = stack_of(
        {R"("name":"protocol")", R"("name":")" + name + '"', R"("name":"a-column")",
         R"("name":"SM_UCX_a")", R"("name":"a-col-old")", R"("name":"a-navmesh")", R"("name":7)"});
    const Selected solid = select_from(sample, kCollisionOnly);
    EXPECT_THAT(solid.depths, ElementsAre(1)) << name;
    EXPECT_THAT(solid.warnings, IsEmpty());
    const Selected whole = select_from(sample, {});
    EXPECT_EQ(whole.depths.size(), 7U);
    EXPECT_THAT(whole.warnings,
                ElementsAre(testing::AllOf(HasSubstr(name), HasSubstr("--collision"))));
  }
}

TEST(CollisionNames, NoimpDropsChildrenAndAColliderDoesNotAddThem) {
  GltfSample sample = stack_of({R"("name":"a-col","children":[1])", R"("name":"b")",
                                R"("name":"c-noimp","children":[3])", R"("name":"d-col")"});
  EXPECT_THAT(select_from(sample, kCollisionOnly).depths, ElementsAre(0));
  sample.arrays["meshes"] =
      replaced(sample.arrays["meshes"], R"({"prim)", R"({"name":"m-col","prim)");
  EXPECT_THAT(select_from(sample, kCollisionOnly).depths, ElementsAre(0, 1));
}

TEST(CollisionNames, GodotMakesOneHullAndUnrealOneForEachIsland) {
  // Two corners of unit cubes, 3 apart along X, with two faces each.
  const std::string corners =
      "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 3 0 0\nv 4 0 0\nv 3 1 0\nv 3 0 1\n"
      "usemtl trim\nf 1 2 3\nusemtl rock\nf 1 2 4\ng other side\nf 5 6 7\nf 5 6 8\no Bush\nf 1 2 "
      "8\n";
  const auto solid = [&](const std::string& name) {
    return read_level(write_file("a.obj", "o " + name + "\n" + corners), kCollisionOnly);
  };
  EXPECT_NEAR(enclosed_volume(solid("UCX_Rock")), 2 / 6.0, 1e-6);
  EXPECT_NEAR(enclosed_volume(solid("Rock-convcol")), 3 / 2.0 + 1 / 6.0, 1e-6);
  EXPECT_THAT(solid("Rock-convcol").materials, ElementsAre("rock"));
  EXPECT_EQ(solid("Rock-col").indices.size(), 4U * 3);
}

TEST(CollisionNames, AFlatHullFillsItsNotchAndALineIsNothing) {
  const MeshData mesh =
      read_level(write_file("a.obj",
                            "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nv 8 0 0\nf 1 2 4\n"
                            "g level UCX_a\nf 1 2 3 4\ng UCX_b\nf 1 3 5\n"),
                 kCollisionOnly);
  EXPECT_THAT(areas_of(mesh), ElementsAre(testing::AnyOf(6, -6)));
}

GltfSample physics_sample(const std::string& shape, const std::string& nodes) {
  GltfSample sample;
  sample.arrays.erase("scenes");
  sample.arrays["nodes"] = nodes;
  sample.other_members = R"("extensions":{"OMI_physics_shape":{"shapes":[)" + shape +
                         R"(]},"OMI_physics_body":{"physicsMaterials":[{"name":"ice"}]}},)";
  return sample;
}

const std::string kOmiCollider = R"("extensions":{"OMI_physics_body":{"collider":{"shape":0}}})";

TEST(OmiPhysics, EachShapeHasItsVolume) {
  constexpr double kPi = std::numbers::pi;
  const std::vector<std::pair<std::string, double>> shapes = {
      {R"("box")", 1},
      {R"("box","box":{"size":[1,2,3]})", 6},
      {R"("sphere","sphere":{"radius":2})", kPi * 32 / 3},
      {R"("capsule")", kPi / 4 + kPi / 6},
      {R"("capsule","capsule":{"radius":1,"height":5})", 3 * kPi + kPi * 4 / 3},
      {R"("capsule","capsule":{"radiusTop":1,"radiusBottom":1,"height":5})", 5 * kPi + kPi * 4 / 3},
      {R"("cylinder","cylinder":{"radius":2,"height":3})", 12 * kPi},
      {R"("cylinder","cylinder":{"radiusTop":0,"radiusBottom":2,"height":3})", 4 * kPi}};
  for (const auto& [shape, volume] : shapes) {
    const GltfSample sample =
        physics_sample(R"({"type":)" + shape + "}",
                       R"({"mesh":0,"scale":[-2,1,1],"rotation":[1,2,3,4],)" + kOmiCollider + "}");
    // Facets of 11.25 degrees lose 1.6% of a ball.
    EXPECT_NEAR(enclosed_volume(select_from(sample, kCollisionOnly).mesh), 2 * volume,
                0.04 * volume)
        << shape;
    EXPECT_EQ(corners_of(sample.read()).size(), 9U);
  }
}

TEST(OmiPhysics, AConvexShapeIsItsMeshsHullAndATrimeshItsTriangles) {
  for (const auto& [type, triangles] : {std::pair{"convex", 4U}, std::pair{"trimesh", 2U}}) {
    GltfSample sample = physics_sample(
        fmt::format(R"({{"type":"{0}","{0}":{{"mesh":0}}}})", type),
        R"({"extensions":{"OMI_physics_body":{"collider":{"shape":0,"physicsMaterial":0}}}})");
    sample.add_accessor(bytes_of<float>({0, 0, 0, 1, 0, 0, 0, 0, 3}), 5126, 3, "VEC3");
    sample.set_primitives(R"({"attributes":{"POSITION":0}},{"attributes":{"POSITION":1}})");
    const MeshData mesh = select_from(sample, kCollisionOnly).mesh;
    EXPECT_EQ(mesh.indices.size(), 3 * triangles);
    EXPECT_THAT(mesh.materials, ElementsAre("ice"));
  }
}

TEST(OmiPhysics, TriggersOfEveryDraftStopNothing) {
  const GltfSample sample = physics_sample(R"({"type":"box"})", "{" + kOmiCollider + R"(},
      {"name":"a-col","mesh":0,"translation":[0,0,5],"extensions":{"OMI_physics_body":{"trigger":{"shape":0}}}},
      {"children":[3],"extensions":{"OMI_physics_body":{"type":"trigger"}}},
      {"translation":[0,0,7],"extensions":{"OMI_physics_shape":{"shape":0}}},
      {"children":[5],"extensions":{"OMI_physics_body":{"type":"static"}}},
      {"translation":[0,0,9],"extensions":{"OMI_physics_shape":{"shape":0}}})");
  EXPECT_THAT(select_from(sample, kCollisionOnly).depths, ElementsAre(-0.5, 0.5, 8.5, 9.5));
}

TEST(OmiPhysics, ABadShapeIsRefusedOnlyWhenItIsAskedFor) {
  const std::vector<BadFile> shapes = {
      {R"({"type":"cone"})", R"(shapes[0].type is "cone")"},
      {R"({"type":"sphere","sphere":{"radius":-1}})", "sphere.radius must be from 0"},
      {R"({"type":"convex","convex":{"mesh":4}})", "convex.mesh is 4"},
      {"", "collider.shape is 0, but there is no"}};
  for (const auto& [shape, message] : shapes) {
    const GltfSample sample = physics_sample(shape, R"({"mesh":0,)" + kOmiCollider + "}");
    EXPECT_THAT(refusal([&] { return select_from(sample, kCollisionOnly); }), HasSubstr(message));
    EXPECT_THAT(select_from(sample, {}).warnings, ElementsAre(HasSubstr("--collision")));
  }
}

TEST(Patterns, MatchANodeItsAncestorsOrAMaterial) {
  const GltfSample sample = stack_of({R"("name":"Trees","children":[1])", R"("name":"Oak-col")",
                                      R"("name":"Wall [1]")", R"("name":"Wall-col")"});
  EXPECT_THAT(select_from(sample, {.include = {"trees"}}).depths, ElementsAre(0, 1));
  EXPECT_THAT(select_from(sample, {.exclude = {"Tree?", "Wall [1]"}}).depths, ElementsAre(3));
  EXPECT_THAT(select_from(sample, {.include = {"w*", "Oak*"}, .exclude = {"*-col"}}).depths,
              ElementsAre(2));
  EXPECT_THAT(select_from(sample, {.collision = true, .exclude = {"Trees"}}).depths,
              ElementsAre(3));
  const auto obj = write_file(
      "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl sky_1\nf 1 2 3\nusemtl wood\nf 3 2 1\n");
  EXPECT_THAT(select_from(obj, {.exclude = {"SKY*"}}).mesh.materials, ElementsAre("wood"));
}

TEST(Patterns, NoMatchIsAWarningAndNothingLeftAnError) {
  const GltfSample sample = stack_of({R"("name":"Wall")"});
  EXPECT_THAT(select_from(sample, {.exclude = {"Wal"}}).warnings,
              ElementsAre(HasSubstr(R"(a.glb: --exclude "Wal" matches no node or material)")));
  const auto error = [&](const Selection& selection) {
    return refusal([&] { return select_from(sample, selection); });
  };
  EXPECT_THAT(error({.include = {"Wal"}}), HasSubstr("a.glb: --include leaves none"));
  EXPECT_THAT(error({.exclude = {"*"}}), HasSubstr("a.glb: --exclude leaves none"));
  EXPECT_THAT(error(kCollisionOnly), HasSubstr("a.glb: --collision leaves no triangles"));
}

}  // namespace
}  // namespace salvo
