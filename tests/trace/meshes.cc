#include "tests/trace/meshes.h"

namespace salvo::test {

void add_triangle(MeshData& mesh, const Triangle& triangle) {
  for (const Vec3 point : {triangle.a, triangle.b, triangle.c}) {
    mesh.indices.push_back(static_cast<uint32_t>(mesh.positions.size()));
    mesh.positions.push_back(point);
  }
}

MeshData closed_mesh(Vec3 middle) {
  constexpr uint32_t kRings = 15;
  constexpr uint32_t kSides = 30;
  SeededRandom random(1);
  MeshData mesh;
  mesh.positions = {middle + Vec3{0, 9, 0}, middle - Vec3{0, 9, 0}};
  for (uint32_t ring = 1; ring <= kRings; ++ring) {
    const SinCos down = sincos_degrees(180 * static_cast<float>(ring) / (kRings + 1));
    for (uint32_t side = 0; side < kSides; ++side) {
      const SinCos around = sincos_degrees(360 * static_cast<float>(side) / kSides);
      const Vec3 outward{down.sin * around.cos, down.cos, down.sin * around.sin};
      mesh.positions.push_back(middle + outward * random.between(8, 10));
    }
  }
  const auto at = [](uint32_t ring, uint32_t side) -> uint32_t {
    if (ring == 0) return 0;
    return ring > kRings ? 1 : 2 + (ring - 1) * kSides + side % kSides;
  };
  for (uint32_t ring = 1; ring <= kRings; ++ring) {
    for (uint32_t side = 0; side < kSides; ++side) {
      mesh.indices.insert(mesh.indices.end(),
                          {at(ring, side), at(ring - 1, side), at(ring, side + 1), at(ring, side),
                           at(ring, side + 1), at(ring + 1, side + 1)});
    }
  }
  return mesh;
}

MeshData random_mesh(Vec3 middle, float size) {
  SeededRandom random(2);
  MeshData mesh;
  for (uint32_t index = 0; index < 600; ++index) {
    const Vec3 a = middle + random.within(size);
    const float reach = index % 12 == 0 ? size : size / 12;
    add_triangle(mesh, {a, a + random.within(reach), a + random.within(reach)});
  }
  return mesh;
}

MeshData grid_mesh(Vec3 middle) {
  SeededRandom random(3);
  MeshData mesh;
  const auto step = [&](uint32_t least) { return static_cast<float>(least + random.below(8)); };
  for (uint32_t index = 0; index < 300; ++index) {
    const Vec3 a = middle + Vec3{step(0), step(0), step(0)} * 2;
    const Vec3 along = along_axis(index % 3, step(1));
    const Vec3 across = along_axis((index + 1) % 3, step(1) / 4);
    add_triangle(mesh, {a, a + along, a + along + across});
    add_triangle(mesh, {a, a + along + across, a + across});
  }
  return mesh;
}

MeshData degenerate_mesh() {
  SeededRandom random(4);
  MeshData mesh;
  for (uint32_t index = 0; index < 70; ++index) {
    const Triangle any{random.within(5), random.within(5), random.within(5)};
    const auto flat = [](Vec3 point) { return Vec3{point.x, 0, point.z}; };
    add_triangle(mesh, {any.a, any.a, any.a});
    add_triangle(mesh, {any.a, any.b, any.b});
    add_triangle(mesh, {any.a, any.c, lerp(any.a, any.c, 0.3F)});
    add_triangle(mesh, {any.b, any.c, any.c + random.within(1e-5F)});
    add_triangle(mesh, {any.a * 1e-9F, any.b * 1e-9F, any.c * 1e-9F});
    add_triangle(mesh, {flat(any.a), flat(any.b), flat(any.c)});
    add_triangle(mesh, {{1, 2, 3}, {4, 2, 1}, {0, 5, 1}});
  }
  return mesh;
}

Vec3 point_on_edge(const MeshView& mesh, SeededRandom& random) {
  return point_on_edge(triangle_of(mesh, random.below(mesh.triangle_count)), random);
}

Vec3 point_on_edge(const Triangle& triangle, SeededRandom& random) {
  const Vec3 corners[] = {triangle.a, triangle.b, triangle.c};
  const uint32_t from = random.below(3);
  if (random.one_in(3)) return corners[from];
  return lerp(corners[from], corners[(from + 1) % 3], random.between(0, 1));
}

std::vector<Aim> hard_aims(const Mesh& mesh, uint32_t count) {
  SeededRandom random(5);
  const float near = min(3, length(half_extents(mesh.bounds())) / 4);
  std::vector<Aim> aims;
  while (aims.size() < count) {
    const auto aim_from = [&](Vec3 offset) {
      const Vec3 target = point_on_edge(mesh.view(), random);
      const Vec3 origin = target + offset;
      aims.push_back({origin, direction_along(target - origin)});
    };
    aims.push_back({point_on_edge(mesh.view(), random) + splat(near), random.direction()});
    aim_from(random.within(near));
    const uint32_t axis = random.below(3);
    aim_from(along_axis(axis, random.between(-near, near)));
    aim_from(random.direction() * (300 * near));

    const Triangle triangle = triangle_of(mesh.view(), random.below(mesh.view().triangle_count));
    const auto in_plane = [&](float low, float high) {
      const Vec3 on_line = lerp(triangle.a, triangle.b, random.between(low, high));
      return lerp(on_line, triangle.c, random.between(low, high));
    };
    const Vec3 outside = in_plane(-2, 3);
    aims.push_back({outside, direction_along(in_plane(0, 1) - outside)});
    aims.push_back({in_plane(0, 1), random.direction()});
  }
  return aims;
}

}  // namespace salvo::test
