// Whole shots among moving players: weapon against weapon, and a shotgun against its bare rays.
#include <cstdio>

#include "bench/rays/casting.h"
#include "bench/rays/crowd.h"
#include "bench/rays/reports.h"
#include "bench/rays/turns.h"
#include "host/conformance/arena.h"
#include "host/span.h"

namespace salvo::bench {
namespace {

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

/// Each is from one player's eye at any other's chest.
std::vector<Shot> shotgun_shots(std::span<const Player> players, uint32_t count,
                                SeededRandom& random) {
  std::vector<Shot> shots(count);
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t shooter = random.below(kPlayers);
    const Player& target = players[(shooter + 1 + random.below(kPlayers - 1)) % kPlayers];
    shots[index] = shot_at(chest_of(target), players, shooter, random);
    shots[index].id = index;
    shots[index].length = kShotgunRange;
  }
  return shots;
}

void report_shotgun(const Level& level, Backend& backend, uint32_t turn_shots) {
  SeededRandom random(1);
  std::vector<Player> players(kPlayers);
  for (Player& player : players) player.eye = draw_place(level, random);
  const StillScene match({.level = level.mesh, .weapons = {{"shotgun", shotgun()}}},
                         history_of(players, random), kTickSeconds / 2);
  const StillScene bare({.level = level.mesh});
  const std::vector<Shot> shots = shotgun_shots(players, turn_shots * kTurns, random);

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

/// The weapons of bench/gpu/gpu_counts.py.
ByName<WeaponSpec> crowd_weapons() {
  const auto cone = [](float degrees) {
    return Spread{.kind = SpreadKind::kCone, .half_angle_degrees = degrees};
  };
  const Assist assist{.enabled = true,
                      .critical_degrees = 0.6F,
                      .hit_degrees = 1.5F,
                      .pull_degrees = 3,
                      .sticky_inner_degrees = 2,
                      .sticky_outer_degrees = 5,
                      .effective_range = 30,
                      .falloff_range = 40};
  return {{"rifle", {{.range = 256, .damage = 30, .spread = cone(0.5F)}}},
          {"shotgun",
           {{.range = kShotgunRange,
             .damage = 10,
             .pellets = kShotgunPellets,
             .spread = kShotgunSpread}}},
          {"assisted", {{.range = 80, .damage = 9, .spread = cone(2), .assist = assist}}}};
}

/// Each aims up to 0.6 m off the chest of `target_of(shooter)`.
template <class TargetOf>
std::vector<Shot> crowd_shots(const Crowd& crowd, const Setup& setup, const char* weapon,
                              uint32_t count, TargetOf target_of) {
  SeededRandom random(2);
  std::vector<Shot> shots(count);
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t shooter = random.below(kPlayers);
    const uint32_t target = target_of(shooter, random);
    const Vec3 error = random.within(0.3F) + random.within(0.3F);
    Shot& shot = shots[index];
    shot = shot_at(chest_of(crowd.players()[target]) + error, crowd.players(), shooter, random);
    shot.id = index;
    shot.target = target + 1;
    shot.weapon = setup.find_weapon(weapon).value_or(0);
    shot.length = setup.view().weapons[shot.weapon].range;
    shot.controller = setup.view().weapons[shot.weapon].assist.enabled;
  }
  return shots;
}

void report_weapons(const Level& level, Backend& backend, uint32_t turn_shots, bool as_json) {
  SeededRandom random(1);
  const Crowd crowd(level, backend, random);
  std::vector<uint32_t> covered_targets;
  std::vector<SharedEntity> walls;
  for (uint32_t shooter = 0; shooter < kPlayers; ++shooter) {
    covered_targets.push_back(crowd.draw_target(shooter, random));
    walls.push_back(crowd.wall_between(shooter, covered_targets.back()));
  }
  const SetupSpec setup{.level = level.mesh, .weapons = crowd_weapons()};
  const StillScene open(setup, history_of(crowd.players(), random), kTickSeconds / 2);
  const StillScene walled(setup, history_of(crowd.players(), random, walls), kTickSeconds / 2);

  std::vector<const char*> names;
  std::vector<Contender> contenders;
  FireOutput output;
  const auto add = [&](const char* name, const Scene& scene, const char* weapon, auto target_of) {
    names.push_back(name);
    contenders.emplace_back(
        [&, shots = crowd_shots(crowd, scene.setup(), weapon, turn_shots * kTurns, target_of)](
            uint32_t turn) {
          const Span<const Shot> own = span_of(shots).slice(turn * turn_shots, turn_shots);
          backend.run({.fires = {{&scene, own, Detail::kDamage, &output}}});
        });
  };
  for (const char* weapon : {"rifle", "shotgun", "assisted"}) {
    add(weapon, open.scene, weapon,
        [&](uint32_t shooter, SeededRandom& own) { return crowd.draw_target(shooter, own); });
  }
  add("assisted_behind_cover", walled.scene, "assisted",
      [&](uint32_t shooter, SeededRandom& /*own*/) { return covered_targets[shooter]; });

  const std::vector<double> times = time_in_turns(contenders, kTurns);
  for (size_t n = 0; n < names.size(); ++n) {
    const double microseconds = times[n] * 1e6 / turn_shots;
    if (as_json) {
      std::printf("{\"level\": %s, \"workload\": \"%s\", \"microseconds\": %.3f}\n",
                  json_string(level.name).c_str(), names[n], microseconds);
    } else {
      std::printf("%-12s %-22s %8.2f %7.1f\n", level.name.c_str(), names[n], microseconds,
                  times[n] / times[0]);
    }
  }
}

}  // namespace

void report_shots(std::span<const Level> levels, const Settings& settings) {
  const std::unique_ptr<Backend> backend = make_cpu_backend({settings.set, 1});
  const uint32_t turn_shots = settings.rays / kTurns / kShotgunPellets;
  if (!settings.json) {
    std::printf("Microseconds a shot among %u players (%s)\n%-12s %-22s %8s %7s\n", kPlayers,
                backend->device().c_str(), "level", "workload", "time", "rifles");
  }
  for (const Level& level : levels) report_weapons(level, *backend, turn_shots, settings.json);
  if (settings.json) return;

  std::printf("\nMicroseconds a shotgun shot at anyone\n%-12s %8s %9s %7s %6s %9s %6s %14s\n",
              "level", "harmful", "bare rays", "damage", "ratio", "all hits", "ratio",
              "cast in crowd");
  for (const Level& level : levels) report_shotgun(level, *backend, turn_shots);
}

}  // namespace salvo::bench
