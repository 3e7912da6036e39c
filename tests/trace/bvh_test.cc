#include <algorithm>

#include "host/bvh/binary_builder.h"
#include "tests/trace/ray_list.h"

namespace salvo::test {
namespace {

MeshView view_without_bvh(const MeshData& data) {
  return {data.positions.data(), data.indices.data(), nullptr, nullptr,
          static_cast<uint32_t>(data.indices.size() / 3)};
}

/// Checks what the builder promises, and returns the most nodes on a path from the root.
uint32_t checked_depth(const MeshData& data, const BvhOptions& options = {}) {
  const MeshView mesh = view_without_bvh(data);
  const BinaryBvh bvh = build_binary_bvh(mesh, options);
  std::vector<uint32_t> depths(bvh.nodes.size(), 1);
  std::vector<bool> is_held(mesh.triangle_count);
  uint32_t largest_leaf = 0;
  for (size_t index = 0; index < bvh.nodes.size(); ++index) {
    const BinaryNode& node = bvh.nodes[index];
    largest_leaf = std::max(largest_leaf, node.triangle_count);
    for (uint32_t at = 0; at < node.triangle_count; ++at) {
      is_held[bvh.triangles[node.first + at]] = true;
    }
    if (!node.is_leaf()) depths[node.first] = depths[node.first + 1] = depths[index] + 1;
  }
  EXPECT_LE(largest_leaf, options.max_leaf_triangles);
  EXPECT_EQ(std::count(is_held.begin(), is_held.end(), false), 0);
  EXPECT_LE(bvh.triangles.size(), mesh.triangle_count + mesh.triangle_count / 2);
  return std::ranges::max(depths);
}

/// Each is within the last, and smaller by the same factor.
MeshData nested_triangles(uint32_t count) {
  MeshData data;
  for (uint32_t index = 0; index < count; ++index) {
    const auto size = static_cast<float>(1e8 * std::pow(1e-26, static_cast<double>(index) / count));
    add_triangle(data, {{size, 0, 0}, {0, size, 0}, {0, 0, size}});
  }
  return data;
}

TEST(Bvh, AMillionEqualTrianglesStayWithinTheDepthLimit) {
  MeshData data{{{0, 0, 0}, {1, 0, 1}, {0, 1, 0}}};
  for (uint32_t corner = 0; corner < 3'000'000; ++corner) data.indices.push_back(corner % 3);
  EXPECT_LE(checked_depth(data), kMaxBvhDepth);
}

TEST(Bvh, NestedTrianglesStayWithinTheDepthLimit) {
  EXPECT_LE(checked_depth(nested_triangles(100'000)), kMaxBvhDepth);
  EXPECT_LE(checked_depth(nested_triangles(3000), {1, 1}), kMaxBvhDepth);
}

TEST(Bvh, SmallLeavesHoldEveryTriangle) {
  EXPECT_LE(checked_depth(random_mesh({}, 10), {3, 1}), kMaxBvhDepth);
  EXPECT_LE(checked_depth(degenerate_mesh(), {3, 1}), kMaxBvhDepth);
}

TEST(Bvh, LongTrianglesAreSplitUnlessThatIsForbidden) {
  const MeshData data = random_mesh({}, 10);
  const MeshView mesh = view_without_bvh(data);
  EXPECT_GT(build_binary_bvh(mesh, {}).triangles.size(), mesh.triangle_count);
  EXPECT_EQ(build_binary_bvh(mesh, {.split_allowance = 0}).triangles.size(), mesh.triangle_count);
}

TEST(Bvh, RaysThatEnterEveryBoxOfADeepBvhFindTheirHits) {
  const auto mesh = std::make_shared<Mesh>(nested_triangles(3000));
  // These start in all the boxes and leave them all without a hit, but for the last.
  RayList rays;
  for (uint32_t ray = 0; ray < 400; ++ray) rays.add({splat(-1e-13F), {-1, -1, -1}}, 1);
  rays.add({splat(1e8F), {-1, -1, -1}});
  on_each_instruction_set([&](Backend& backend) {
    const CastAnswers closest = rays.cast(backend, mesh, false);
    EXPECT_EQ(closest.triangles.back(), 0);
    EXPECT_FLOAT_EQ(closest.distances.back(), 2e8F / std::sqrt(3.0F));
    EXPECT_EQ(std::ranges::count(closest.distances, kMissDistance), 400);
    EXPECT_EQ(std::ranges::count(rays.cast(backend, mesh, true).distances, kMissDistance), 400);
  });
}

TEST(Bvh, EveryRayMissesAnEmptyMeshAndNoMesh) {
  RayList rays;
  for (uint32_t ray = 0; ray < 30; ++ray) rays.add({{}, {1, 0, 0}});
  on_each_instruction_set([&](Backend& backend) {
    for (const SharedMesh& mesh : {SharedMesh{}, std::make_shared<const Mesh>(MeshData{})}) {
      for (const bool any_hit : {false, true}) {
        EXPECT_EQ(std::ranges::count(rays.cast(backend, mesh, any_hit).distances, kMissDistance),
                  30);
      }
    }
  });
}

}  // namespace
}  // namespace salvo::test
