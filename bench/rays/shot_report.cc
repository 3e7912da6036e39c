// Whole shotgun shots among moving players, against casting the same rays at the level alone.
#include <cstdio>

#include "bench/rays/casting.h"
#include "bench/rays/reports.h"
#include "bench/rays/turns.h"
#include "host/conformance/arena.h"
#include "host/span.h"

namespace salvo::bench {
namespace {

constexpr uint32_t kPlayers = 100;
constexpr double kTickSeconds = 1.0 / 64;

WeaponSpec shotgun() {
  WeaponSpec weapon;
  weapon.view = {.range = kShotgunRange, .damage = 10, .pellets = kShotgunPellets};
  weapon.view.spread = kShotgunSpread;
  weapon.view.recoil = {.enabled = true,
                        .top_degrees = 3,
                        .bottom_degrees = 2,
                        .left_degrees = -0.5F,
                        .right_degrees = 0.5F,
                        .side_degrees = 2.5F};
  weapon.view.recoil.recovery_seconds = 0.3F;
  weapon.falloff = {{10, 1}, {40, 0.25F}};
  return weapon;
}

/// Two snapshots, between which every player walks, turns and swings its limbs.
History players_at(std::span<const Vec3> eyes, SeededRandom& random) {
  const SharedBody body = make_player_body();
  SnapshotSpec snapshots[2] = {{0}, {kTickSeconds}};
  for (uint32_t player = 0; player < eyes.size(); ++player) {
    const float heading = random.between(0, 360);
    for (uint32_t tick = 0; tick < 2; ++tick) {
      const auto step = static_cast<float>(tick);
      const Quat rotation = rotation_about({0, 1, 0}, heading + 3 * step);
      const Vec3 feet = eyes[player] + rotate(rotation, Vec3{0, -kPlayerEyeHeight, -0.1F * step});
      snapshots[tick].entities.push_back(
          std::make_shared<Entity>(EntitySpec{.id = player + 1,
                                              .body = body,
                                              .pose = {feet, rotation},
                                              .part_moves = stride_moves(heading + 10 * step)}));
    }
  }
  History history;
  for (SnapshotSpec& snapshot : snapshots) history.append(std::move(snapshot));
  return history;
}

/// Each is from one player's eye at another's chest, at a moment of its own.
std::vector<Shot> make_shots(std::span<const Vec3> eyes, uint32_t count, SeededRandom& random) {
  std::vector<Shot> shots(count);
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t shooter = random.below(kPlayers);
    const Vec3 target = eyes[(shooter + 1 + random.below(kPlayers - 1)) % kPlayers];
    Shot& shot = shots[index];
    shot.id = index;
    shot.shooter = shooter + 1;
    shot.origin = eyes[shooter];
    shot.aim = direction_along(target + kPlayerChest - Vec3{0, kPlayerEyeHeight, 0} - shot.origin);
    shot.moment = {0, random.between(0, 1)};
    shot.spread_scale = 1;
    shot.length = kShotgunRange;
  }
  return shots;
}

void report_level_shots(const Level& level, Backend& backend, uint32_t turn_shots) {
  SeededRandom random(1);
  std::vector<Vec3> eyes(kPlayers);
  for (Vec3& eye : eyes) eye = draw_place(level, random);
  const StillScene match({.level = level.mesh, .weapons = {{"shotgun", shotgun()}}},
                         players_at(eyes, random), kTickSeconds / 2);
  const StillScene bare({.level = level.mesh});
  const std::vector<Shot> shots = make_shots(eyes, turn_shots * kTurns, random);

  FireOutput output;
  backend.run({.fires = {{&match.scene, span_of(shots), Detail::kRays, &output}}});
  const double harmful = static_cast<double>(std::ranges::count_if(
      output.shots, [](const ShotOutcome& outcome) { return outcome.damage_count != 0; }));
  Workload rays{"pellets", kShotgunPellets, false};
  for (size_t ray = 0; ray < output.rays.size(); ++ray) {
    rays.add({shots[ray / kShotgunPellets].origin, 0, output.rays[ray].direction, kShotgunRange});
  }

  Answers answers(rays.size());
  const auto cast_on = [&](const StillScene& still) -> Contender {
    return [&](uint32_t turn) { still.cast(backend, rays, slice_of(rays, turn, kTurns), answers); };
  };
  const auto fire_for = [&](Detail detail) -> Contender {
    return [&, detail](uint32_t turn) {
      const Span<const Shot> own = span_of(shots).slice(turn * turn_shots, turn_shots);
      backend.run({.fires = {{&match.scene, own, detail, &output}}});
    };
  };
  const std::vector<double> times = time_in_turns(
      {cast_on(bare), fire_for(Detail::kDamage), fire_for(Detail::kHits), cast_on(match)}, kTurns);
  const double to_microseconds = 1e6 / turn_shots;
  std::printf("%-12s %7.0f%% %9.2f %7.2f %6.2f %9.2f %6.2f %14.2f\n", level.name.c_str(),
              100 * harmful / static_cast<double>(shots.size()), times[0] * to_microseconds,
              times[1] * to_microseconds, times[1] / times[0], times[2] * to_microseconds,
              times[2] / times[0], times[3] * to_microseconds);
}

}  // namespace

void report_shots(std::span<const Level> levels, const Settings& settings) {
  const std::unique_ptr<Backend> backend = make_cpu_backend({settings.set, 1});
  std::printf(
      "Microseconds a shotgun shot among %u players (%s)\n%-12s %8s %9s %7s %6s %9s %6s %14s\n",
      kPlayers, backend->device().c_str(), "level", "harmful", "bare rays", "damage", "ratio",
      "all hits", "ratio", "cast in crowd");
  for (const Level& level : levels) {
    report_level_shots(level, *backend, settings.rays / kTurns / kShotgunPellets);
  }
}

}  // namespace salvo::bench
