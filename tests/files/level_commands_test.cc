#include <fmt/format.h>

#include "tests/files/program.h"

namespace salvo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kBushAndWall =
    "v -9 -9 -2\nv 9 -9 -2\nv 0 9 -2\nv -9 -9 -5\nv 9 -9 -5\nv 0 9 -5\n"
    "o Bush\nf 1 2 3\no Wall-col\nf 4 5 6\n";

TEST(LevelFlags, EveryCommandThatReadsALevelSelectsFromIt) {
  write_file("map.obj", kBushAndWall);
  write_file("map.json", R"({"setup": {"level": "map.obj"}})");
  write_file("rays.csv", "0,0,0,0,0,-1\n");
  for (const std::string command :
       {"inspect map.obj", "cast map.obj --rays rays.csv", "convert map.obj -o out.obj",
        "view map.obj -o out.png", "view map.json -o out.png", "verify map.obj", "demo map.obj",
        "load --level map.obj", "serve --listen 127.0.0.1:0 --level map.obj", "fire map.json",
        "sight map.json", "estimate map.json"}) {
    const Outcome outcome = run_salvo(command + " --collision --include Bush --exclude Sky");
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.errors, HasSubstr("map.obj: --collision leaves no triangles")) << command;
  }
  const Outcome whole = run_salvo("cast map.obj --rays rays.csv");
  EXPECT_THAT(whole.output, HasSubstr("\n1,2,0"));
  EXPECT_THAT(whole.errors, HasSubstr("pass --collision"));
  EXPECT_THAT(run_salvo("cast --exclude Bush map.obj --rays rays.csv").output,
              HasSubstr("\n1,5,0"));
  EXPECT_THAT(run_salvo("demo --collision").errors, HasSubstr("is for a level file"));
}

TEST(LevelFlags, APartsMeshWithNoCollisionIsReadWhole) {
  write_file("map.obj", kBushAndWall);
  write_file("door.obj", "v -1 -1 -3\nv 1 -1 -3\nv 0 1 -3\nf 1 2 3\n");
  write_file("door.json", R"({"setup": {"level": "map.obj", "weapons": {"gun": {"range": 99}},
      "bodies": {"door": {"parts": [{"mesh": "door.obj", "role": "ROLE_OBSTACLE"}]}}},
      "snapshots": [{"entities": [{"id": 7, "body": "door"}]}],
      "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}}], "detail": "DETAIL_RAYS"})");
  const Outcome outcome = run_salvo("fire door.json --collision");
  EXPECT_THAT(outcome.output, testing::ContainsRegex("ray_distances\": \\[\\s*3\\s"));
  EXPECT_THAT(outcome.errors, HasSubstr("door.obj: --collision leaves no triangles"));
}

TEST(ConvertCommand, SaysWhenTheImporterIsAbsent) {
  const Outcome outcome = run_in_scratch("cp '" SALVO_PROGRAM
                                         "' alone && PATH=/nowhere ./alone convert a.fbx -o a.obj");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("a.fbx: this format needs salvo-import"));
}

class Import : public testing::Test {
 protected:
  void SetUp() override {
    if (!SALVO_HAS_IMPORT) GTEST_SKIP() << "built without Assimp";
  }

  static MeshData converted(const std::string& name, const std::string& text,
                            const std::string& flags = "") {
    const std::filesystem::path folder = write_file(name, text).parent_path();
    const Outcome outcome = run_salvo("convert " + name + " -o imported.obj " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return read_level(folder / "imported.obj");
  }

  static auto corners_near(const std::vector<float>& numbers) {
    return testing::Pointwise(testing::FloatNear(1e-4F), numbers);
  }
};

TEST_F(Import, StlAndPlyStayAsTheyAreUnlessFlagsSayOtherwise) {
  const std::string stl =
      "solid a\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1000 0 0\n"
      "vertex 0 2000 3000\nendloop\nendfacet\nendsolid a\n";
  EXPECT_THAT(corners_of(converted("a.STL", stl)),
              corners_near({0, 0, 0, 1000, 0, 0, 0, 2000, 3000}));
  EXPECT_THAT(corners_of(converted("a.stl", stl, "--up z --scale 0.001")),
              corners_near({0, 0, 0, 1, 0, 0, 0, 3, -2}));
  const MeshData quad =
      converted("a.ply",
                "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float "
                "y\nproperty float z\n"
                "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 "
                "0\n2 3 0\n0 3 0\n4 0 1 2 3\n");
  EXPECT_THAT(areas_of(quad), ElementsAre(3, 3));
  EXPECT_THAT(quad.materials, testing::IsEmpty());
}

TEST_F(Import, DaeComesOutInMetresWithYUp) {
  const std::string dae = R"(<?xml version="1.0"?><COLLADA version="1.4.1">
      <asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
      <library_geometries><geometry id="g"><mesh><source id="p">
      <float_array id="f" count="9">0 0 0 2 0 0 0 4 6</float_array><technique_common>
      <accessor source="#f" count="3" stride="3"><param name="X" type="float"/>
      <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
      <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
      </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
      <node id="a" name="Bush"><instance_geometry url="#g"/></node>
      <node id="b" name="Wall-col"><translate>10 0 0</translate><instance_geometry url="#g"/></node>
      </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
  EXPECT_THAT(corners_of(converted("a.dae", dae, "--collision")),
              corners_near({5, 0, 0, 6, 0, 0, 5, 3, -2}));
  EXPECT_THAT(corners_of(converted("a.dae", dae, "--exclude 'w*'")),
              corners_near({0, 0, 0, 1, 0, 0, 0, 3, -2}));
  EXPECT_THAT(run_salvo("convert a.dae -o a.obj").errors, HasSubstr("pass --collision"));
}

TEST_F(Import, AnFbxFromUnrealReturnsToUnrealsAxes) {
  // Unreal writes centimetres with Z up, and negates Y to make them right-handed.
  std::string fbx =
      "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
      "GlobalSettings: {\nProperties70: {\n";
  for (const auto& [key, value] : {std::pair{"UpAxis", 2}, {"FrontAxis", 1}, {"FrontAxisSign", -1}})
    fbx += fmt::format("P: \"{}\", \"int\", \"Integer\", \"\",{}\n", key, value);
  fbx += R"(}
      }
      Objects: {
      Geometry: 1, "Geometry::", "Mesh" {
      Vertices: *9 {
      a: 0,0,0,100,0,0,0,-200,300
      }
      PolygonVertexIndex: *3 {
      a: 0,1,-3
      }
      }
      Model: 2, "Model::SM_Wall", "Mesh" {
      Version: 232
      }
      }
      Connections: {
      C: "OO",2,0
      C: "OO",1,2
      }
      )";
  EXPECT_THAT(corners_of(converted("a.fbx", fbx)), corners_near({0, 0, 0, 1, 0, 0, 0, 3, 2}));
  EXPECT_THAT(corners_of(converted("a.fbx", fbx, "--engine unreal")),
              corners_near({0, 0, 0, 0, 200, 300, 100, 0, 0}));
}

TEST_F(Import, ADamagedFileIsRefusedByName) {
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nelement face 2\nproperty list uchar int vertex_indices\n"
      "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
  const std::vector<std::pair<std::string, std::string>> files = {
      {"bad.fbx", "Kaydara FBX Binary  "},
      {"bad.dae", "<COLLADA><a"},
      {"bad.stl", ""},
      {"bad.ply", ply + "3 0 1 9\n"},
      {"bad.ply", ply},
      {"bad.ply", replaced(ply, "ascii", "binary_little_endian")},
      {"bad.stl",
       "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"}};
  for (const auto& [name, text] : files) {
    write_file(name, text);
    const Outcome outcome = run_salvo("convert " + name + " -o bad.obj");
    EXPECT_EQ(outcome.status, 1) << text;
    EXPECT_THAT(outcome.errors, HasSubstr("salvo: " + name + ": "));
  }
}

}  // namespace
}  // namespace salvo
