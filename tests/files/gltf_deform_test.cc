#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

#include "tests/files/gltf_sample.h"

namespace salvo {
namespace {

using testing::HasSubstr;

auto are_near(const std::vector<float>& numbers) {
  return testing::Pointwise(testing::FloatNear(1e-5F), numbers);
}

/// Joint 0 is 10 along X. Joint 1 was bound at (0, 1, 0), and has turned a quarter about Z there.
/// The triangle's corners follow the first, both equally, and the second.
GltfSample skinned_sample() {
  GltfSample sample;
  sample.arrays["scenes"] = R"({"nodes":[0,1]})";
  sample.arrays["nodes"] = R"({"mesh":0,"skin":0,"translation":[50,50,50],"scale":[-2,2,2]},
      {"translation":[10,0,0],"children":[2]},{"translation":[-10,1,0],"rotation":[0,0,1,1]})";
  sample.arrays["skins"] = R"({"joints":[1,2],"inverseBindMatrices":1})";
  sample.add_accessor(bytes_of<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,
                                       1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}),
                      5126, 2, "MAT4");
  sample.add_accessor(bytes_of<uint8_t>({0, 9, 9, 9, 0, 1, 9, 9, 1, 9, 9, 9}), 5121, 3, "VEC4");
  sample.add_accessor(bytes_of<float>({1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0}), 5126, 3, "VEC4");
  sample.set_primitives(R"({"attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3}})");
  return sample;
}

// The middle corner is halfway between (11, 0, 0) and (1, 2, 0).
const std::vector<float> kSkinnedCorners = {10, 0, 0, 6, 1, 0, -1, 1, 0};

TEST(GltfSkin, JointsPlaceTheMeshAndItsOwnNodeDoesNot) {
  GltfSample sample = skinned_sample();
  EXPECT_THAT(corners_of(sample.read()), are_near(kSkinnedCorners));
  sample.arrays["scenes"] = R"({"nodes":[0]})";
  EXPECT_THAT(corners_of(sample.read()), are_near(kSkinnedCorners)) << "joints outside the scene";
}

TEST(GltfSkin, SetsOfQuantizedWeightsAreAddedAndNormalized) {
  GltfSample sample = skinned_sample();
  sample.add_accessor(bytes_of<uint8_t>({255, 0, 0, 0, 127, 0, 0, 0, 0, 0, 0, 0}), 5121, 3, "VEC4");
  sample.add_accessor(bytes_of<uint16_t>({0, 0, 0, 0, 0, 127 * 257, 0, 0, 65535, 0, 0, 0}), 5123, 3,
                      "VEC4");
  sample.arrays["accessors"] = replaced(sample.arrays["accessors"], R"("componentType":5123)",
                                        R"("normalized":true,"componentType":5123)");
  sample.arrays["accessors"] = replaced(sample.arrays["accessors"], R"("bufferView":4)",
                                        R"("normalized":true,"bufferView":4)");
  sample.set_primitives(
      R"({"attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":4,"JOINTS_1":2,"WEIGHTS_1":5}})");
  EXPECT_THAT(corners_of(sample.read()), are_near(kSkinnedCorners));
}

TEST(GltfSkin, ABindPoseKeepsEveryBitOfItsPositions) {
  GltfSample sample = skinned_sample();
  sample.arrays["nodes"] =
      R"({"mesh":0,"skin":0},{"translation":[1e-6,0,0]},{"translation":[0,1.000001,0]})";
  EXPECT_EQ(corners_of(sample.read()), corners_of(GltfSample().read()));
}

TEST(GltfSkin, MirroringJointsKeepATrianglesFacing) {
  GltfSample sample = skinned_sample();
  sample.arrays["nodes"] =
      R"({"mesh":0,"skin":0},{"scale":[-1,1,1],"children":[2]},{"translation":[0,1,0]})";
  EXPECT_THAT(areas_of(sample.read()), testing::ElementsAre(1));
}

TEST(GltfSkin, DracoHoldsJointsAndWeights) {
  const std::array<float, 9> points = {0, 0, 0, 1, 0, 0, 0, 2, 0};
  const std::array<uint8_t, 12> joints = {0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0};
  const std::array<float, 12> weights = {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0};
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const auto add = [&](auto kind, draco::DataType type, const auto& values) {
    const size_t width = values.size() / 3;
    builder.SetAttributeValuesForFace(builder.AddAttribute(kind, static_cast<int8_t>(width), type),
                                      draco::FaceIndex(0), values.data(), &values[width],
                                      &values[2 * width]);
  };
  add(draco::GeometryAttribute::POSITION, draco::DT_FLOAT32, points);
  add(draco::GeometryAttribute::GENERIC, draco::DT_UINT8, joints);
  add(draco::GeometryAttribute::GENERIC, draco::DT_FLOAT32, weights);
  draco::Encoder encoder;
  encoder.SetEncodingMethod(draco::MESH_SEQUENTIAL_ENCODING);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

  GltfSample sample = skinned_sample();
  sample.add_view(sample.add_bytes({packed.data(), packed.size()}));
  sample.append("accessors", R"({"componentType":5126,"count":3,"type":"VEC4"})");
  sample.set_primitives(R"({"attributes":{"POSITION":0,"JOINTS_0":4,"WEIGHTS_0":4},"extensions":
      {"KHR_draco_mesh_compression":{"bufferView":4,"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2}}}})");
  EXPECT_THAT(corners_of(sample.read()), are_near(kSkinnedCorners));
}

TEST(GltfSkin, ABrokenSkinIsRefusedWithItsPlace) {
  const std::vector<std::array<std::string, 4>> faults = {
      {"skins", "[1,2]", "[1]", "JOINTS_0 names joint 1, but the skin has 1"},
      {"skins", "[1,2]", "[1,2,2]", "inverseBindMatrices has 2 matrices for 3 joints"},
      {"skins", "[1,2]", "[1,7]", "skins[0].joints[1] is 7"},
      {"nodes", R"("skin":0)", R"("skin":3)", "nodes[0].skin is 3"},
      {"nodes", R"("rotation")", R"("children":[1],"rotation")", "is in a cycle"},
      {"meshes", R"(,"WEIGHTS_0":3)", "", "WEIGHTS_0 is missing"},
      {"accessors", R"(3,"type":"VEC4")", R"(2,"type":"VEC4")", "JOINTS_0 has fewer elements"}};
  for (const auto& [array, from, to, message] : faults) {
    GltfSample sample = skinned_sample();
    sample.arrays["scenes"] = R"({"nodes":[0]})";
    sample.arrays[array] = replaced(sample.arrays[array], from, to);
    EXPECT_THAT(sample.error(), HasSubstr(message));
  }
}

TEST(GltfMorph, ANodesWeightsReplaceItsMeshsAndSparseTargetsMoveSomeVertices) {
  GltfSample sample;
  sample.add_accessor(bytes_of<float>({0, 0, 4, 0, 0, 4, 0, 0, 4}), 5126, 3, "VEC3");
  sample.add_view(sample.add_bytes(bytes_of<uint8_t>({2})));
  sample.add_view(sample.add_bytes(bytes_of<float>({0, 1, 0})));
  sample.append("accessors", R"({"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":1,
      "indices":{"bufferView":2,"componentType":5121},"values":{"bufferView":3}}})");
  sample.arrays["meshes"] = R"({"weights":[0.5,0,1],"primitives":[{"attributes":{"POSITION":0},
      "targets":[{"POSITION":1},{"POSITION":2},{"NORMAL":1}]}]})";
  sample.arrays["scenes"] = R"({"nodes":[0,1]})";
  sample.arrays["nodes"] = R"({"mesh":0},{"mesh":0,"weights":[-1,3,0],"scale":[2,2,2]})";
  EXPECT_THAT(corners_of(sample.read()),
              are_near({0, 0, 2, 1, 0, 2, 0, 2, 2, 0, 0, -8, 2, 0, -8, 0, 10, -8}));
}

TEST(GltfMorph, ComesBeforeSkinning) {
  GltfSample sample = skinned_sample();
  sample.add_accessor(bytes_of<float>({0, 0, 0, 0, 0, 0, 0, 3, 0}), 5126, 3, "VEC3");
  sample.arrays["meshes"] =
      replaced(sample.arrays["meshes"], "}}]", R"(},"targets":[{"POSITION":4}]}],"weights":[1])");
  EXPECT_THAT(corners_of(sample.read()), are_near({10, 0, 0, 6, 1, 0, -4, 1, 0}));
}

}  // namespace
}  // namespace salvo
