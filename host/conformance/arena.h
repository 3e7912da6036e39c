// A level and a player of our own, for the demo, self-checks and load. Metres, with Y up.
#pragma once

#include "host/conformance/seeded_random.h"
#include "host/scene/body.h"

namespace salvo {

/// Appends a closed box of twelve triangles.
void add_box(MeshData& mesh, const Pose& pose, Vec3 half_extents, const std::string& material);

/// A walled yard of 80 x 80 m, with "stone", "wood", "glass" and "leaves".
[[nodiscard]] MeshData make_arena();

/// Seventeen hitboxes, standing on the origin and facing -Z. The head is part 0.
[[nodiscard]] SharedBody make_player_body();

/// For each of its parts: "head", "chest", "left shin".
[[nodiscard]] std::vector<std::string> player_part_names();

inline constexpr float kPlayerEyeHeight = 1.65F;
inline constexpr Vec3 kPlayerChest{0, 1.3F, 0};

/// The player's part moves at one point of a stride, which repeats every 360 degrees.
[[nodiscard]] std::vector<Pose> stride_moves(float phase_degrees);

/// A place on a floor with room to stand; anywhere in the level's bounds if none can be found.
[[nodiscard]] Vec3 find_standing_place(const Mesh& level, SeededRandom& random);

/// How far a ray gets through the level, up to `limit`.
[[nodiscard]] float clear_distance(const Mesh& level, Vec3 origin, Vec3 direction, float limit);

/// A point up to `limit` away from which `target` can be seen, at about its height.
[[nodiscard]] Vec3 find_vantage(const Mesh& level, Vec3 target, float limit, SeededRandom& random);

}  // namespace salvo
