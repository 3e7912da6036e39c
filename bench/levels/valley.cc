#include "bench/levels/valley.h"

#include "host/conformance/arena.h"

namespace salvo::bench {
namespace {

void add_ground(MeshData& mesh) {
  constexpr uint32_t kCells = 128;
  const auto line_at = [](uint32_t n) {
    return (2 * static_cast<float>(n) / kCells - 1) * kValleyHalfSize;
  };
  for (uint32_t row = 0; row <= kCells; ++row) {
    for (uint32_t column = 0; column <= kCells; ++column) {
      const float x = line_at(column);
      const float z = line_at(row);
      const auto corner = static_cast<uint32_t>(mesh.positions.size());
      mesh.positions.push_back({x, valley_height(x, z), z});
      if (row == kCells || column == kCells) continue;
      const uint32_t next_row = corner + kCells + 1;
      mesh.indices.insert(mesh.indices.end(),
                          {corner, next_row, corner + 1, corner + 1, next_row, next_row + 1});
    }
  }
  mesh.materials = {"earth"};
  mesh.material_indices.resize(mesh.indices.size() / 3);
}

}  // namespace

float valley_height(float x, float z) {
  const auto wave = [](float degrees) { return sincos_degrees(degrees).sin; };
  return 0.0008F * (x * x + z * z) + 2 * wave(3 * x) * wave(4 * z) + 0.4F * wave(13 * x + 9 * z);
}

MeshData make_valley() {
  MeshData mesh;
  add_ground(mesh);
  SeededRandom random(1);
  const auto draw_spot = [&] {
    const Vec3 place = random.within(kValleyHalfSize - 4);
    return Pose{{place.x, valley_height(place.x, place.z), place.z},
                rotation_about({0, 1, 0}, random.between(0, 90))};
  };
  for (int hut = 0; hut < 40; ++hut) add_box(mesh, draw_spot(), {4, 3, 3}, "stone");
  for (int tree = 0; tree < 600; ++tree) {
    const Pose spot = draw_spot();
    add_box(mesh, spot, {0.2F, 6, 0.2F}, "wood");
    for (int bough = 0; bough < 4; ++bough) {
      add_box(mesh, {spot.position + Vec3{0, 6, 0} + random.within(1), random.rotation(180)},
              {1.2F, 0.3F, 0.8F}, "wood");
    }
  }
  return mesh;
}

}  // namespace salvo::bench
