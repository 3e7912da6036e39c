// Time and memory to build a level's BVH, and how both grow with ten times the triangles.
#include <cstdio>

#include "bench/rays/embree_peer.h"
#include "bench/rays/reports.h"
#include "bench/rays/turns.h"

namespace salvo::bench {
namespace {

constexpr uint32_t kBuildTurns = 5;
constexpr uint32_t kTiles = 10;

/// Copies side by side, in two rows.
MeshData tiled(const Mesh& mesh) {
  const Vec3 size = mesh.bounds().high - mesh.bounds().low;
  MeshData tiles;
  tiles.materials = mesh.data().materials;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    const uint32_t column = tile / 2;
    const Vec3 shift{size.x * static_cast<float>(column), 0, size.z * static_cast<float>(tile % 2)};
    const auto first = static_cast<uint32_t>(tiles.positions.size());
    for (const Vec3 position : mesh.data().positions) tiles.positions.push_back(position + shift);
    for (const uint32_t index : mesh.data().indices) tiles.indices.push_back(first + index);
    for (const uint32_t index : mesh.data().material_indices)
      tiles.material_indices.push_back(index);
  }
  return tiles;
}

/// Builds with both, and keeps the sizes.
struct BuildRace {
  const MeshData* data;
  size_t salvo_bytes = 0;
  size_t embree_bytes = 0;

  void enter(EmbreePeer& peer, std::vector<Contender>& contenders) {
    contenders.emplace_back([this](uint32_t /*turn*/) { salvo_bytes = Mesh(*data).bytes(); });
    contenders.emplace_back([this, &peer](uint32_t /*turn*/) {
      peer.build(*data);
      embree_bytes = peer.bvh_bytes() + sizeof(Vec3) * data->positions.size() +
                     sizeof(uint32_t) * data->indices.size();
    });
  }

  void print(const std::string& name, double salvo_seconds, double embree_seconds,
             double patch_seconds) const {
    const size_t triangles = data->indices.size() / 3;
    std::printf("%-16s %9zu %9.1f %9.1f %6.2f %12zu %12zu %11.1f\n", name.c_str(), triangles,
                1e3 * salvo_seconds, 1e3 * embree_seconds, salvo_seconds / embree_seconds,
                salvo_bytes / triangles, embree_bytes / triangles, 1e3 * patch_seconds);
  }
};

}  // namespace

void report_builds(std::span<const Level> levels, const Settings& settings) {
  std::printf("Builds; bytes are for each triangle, with vertices and indices\n");
  std::printf("%-16s %9s %9s %9s %6s %12s %12s %11s\n", "level", "triangles", "Salvo ms",
              "Embree ms", "ratio", "Salvo bytes", "Embree bytes", "patches ms");
  for (const Level& level : levels) {
    const Mesh tiled_mesh(tiled(*level.mesh));
    EmbreePeer peers[] = {EmbreePeer(settings.set), EmbreePeer(settings.set)};
    BuildRace one{&level.mesh->data()};
    BuildRace ten{&tiled_mesh.data()};
    std::vector<Contender> contenders;
    one.enter(peers[0], contenders);
    ten.enter(peers[1], contenders);
    for (const Mesh* mesh : {level.mesh.get(), &tiled_mesh})
      contenders.emplace_back([mesh](uint32_t /*turn*/) { (void)Patches(mesh->view()); });
    const std::vector<double> times = time_in_turns(contenders, kBuildTurns);
    one.print(level.name, times[0], times[1], times[4]);
    ten.print(level.name + " x 10", times[2], times[3], times[5]);
    const auto growth = [](size_t from, size_t to) {
      return static_cast<double>(to) / static_cast<double>(from);
    };
    std::printf("%-26s %8.1fx %8.1fx %18.1fx %11.1fx\n", "  growth", times[2] / times[0],
                times[3] / times[1], growth(one.salvo_bytes, ten.salvo_bytes),
                growth(one.embree_bytes, ten.embree_bytes));
  }
}

}  // namespace salvo::bench
