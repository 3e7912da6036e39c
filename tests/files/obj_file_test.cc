#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include "tests/files/scratch.h"

namespace salvo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Outline = std::vector<std::array<int, 2>>;

const std::string kObjSquare = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n";

MeshData read_obj_text(const std::string& text) { return read_level(write_file("a.Obj", text)); }

/// Triangles that all face one way and add up to the polygon's area cover it exactly.
void expect_covered(const Outline& outline, uint32_t axis) {
  std::string text;
  std::string face = "f";
  double area = 0;
  for (size_t i = 0; i < outline.size(); ++i) {
    std::array<int, 3> position = {7, 7, 7};
    position[(axis + 1) % 3] = outline[i][0];
    position[(axis + 2) % 3] = outline[i][1];
    text += "v";
    for (const int number : position) text.append(" ").append(std::to_string(number));
    text += "\n";
    face.append(" ").append(std::to_string(i + 1));
    const auto [next_u, next_v] = outline[(i + 1) % outline.size()];
    area += (outline[i][0] * next_v - outline[i][1] * next_u) / 2.0;
  }
  const std::vector<float> areas = areas_of(read_obj_text(text + face), axis);
  EXPECT_EQ(areas.size(), outline.size() - 2);
  EXPECT_EQ(std::accumulate(areas.begin(), areas.end(), 0.0), area) << text;
  for (const float each : areas) EXPECT_GE(each * area, 0) << text;
}

TEST(ObjFile, EveryWayToWriteASquareGivesTheSameTriangles) {
  const std::vector<std::string> forms = {
      kObjSquare + "f 1 2 3 4",
      kObjSquare + "f 1 2 3\nf 1 3 4 # two\n",
      kObjSquare + "f -4 -3 -2 -1\nv 9 9 9\n",
      "f 1 2 3 4\n" + kObjSquare,
      "# C:\\maps\\\n" + kObjSquare + "\tf 1 2 \\\r\n  3\t4\r\n",
      "\uFEFFmtllib gone.mtl\no a\n" + kObjSquare + "vt 0 0\nl 1 2\nf 1/1 2//1 3/1/1 4\n",
      "v 1e-60 0 0 1\nv +2. 0 0 1 0 .5\nv .2E1 2 0\nv 0 2 0\nf 1 2 3 4"};
  for (const std::string& form : forms) {
    const MeshData mesh = read_obj_text(form);
    EXPECT_THAT(corners_of(mesh), ElementsAre(0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 0, 0, 2, 2, 0, 0, 2, 0))
        << form;
    EXPECT_EQ(mesh.positions.size(), 4);
    EXPECT_TRUE(mesh.materials.empty() && mesh.material_indices.empty());
  }
}

TEST(ObjFile, MaterialsInUseAreListedOnceInUtf8) {
  const MeshData mesh =
      read_obj_text(kObjSquare + "f 1 2 3\nusemtl unused\nusemtl Material #25\nf 1 2 3 4\n" +
                    "usemtl b\xE9ton \x80\nf 1 2 3\nusemtl Material #25\nf 1 2 3\n");
  EXPECT_THAT(mesh.materials, ElementsAre("", "Material #25", "béton €"));
  EXPECT_THAT(mesh.material_indices, ElementsAre(0, 1, 1, 2, 1));
}

TEST(ObjFile, DegenerateAndSelfCrossingFacesKeepTheirPlace) {
  const MeshData mesh = read_obj_text(kObjSquare + "f 1 1 2\nf 1 2 3\nf 2 2 2 2\nf 1 3 2 4\n");
  EXPECT_THAT(areas_of(mesh), ElementsAre(0, 2, 0, 0, testing::_, testing::_));
}

TEST(ObjFile, ConcavePolygonsAreCoveredFromAnyCornerInAnyPlaneAndWinding) {
  std::vector<Outline> outlines = {
      {{0, 0}, {4, 0}, {1, 1}, {0, 4}},                                  // A dart.
      {{4, 0}, {4, 4}, {3, 4}, {3, 1}, {1, 1}, {1, 4}, {0, 4}, {0, 0}},  // A U.
      {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}},  // An L with idle corners.
      // A wall with a window.
      {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}}};
  for (Outline& outline : outlines) {
    for (uint32_t round = 0; round < 6; ++round) {
      std::reverse(outline.begin(), outline.end());
      for (size_t start = 0; start < outline.size(); ++start) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        expect_covered(outline, round % 3);
      }
    }
  }
}

TEST(ObjFile, RandomStarsAreCovered) {
  std::mt19937 random(1);
  for (int corner_count = 5; corner_count < 100; ++corner_count) {
    Outline outline;
    for (int i = 0; i < corner_count; ++i) {
      const double radius = 100.0 + static_cast<double>(random() % 900);
      const double angle_rad = 2 * std::numbers::pi * i / corner_count;
      outline.push_back({static_cast<int>(radius * std::cos(angle_rad)),
                         static_cast<int>(radius * std::sin(angle_rad))});
    }
    expect_covered(outline, 2);
  }
}

TEST(ObjFile, MazesThatTouchThemselvesAreCovered) {
  std::mt19937 random(2);
  for (int maze = 0; maze < 500; ++maze) {
    // Each step pushes an edge out around a free cell, which leaves slits and holes.
    Outline outline = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    std::set<std::array<int, 2>> doubled_centres = {{1, 1}};
    for (int step = 0; step < maze % 50; ++step) {
      const size_t edge = random() % outline.size();
      const auto [u0, v0] = outline[edge];
      const auto [u1, v1] = outline[(edge + 1) % outline.size()];
      const int out_u = v1 - v0;
      const int out_v = u0 - u1;
      if (!doubled_centres.insert({u0 + u1 + out_u, v0 + v1 + out_v}).second) continue;
      outline.insert(outline.begin() + static_cast<ptrdiff_t>(edge) + 1,
                     {{u0 + out_u, v0 + out_v}, {u1 + out_u, v1 + out_v}});
    }
    expect_covered(outline, 2);
  }
}

TEST(ObjFile, AFaceWithoutThreeCornersIsSkipped) {
  EXPECT_THAT(areas_of(read_obj_text(kObjSquare + "f 4 2\nf\nf 1 2 3\nf 3/1\n")), ElementsAre(2));
}

TEST(ObjFile, AStrayByteChangesOnlyTheTextThatHasIt) {
  const MeshData mesh = read_obj_text(
      "# caf\xE9\n" + kObjSquare + "usemtl b\u00E9ton\nf 1 2 3 # \xFF\nusemtl ch\xEAne\nf 1 2 3\n");
  EXPECT_THAT(mesh.materials, ElementsAre("b\u00E9ton", "ch\u00EAne"));
  EXPECT_EQ(decode_text("[\"\xA9\",\"\u00E9\"]", "a", LegacyText::kReadAsWindows1252),
            "[\"\u00A9\",\"\u00E9\"]");
}

TEST(ObjFile, ABadStatementIsRefusedWithItsLine) {
  const std::vector<BadFile> statements = {{"v 1 2x 3", "\"2x\" is not a number"},
                                           {"v 1,5 2 3", "\"1,5\" is not a number; OBJ has"},
                                           {"v 1 2", "a vertex needs three"},
                                           {"v 1 nan 3", "\"nan\" is not a finite"},
                                           {"v 1 2e8 3", "\"2e8\" is not a finite"},
                                           {"v1 2 3", "\"v1\" is not an OBJ statement"},

                                           {"f 0 1 2", "there is no vertex 0"},
                                           {"f 1 2 5", "there is no vertex 5"},
                                           {"f 1 2 -5", "vertex -5 lies before"},
                                           {"f 1 2 3.5", "\"3.5\" is not a vertex"},
                                           {"f 1 2 4294967299", "\"4294967299\" is not a vertex"},
                                           {"surf 0 1 0 1 1 2 3 4", "free-form"}};
  for (const BadFile& bad : statements) {
    EXPECT_THAT(refusal([&] { return read_obj_text(kObjSquare + bad.text + "\nf 1 2 3\n"); }),
                HasSubstr("a.Obj, line 5: " + bad.message));
  }
}

TEST(LevelFile, NoTrianglesAndOtherFormatsAreRefused) {
  EXPECT_THAT(refusal([] { return read_obj_text(kObjSquare); }), HasSubstr("has no triangles"));
  EXPECT_THAT(refusal([] { return read_level("a.fbx"); }), HasSubstr("a.fbx: a level must be"));
}

}  // namespace
}  // namespace salvo
