// The commands that make up their own requests.
#include <fmt/format.h>

#include <iostream>

#include "service/rpc/client.h"
#include "tools/cli/commands.h"
#include "tools/cli/level_flags.h"
#include "tools/cli/placement.h"
#include "tools/demo/demo.h"
#include "tools/load/load.h"

namespace salvo {
namespace {

struct CheckArguments {
  Placement placement;
  LevelArgument level;
  uint32_t shots = 20000;
};

struct LoadArguments {
  Placement placement;
  LevelArgument level;
  uint32_t matches = 1;
  BotOptions bots;
  double seconds = 10;
  bool json = false;
};

void print_load_json(const LoadReport& load, const LoadReport& floor) {
  std::cout << fmt::format(
      "{{\"ticks\": {}, \"errors\": {}, \"missed_ticks\": {}, \"shots\": {}, \"shots_that_hit\": "
      "{}, "
      "\"rays_per_second\": {:.0f}, \"p50_ms\": {:.4f}, \"p90_ms\": {:.4f}, \"p99_ms\": {:.4f}, "
      "\"max_ms\": {:.4f}, \"floor_p50_ms\": {:.4f}, \"floor_p99_ms\": {:.4f}, "
      "\"flights_in_air\": {:.1f}}}\n",
      load.ticks, load.errors + floor.errors, load.missed_ticks, load.shots, load.shots_that_hit,
      load.rays_per_second, load.p50_ms, load.p90_ms, load.p99_ms, load.max_ms, floor.p50_ms,
      floor.p99_ms, load.flights_in_air);
}

void print_load_table(const LoadReport& load, const LoadReport& floor) {
  std::cout << fmt::format("{:<12}{:>9}{:>8}{:>8}{:>9}{:>9}{:>9}{:>9}\n", "", "ticks", "missed",
                           "errors", "p50 ms", "p90 ms", "p99 ms", "max ms");
  for (const auto& [name, row] : {std::pair{"answered", load}, std::pair{"only parsed", floor}}) {
    std::cout << fmt::format("{:<12}{:>9}{:>8}{:>8}{:>9.3f}{:>9.3f}{:>9.3f}{:>9.3f}\n", name,
                             row.ticks, row.missed_ticks, row.errors, row.p50_ms, row.p90_ms,
                             row.p99_ms, row.max_ms);
  }
  std::cout << fmt::format("\n{} shots, of which {} hit; {:.0f} rays a second\n", load.shots,
                           load.shots_that_hit, load.rays_per_second);
  if (load.flights_in_air > 0)
    std::cout << fmt::format("{:.1f} flights in the air in a match, on average\n",
                             load.flights_in_air);
}

int verify_command(const Placement& placement, const LevelArgument& level, uint32_t shots) {
  const SharedMesh mesh = std::make_shared<const Mesh>(level_or_arena(level));
  std::vector<Candidate> candidates;
  if (placement.server.empty() && placement.backend.empty()) {
    candidates = local_candidates();
  } else {
    candidates.push_back({placement.server + placement.backend, make_endpoint(placement), ""});
  }
  return verify(mesh, shots, candidates, std::cout) ? 0 : 1;
}

int demo_command(const Placement& placement, const LevelArgument& level) {
  const SharedMesh mesh = std::make_shared<const Mesh>(level_or_arena(level));
  const ServerAtHand server(placement);
  Client client(server.address(), server.access());
  std::cout << "server   " << server.address() << '\n';
  return run_demo(client, mesh, local_candidates(), std::cout) ? 0 : 1;
}

int load_command(const LoadArguments& arguments) {
  const SharedMesh level = std::make_shared<const Mesh>(level_or_arena(arguments.level));
  const ServerAtHand server(arguments.placement);
  LoadOptions options{server.address(), arguments.matches, arguments.bots, arguments.seconds,
                      arguments.bots.life_seconds};
  options.access = server.access();
  const LoadReport load = run_load(level, options);
  options.parse_only = true;
  const LoadReport floor = run_load(level, options);
  arguments.json ? print_load_json(load, floor) : print_load_table(load, floor);
  for (const LoadReport* report : {&load, &floor}) {
    if (report->errors > 0) throw std::runtime_error("the first error: " + report->first_error);
  }
  return 0;
}

void add_load_command(CommandLine& line) {
  const auto given = std::make_shared<LoadArguments>();
  CLI::App& load = line.add("load", "Play matches of bots against a server, and report its latency",
                            "--server 127.0.0.1:50051 --matches 20 --players 10",
                            [given] { return load_command(*given); });
  load.add_option("--level", given->level.file,
                  "A level in metres with Y up (default: the built-in arena)");
  add_selection_flags(load, given->level.selection);
  add_number(load, "--matches", given->matches, "Matches at once", 1, 1e5);
  add_number(load, "--players", given->bots.players, "Bots in each", 1, 65536);
  add_number(load, "--obstacles", given->bots.obstacles, "Persistent crates in each", 0, 65536);
  add_number(load, "--projectiles", given->bots.projectiles,
             "Bullets to keep in the air in each, with a grenade for every 25", 0, 50000);
  add_number(load, "--tick-rate", given->bots.tick_rate, "Ticks a second", 1, 1e4);
  add_number(load, "--seconds", given->seconds, "How long to play; the floor takes as long again",
             0.001, 1e6);
  add_number(load, "--churn-seconds", given->bots.life_seconds,
             "Replace bots and streams this often; 0 for never", 0, 1e6);
  CLI::Option* const sight =
      load.add_flag("--sight", given->bots.sight, "Ask who sees whom in every tick");
  add_number(load, "--sight-margin", given->bots.sight_margin, "The query's margin", 0, 1e8)
      ->needs(sight);
  add_number(load, "--eye-margin", given->bots.eye_margin, "The query's eye_margin", 0, 1e8)
      ->needs(sight);
  load.add_flag("--enemies-only", given->bots.enemies_only, "Leave teammates out of the query")
      ->needs(sight);
  load.add_flag("--json", given->json, "Print JSON");
  add_placement_flags(load, given->placement);
}

}  // namespace

void add_exercise_commands(CommandLine& line) {
  const auto given = std::make_shared<CheckArguments>();
  CLI::App& verify =
      line.add("verify", "Compare every backend here, or one backend or server, with the reference",
               "arena.glb --shots 100000",
               [given] { return verify_command(given->placement, given->level, given->shots); });
  add_level(verify, given->level);
  add_number(verify, "--shots", given->shots, "How many shots, and as many raw rays", 1, 1e9);
  add_placement_flags(verify, given->placement);

  CLI::App& demo = line.add(
      "demo", "Fire the example weapons through a server, in a level or the built-in arena",
      "arena.glb", [given] { return demo_command(given->placement, given->level); });
  add_level(demo, given->level);
  add_placement_flags(demo, given->placement);

  add_load_command(line);
}

}  // namespace salvo
