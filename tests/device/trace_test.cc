// The compact BVH and the trace kernel, against a search of all triangles.
#include <algorithm>
#include <bit>

#include "tests/device/fixture.h"

namespace salvo {
namespace {

/// Rays of six numbers each.
using RayNumbers = std::vector<float>;

void add_ray(RayNumbers& rays, Vec3 origin, Vec3 direction) {
  if (is_zero(direction)) direction = {1, 0, 0};
  rays.insert(rays.end(), {origin.x, origin.y, origin.z, direction.x, direction.y, direction.z});
}

void add_triangle(MeshData& mesh, const Triangle& triangle) {
  for (const Vec3& corner : {triangle.a, triangle.b, triangle.c}) {
    mesh.indices.push_back(static_cast<uint32_t>(mesh.positions.size()));
    mesh.positions.push_back(corner);
  }
}

/// Each ray's distance, as bits, and triangle.
std::vector<std::pair<uint32_t, uint32_t>> cast_rays(Backend& backend, const SharedMesh& level,
                                                     const RayNumbers& rays, bool any_hit) {
  Scene scene(std::make_shared<const Setup>(SetupSpec{.level = level}));
  const CastQuery query{scene.moment_at(Instant{}), {}, 0, kMaxDistance, any_hit};
  const size_t count = rays.size() / 6;
  std::vector<float> distances(count);
  std::vector<float> normals(3 * count);
  std::vector<uint32_t> entities(count);
  std::vector<uint32_t> parts(count);
  std::vector<uint32_t> triangles(count);
  const CastColumns columns{rays.data(),  nullptr,          distances.data(), entities.data(),
                            parts.data(), triangles.data(), normals.data()};
  backend.run({.casts = {{&scene, query, columns, static_cast<uint32_t>(count)}}});
  std::vector<std::pair<uint32_t, uint32_t>> hits(count);
  for (size_t ray = 0; ray < count; ++ray) {
    hits[ray] = {std::bit_cast<uint32_t>(distances[ray]), triangles[ray]};
  }
  return hits;
}

RayNumbers hard_rays(const Mesh& mesh, uint32_t rounds) {
  SeededRandom random(mesh.view().triangle_count);
  const float size = max_abs(half_extents(mesh.bounds()));
  RayNumbers rays;
  for (uint32_t round = 0; round < rounds; ++round) {
    const auto [a, b, c] = triangle_of(mesh.view(), random.below(mesh.view().triangle_count));
    const Vec3 near = center(mesh.bounds()) + random.within(size);
    const Vec3 far = a + random.direction() * min(size * 1e4F, 1e7F);
    const Vec3 on_edge = lerp(a, b, random.between(0, 1));
    const Vec3 in_plane = lerp(c, on_edge, random.between(1, 3));
    const Vec3 axis = along_axis(round % 3, round % 2 == 0 ? 1 : -1);
    add_ray(rays, near, random.direction());
    add_ray(rays, near, a - near);
    add_ray(rays, near, on_edge - near);
    add_ray(rays, far, b - far);
    add_ray(rays, c - axis * size, axis);
    add_ray(rays, in_plane, c - in_plane);
    add_ray(rays, a, b - a);
    add_ray(rays, on_edge, random.direction());
  }
  return rays;
}

/// Triangles of very different sizes.
MeshData random_soup(uint32_t count, Vec3 middle, float size) {
  SeededRandom random(count);
  MeshData mesh;
  for (uint32_t n = 0; n < count; ++n) {
    const Vec3 at = middle + random.within(size);
    const float reach = size / static_cast<float>(1U << random.below(10));
    add_triangle(mesh, {at, at + random.within(reach), at + random.within(reach)});
  }
  return mesh;
}

/// Points, lines, copies of one triangle, and a flat floor.
MeshData degenerate_soup() {
  SeededRandom random(1);
  MeshData mesh;
  for (uint32_t n = 0; n < 60; ++n) {
    const Vec3 a = random.within(4);
    const Vec3 b = random.within(4);
    const Vec3 cell{floorf(a.x), 0, floorf(a.z)};
    add_triangle(mesh, {a, a, a});
    add_triangle(mesh, {a, b, lerp(a, b, 0.5F)});
    add_triangle(mesh, {{0, 1, 0}, {1, 2, 0}, {0, 2, 1}});
    add_triangle(mesh, {cell, cell + Vec3{1, 0, 0}, cell + Vec3{0, 0, 1}});
  }
  return mesh;
}

/// Each triangle is larger than all before it together, which makes the deepest BVH.
MeshData telescope() {
  MeshData mesh;
  for (int exponent = -70; exponent < 22; ++exponent) {
    const float size = std::ldexp(1.0F, exponent);
    add_triangle(mesh, {{size, 0, 0}, {size, size, 0}, {size, 0, size}});
  }
  return mesh;
}

/// A lumpy ball without holes, which is nowhere nearer than 4 m to its middle.
MeshData closed_ball(Vec3 middle) {
  constexpr uint32_t kRings = 12;
  constexpr uint32_t kSides = 24;
  SeededRandom random(2);
  MeshData mesh;
  for (uint32_t ring = 0; ring <= kRings; ++ring) {
    const SinCos down = sincos_degrees(180.0F * static_cast<float>(ring) / kRings);
    for (uint32_t side = 0; side < kSides; ++side) {
      const SinCos round = sincos_degrees(360.0F * static_cast<float>(side) / kSides);
      const Vec3 out{down.sin * round.cos, down.cos, down.sin * round.sin};
      mesh.positions.push_back(middle + out * random.between(5, 5.1F));
    }
  }
  const auto at = [](uint32_t ring, uint32_t side) {
    return ring * kSides + (ring % kRings == 0 ? 0 : side % kSides);
  };
  for (uint32_t ring = 0; ring < kRings; ++ring) {
    for (uint32_t side = 0; side < kSides; ++side) {
      mesh.indices.insert(mesh.indices.end(),
                          {at(ring, side), at(ring + 1, side), at(ring + 1, side + 1),
                           at(ring, side), at(ring + 1, side + 1), at(ring, side + 1)});
    }
  }
  return mesh;
}

class Tracing : public OnDevice {
 protected:
  void expect_all_triangles_agree(MeshData data) {
    const auto mesh = std::make_shared<const Mesh>(std::move(data));
    const RayNumbers rays = hard_rays(*mesh, sized(500, 250));
    DeviceBackend backend(make_device(), {kBlockForEachArray});
    ReferenceBackend all_triangles(intersect_all_triangles);
    for (const bool any_hit : {false, true}) {
      const auto hits = cast_rays(backend, mesh, rays, any_hit);
      const auto expected = cast_rays(all_triangles, mesh, rays, any_hit);
      for (size_t ray = 0; ray < hits.size(); ++ray) {
        ASSERT_EQ(hits[ray], expected[ray]) << "ray " << ray << ", any_hit " << any_hit;
      }
    }
  }
};

TEST_P(Tracing, EqualsASearchOfAllTrianglesInTheArena) { expect_all_triangles_agree(make_arena()); }

TEST_P(Tracing, EqualsASearchOfAllTrianglesOnRandomMeshesOfAnySizeAndPlace) {
  expect_all_triangles_agree(random_soup(1, {}, 1));
  expect_all_triangles_agree(random_soup(600, {}, 30));
  expect_all_triangles_agree(random_soup(200, {2000, -2000, 2000}, 0.5F));
  expect_all_triangles_agree(random_soup(100, {}, 1e-6F));
  expect_all_triangles_agree(random_soup(101, {}, 2e7F));
}

TEST_P(Tracing, EqualsASearchOfAllTrianglesOnDegenerateMeshes) {
  expect_all_triangles_agree(degenerate_soup());
  expect_all_triangles_agree(telescope());
  expect_all_triangles_agree(random_soup(20, {}, 0));
}

TEST_P(Tracing, LetsNoRayOutOfAClosedMeshThroughAnEdgeOrCorner) {
  DeviceBackend backend(make_device());
  for (const Vec3 middle : {Vec3{}, Vec3{2000, 0, -2000}}) {
    const auto ball = std::make_shared<const Mesh>(closed_ball(middle));
    SeededRandom random(3);
    RayNumbers rays;
    for (uint32_t n = 0; n < sized(100000, 20000); ++n) {
      const auto [a, b, c] = triangle_of(ball->view(), random.below(ball->view().triangle_count));
      const Vec3 origin = middle + random.within(2);
      const Vec3 targets[] = {a, lerp(a, b, random.between(0, 1)),
                              lerp(b, c, random.between(0, 1))};
      add_ray(rays, origin, targets[n % 3] - origin);
    }
    for (const bool any_hit : {false, true}) {
      const auto is_miss = [](auto hit) { return std::bit_cast<float>(hit.first) < 0; };
      EXPECT_EQ(std::ranges::count_if(cast_rays(backend, ball, rays, any_hit), is_miss), 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Host, Tracing, testing::Values(Where::kHost));
INSTANTIATE_TEST_SUITE_P(Cuda, Tracing, testing::Values(Where::kCuda));

}  // namespace
}  // namespace salvo
