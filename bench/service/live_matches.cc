#include <fmt/format.h>

#include <future>

#include "bench/service/measures.h"
#include "tools/load/load.h"

namespace salvo {
namespace {

LoadReport checked_load(const SharedMesh& level, const LoadOptions& options) {
  LoadReport report = run_load(level, options);
  if (report.errors > 0) throw std::runtime_error(report.first_error);
  return report;
}

/// Answered and only parsed, in turns. Prints medians over the turns.
void compare_with_floor(const char* title, const SharedMesh& level, const std::string& address,
                        const BotOptions& bots) {
  std::vector<std::pair<LoadReport, LoadReport>> turns(5);
  for (auto& [answered, floor] : turns) {
    LoadOptions options{address, 1, bots, 4};
    answered = checked_load(level, options);
    options.parse_only = true;
    floor = checked_load(level, options);
  }
  const auto median = [&](const auto& measure) {
    std::vector<double> values(turns.size());
    std::ranges::transform(turns, values.begin(),
                           [&](const auto& turn) { return measure(turn.first, turn.second); });
    std::ranges::sort(values);
    return values[values.size() / 2];
  };
  for (const auto& [name, field] :
       {std::pair{"p50", &LoadReport::p50_ms}, std::pair{"p99", &LoadReport::p99_ms}}) {
    const auto ms = field;
    fmt::print(
        "{}, {}: {:.3f} ms, floor {:.3f} ms: {:.2f} x\n", title, name,
        median([&](const auto& answered, const auto&) { return answered.*ms; }),
        median([&](const auto&, const auto& floor) { return floor.*ms; }),
        median([&](const auto& answered, const auto& floor) { return answered.*ms / floor.*ms; }));
  }
  if (bots.projectiles > 0) {
    fmt::print("{}: {:.0f} flights in the air\n", title,
               median([](const auto& answered, const auto&) { return answered.flights_in_air; }));
  }
}

}  // namespace

void measure_ticks(const SharedMesh& level, const std::string& level_file) {
  const ChildProcess server = start_server();
  constexpr BotOptions kBots{.players = 100, .obstacles = 5000};
  compare_with_floor("alone", level, server.last_word(), kBots);
  compare_with_floor("with 500 bullets and 20 grenades", level, server.last_word(),
                     {.players = kBots.players, .obstacles = kBots.obstacles, .projectiles = 500});
  const ChildProcess flooder("salvo_service_bench", {"flood", level_file, server.last_word()});
  compare_with_floor("during million-ray Casts", level, server.last_word(), kBots);
}

void measure_capacity(const SharedMesh& level) {
  pin_to_core(0);
  const ChildProcess server = start_server("1");
  pin_to_core(1);
  for (const auto& [players, step] : {std::pair{10U, 40U}, std::pair{100U, 10U}}) {
    for (uint32_t matches = step;; matches += step) {
      constexpr double kSeconds = 4;
      const double cpu_before = server.cpu_seconds();
      const LoadReport report =
          checked_load(level, {server.last_word(), matches, {.players = players}, kSeconds});
      const bool held = report.missed_ticks * 100 <= report.ticks;
      fmt::print(
          "{} matches of {} players: p50 {:.2f} ms, p99 {:.2f} ms, {} of {} ticks missed, core "
          "{:.0f}% busy: {}\n",
          matches, players, report.p50_ms, report.p99_ms, report.missed_ticks, report.ticks,
          100 * (server.cpu_seconds() - cpu_before) / kSeconds, held ? "held" : "not held");
      if (!held) break;
    }
  }
}

void measure_soak(const SharedMesh& level) {
  const ChildProcess server = start_server();
  const LoadOptions options{
      server.last_word(), 8, {.players = 30, .obstacles = 200, .life_seconds = 10}, 600, 20};
  auto load = std::async(std::launch::async, [&] { return checked_load(level, options); });
  for (int minute = 1; load.wait_for(std::chrono::minutes(1)) != std::future_status::ready;
       ++minute) {
    fmt::print("minute {}: {:.1f} MiB resident\n", minute, server.resident_mebibytes());
    (void)std::fflush(stdout);
  }
  fmt::print("{} ticks, all answered\n", load.get().ticks);
}

}  // namespace salvo
