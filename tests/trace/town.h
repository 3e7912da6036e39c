// A small town with a crowd in it: a scene in which every shortcut of sight and assist is tempted.
#pragma once

#include "host/conformance/conformance_scene.h"
#include "host/conformance/seeded_random.h"

namespace salvo::test {

/// Appends a wall of `columns` x `rows` cells in the pose's x and y. `material_at(column, row)`
/// gives each cell's index of material, or kNone for a hole.
template <class MaterialAt>
void add_wall(MeshData& mesh, const Pose& pose, float cell, uint32_t columns, uint32_t rows,
              MaterialAt material_at) {
  for (uint32_t n = 0; n < columns * rows; ++n) {
    const uint32_t column = n % columns;
    const uint32_t row = n / columns;
    const uint32_t material = material_at(column, row);
    if (material == kNone) continue;
    // No two cells share an index, as in a file with texture seams.
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (const auto& [x, y] : {std::pair{0U, 0U}, {1U, 0U}, {1U, 1U}, {0U, 1U}}) {
      const Vec3 corner{static_cast<float>(column + x), static_cast<float>(row + y), 0};
      mesh.positions.push_back(to_world(pose, corner * cell));
    }
    mesh.indices.insert(mesh.indices.end(),
                        {first, first + 1, first + 2, first, first + 2, first + 3});
    mesh.material_indices.insert(mesh.material_indices.end(), 2, material);
  }
}

/// 30 x 30 m about `middle`, with finely cut walls of "stone" that have holes and "glass".
class Town {
 public:
  /// The props are obstacles and volumes of every shape.
  Town(uint64_t seed, Vec3 middle, uint32_t players, uint32_t props);

  [[nodiscard]] const SetupSpec& setup() const { return setup_; }
  [[nodiscard]] SeededRandom& random() { return random_; }
  [[nodiscard]] const std::vector<EntitySpec>& players() const { return players_; }

  /// Everyone takes a step, and now and then a new player takes the place of an old one.
  [[nodiscard]] ConformanceSnapshot next_snapshot();

 private:
  [[nodiscard]] Vec3 draw_place();

  SeededRandom random_;
  Vec3 middle_;
  SetupSpec setup_;
  std::vector<EntitySpec> props_;
  std::vector<EntitySpec> players_;
  uint32_t last_id_ = 0;
  uint32_t tick_ = 0;
};

}  // namespace salvo::test
