// Two teams of animated players on a level, and the shots that they fire at each other.
#pragma once

#include "bench/levels/level.h"
#include "host/conformance/seeded_random.h"
#include "host/pipeline/backend.h"

namespace salvo::bench {

inline constexpr uint32_t kPlayers = 100;
inline constexpr double kTickSeconds = 1.0 / 64;

struct Player {
  Vec3 eye;
  uint32_t team;
};

/// Two snapshots a tick apart, between which every player walks, turns and swings its limbs. A
/// player's id is its index plus one. `others` have higher ids, and stand still.
[[nodiscard]] History history_of(std::span<const Player> players, SeededRandom& random,
                                 std::span<const SharedEntity> others = {});

[[nodiscard]] Vec3 chest_of(const Player& player);

/// From a player's eye toward a point, at a moment of its own.
[[nodiscard]] Shot shot_at(Vec3 point, std::span<const Player> players, uint32_t shooter,
                           SeededRandom& random);

/// The scene whose GPU work bench/gpu/gpu_counts.py counts.
class Crowd {
 public:
  /// Players stand on the floor, up to 5 m from an eye point and at least 1 m apart.
  Crowd(const Level& level, Backend& backend, SeededRandom& random);

  [[nodiscard]] std::span<const Player> players() const { return players_; }

  /// Three times of four an enemy in sight, and otherwise one of the five nearest.
  [[nodiscard]] uint32_t draw_target(uint32_t shooter, SeededRandom& random) const;

  /// A wall of 3 x 2.5 m, just in front of the target as the shooter sees it.
  [[nodiscard]] SharedEntity wall_between(uint32_t shooter, uint32_t target) const;

 private:
  std::vector<Player> players_;
  // For each player.
  std::vector<std::vector<uint32_t>> visible_enemies_;
  std::vector<std::vector<uint32_t>> nearest_enemies_;
};

}  // namespace salvo::bench
