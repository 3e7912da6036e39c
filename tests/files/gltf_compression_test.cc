#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "tests/files/gltf_sample.h"

namespace salvo {
namespace {

using testing::HasSubstr;

/// Two triangles, of areas 3 and 1.
const std::vector<float> kQuadPoints = {0, 0, 5, 2, 0, 5, 2, 3, 5, 0, 1, 5};
const std::vector<uint32_t> kQuadIndices = {0, 1, 2, 0, 2, 3};

template <class Encode>
std::string meshopt_bytes(Encode encode) {
  std::string bytes(1000, '\0');
  bytes.resize(encode(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()));
  return bytes;
}

GltfSample meshopt_sample(const std::string& index_mode) {
  std::vector<uint32_t> filtered(kQuadPoints.size());
#if MESHOPTIMIZER_VERSION >= 200
  meshopt_encodeFilterExp(filtered.data(), 4, 12, 15, kQuadPoints.data(),
                          meshopt_EncodeExpSharedVector);
#else
  meshopt_encodeFilterExp(filtered.data(), 4, 12, 15, kQuadPoints.data());
#endif
  const std::string points = meshopt_bytes([&](unsigned char* bytes, size_t size) {
    return meshopt_encodeVertexBuffer(bytes, size, filtered.data(), 4, 12);
  });
  const std::string indices = meshopt_bytes([&](unsigned char* bytes, size_t size) {
    return index_mode == "TRIANGLES"
               ? meshopt_encodeIndexBuffer(bytes, size, kQuadIndices.data(), 6)
               : meshopt_encodeIndexSequence(bytes, size, kQuadIndices.data(), 6);
  });

  GltfSample sample;
  const std::string view =
      R"("buffer":1,"byteLength":48,"extensions":{"EXT_meshopt_compression":{)";
  sample.add_view(view + sample.add_bytes(points) +
                  R"(,"count":4,"byteStride":12,"mode":"ATTRIBUTES","filter":"EXPONENTIAL"}})");
  sample.add_view(view + sample.add_bytes(indices) + R"(,"count":6,"byteStride":2,"mode":")" +
                  index_mode + R"("}})");
  sample.arrays["accessors"] = R"({"bufferView":1,"componentType":5126,"count":4,"type":"VEC3"},
                                  {"bufferView":2,"componentType":5123,"count":6,"type":"SCALAR"})";
  sample.set_primitives(R"({"attributes":{"POSITION":0},"indices":1})");
  return sample;
}

GltfSample draco_sample(int method) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (uint32_t face = 0; face < 2; ++face) {
    const auto corner = [&](size_t n) { return &kQuadPoints[3 * kQuadIndices[3 * face + n]]; };
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(face), corner(0), corner(1), corner(2));
  }
  draco::Encoder encoder;
  encoder.SetEncodingMethod(method);
  encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
  draco::EncoderBuffer packed;
  EXPECT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

  GltfSample sample;
  sample.add_view(sample.add_bytes({packed.data(), packed.size()}));
  sample.arrays["accessors"] = R"({"componentType":5126,"count":4,"type":"VEC3"},
                                  {"componentType":5123,"count":6,"type":"SCALAR"})";
  sample.set_primitives(R"({"attributes":{"POSITION":0},"indices":1,"extensions":
      {"KHR_draco_mesh_compression":{"bufferView":1,"attributes":{"POSITION":0}}}})");
  return sample;
}

TEST(GltfMeshopt, BothIndexCodecsAndFilteredPositionsDecode) {
  for (const char* mode : {"TRIANGLES", "INDICES"}) {
    const MeshData mesh = meshopt_sample(mode).read();
    EXPECT_THAT(areas_of(mesh), testing::ElementsAre(3, 1));
    EXPECT_EQ(mesh.positions[0].z, 5);
  }
}

TEST(GltfMeshopt, WhatTheDecoderCannotTakeIsRefused) {
  const std::vector<std::array<std::string_view, 3>> faults = {
      {R"("byteStride":12)", R"("byteStride":13)", "do not go together"},
      {R"("count":6)", R"("count":7)", "do not go together"},
      {R"("count":4)", R"("count":400)", "damaged data"},
      {R"("count":4)", R"("count":40000000)", "too few bytes"},
      {R"("count":4)", R"("count":4000000000)", "more than 4 GiB"},
      {"EXPONENTIAL", "QUATERNION", "does not suit the stride"}};
  for (const auto& [from, to, message] : faults) {
    GltfSample sample = meshopt_sample("TRIANGLES");
    sample.arrays["bufferViews"] = replaced(sample.arrays["bufferViews"], from, to);
    EXPECT_THAT(sample.error(), HasSubstr(message));
  }
}

TEST(GltfDraco, BothMethodsDecode) {
  for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
    // 16 bits over 3 units move a corner by 2.3e-5 at most, and no side is longer than 4.
    const MeshData mesh = draco_sample(method).read();
    EXPECT_THAT(areas_of(mesh), testing::UnorderedElementsAre(testing::FloatNear(3, 2e-4F),
                                                              testing::FloatNear(1, 2e-4F)));
    EXPECT_EQ(mesh.positions[0].z, 5);
  }
}

TEST(GltfDraco, DamagedDataAndAMissingAttributeAreRefused) {
  GltfSample sample = draco_sample(draco::MESH_EDGEBREAKER_ENCODING);
  sample.arrays["meshes"] = replaced(sample.arrays["meshes"], "0}}}", "7}}}");
  EXPECT_THAT(sample.error(), HasSubstr("names no positions"));
  sample.buffer = replaced(sample.buffer, "DRACO", "DRAKE");
  EXPECT_THAT(sample.error(), HasSubstr("KHR_draco_mesh_compression has damaged data"));
}

}  // namespace
}  // namespace salvo
