#include "bench/gpu/tiled_arena.h"

#include "host/conformance/arena.h"

namespace salvo {

bench::Level make_tiled_arena(uint32_t tiles_a_side) {
  constexpr float kTileMetres = 82;
  constexpr uint32_t kEyesATile = 8;
  const Mesh tile(make_arena());
  MeshData all{.materials = tile.data().materials};
  std::vector<Vec3> eyes;
  SeededRandom random(1);
  for (uint32_t n = 0; n < tiles_a_side * tiles_a_side; ++n) {
    const uint32_t row = n / tiles_a_side;
    const Vec3 shift =
        Vec3{static_cast<float>(n % tiles_a_side), 0, static_cast<float>(row)} * kTileMetres;
    const auto first = static_cast<uint32_t>(all.positions.size());
    for (const Vec3 position : tile.data().positions) all.positions.push_back(position + shift);
    for (const uint32_t index : tile.data().indices) all.indices.push_back(first + index);
    for (const uint32_t index : tile.data().material_indices) all.material_indices.push_back(index);
    for (uint32_t eye = 0; eye < kEyesATile; ++eye) {
      eyes.push_back(find_standing_place(tile, random) + shift + Vec3{0, kPlayerEyeHeight, 0});
    }
  }
  return {"arenas", std::make_shared<const Mesh>(std::move(all)), std::move(eyes)};
}

}  // namespace salvo
