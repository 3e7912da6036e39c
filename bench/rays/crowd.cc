#include "bench/rays/crowd.h"

#include <algorithm>

#include "bench/rays/casting.h"
#include "host/conformance/arena.h"
#include "host/schedule/query_work.h"

namespace salvo::bench {
namespace {

constexpr Vec3 kSkyward{0, 1, 0};

std::vector<Player> place_players(const Level& level, SeededRandom& random) {
  constexpr float kMostDrop = 4;
  std::vector<Player> players;
  for (uint32_t attempt = 0; players.size() < kPlayers; ++attempt) {
    if (attempt == 100 * kPlayers)
      throw std::runtime_error(level.name + " has no room for " + std::to_string(kPlayers));
    const Vec3 start = level.eyes[random.below(level.eyes.size())];
    const Vec3 way = rotate(rotation_about(kSkyward, random.between(0, 360)), Vec3{1, 0, 0});
    const float room = max(clear_distance(*level.mesh, start, way, 5.5F) - 0.5F, 0);
    const Vec3 place = start + way * (room * random.between(0, 1));
    const float drop = clear_distance(*level.mesh, place, -kSkyward, kMostDrop);
    const Vec3 eye = place + kSkyward * (kPlayerEyeHeight + 0.01F - drop);
    const auto is_near = [&](const Player& other) { return length(other.eye - eye) <= 1; };
    if (drop < kMostDrop && std::ranges::none_of(players, is_near))
      players.push_back({eye, 1 + static_cast<uint32_t>(players.size() % 2)});
  }
  return players;
}

}  // namespace

History history_of(std::span<const Player> players, SeededRandom& random,
                   std::span<const SharedEntity> others) {
  const SharedBody body = make_player_body();
  SnapshotSpec snapshots[2] = {{0}, {kTickSeconds}};
  for (uint32_t player = 0; player < players.size(); ++player) {
    const float heading = random.between(0, 360);
    for (uint32_t tick = 0; tick < 2; ++tick) {
      const auto step = static_cast<float>(tick);
      const Quat rotation = rotation_about(kSkyward, heading + 3 * step);
      const Vec3 feet =
          players[player].eye + rotate(rotation, Vec3{0, -kPlayerEyeHeight, -0.1F * step});
      snapshots[tick].entities.push_back(
          std::make_shared<Entity>(EntitySpec{.id = player + 1,
                                              .body = body,
                                              .team = players[player].team,
                                              .pose = {feet, rotation},
                                              .part_moves = stride_moves(heading + 10 * step)}));
    }
  }
  History history;
  for (SnapshotSpec& snapshot : snapshots) {
    snapshot.entities.insert(snapshot.entities.end(), others.begin(), others.end());
    history.append(std::move(snapshot));
  }
  return history;
}

Vec3 chest_of(const Player& player) {
  return player.eye + kPlayerChest - kSkyward * kPlayerEyeHeight;
}

Shot shot_at(Vec3 point, std::span<const Player> players, uint32_t shooter, SeededRandom& random) {
  Shot shot{};
  shot.shooter = shooter + 1;
  shot.team = players[shooter].team;
  shot.origin = players[shooter].eye;
  shot.aim = direction_along(point - shot.origin);
  shot.moment = {0, random.between(0, 1)};
  shot.spread_scale = 1;
  return shot;
}

Crowd::Crowd(const Level& level, Backend& backend, SeededRandom& random)
    : players_(place_players(level, random)),
      visible_enemies_(kPlayers),
      nearest_enemies_(kPlayers) {
  StillScene still({.level = level.mesh}, history_of(players_, random), kTickSeconds / 2);
  SightWork sight(still.scene, {.view_time = kTickSeconds / 2});
  Batch batch;
  (void)sight.take_slice(still.scene, sight.cost_left(), batch);
  backend.run(batch);

  for (uint32_t shooter = 0; shooter < kPlayers; ++shooter) {
    std::vector<uint32_t>& nearest = nearest_enemies_[shooter];
    for (uint32_t other = 1 - shooter % 2; other < kPlayers; other += 2) {
      nearest.push_back(other);
      if (sight.sees(shooter, other) != 0) visible_enemies_[shooter].push_back(other);
    }
    std::ranges::sort(nearest, {}, [&](uint32_t other) {
      return length(players_[other].eye - players_[shooter].eye);
    });
    nearest.resize(5);
  }
}

uint32_t Crowd::draw_target(uint32_t shooter, SeededRandom& random) const {
  const bool is_blind = random.one_in(4) || visible_enemies_[shooter].empty();
  const std::vector<uint32_t>& enemies = (is_blind ? nearest_enemies_ : visible_enemies_)[shooter];
  return enemies[random.below(enemies.size())];
}

SharedEntity Crowd::wall_between(uint32_t shooter, uint32_t target) const {
  static const auto wall = std::make_shared<const Body>(
      std::vector{PartSpec{.shape = box_shape({}, {1.5F, 1.25F, 0.1F}), .role = Role::kObstacle}});
  const Vec3 back = players_[shooter].eye - chest_of(players_[target]);
  const Vec3 middle = chest_of(players_[target]) + back * min(0.7F / length(back), 0.5F);
  const Quat turn = rotation_about(kSkyward, atan2_degrees(back.x, back.z));
  return std::make_shared<const Entity>(
      EntitySpec{.id = kPlayers + 1 + shooter, .body = wall, .pose = {middle, turn}});
}

}  // namespace salvo::bench
