#include <algorithm>
#include <charconv>
#include <cstdio>

#include "bench/rays/reports.h"

namespace salvo::bench {
namespace {

constexpr const char* kUsage = R"(Usage: scripts/bench [OPTION...] [LEVEL...]
       scripts/bench --service ARGUMENT...
Rays start near the points of NAME.eyes.csv if that is beside a level, and otherwise near standing
places found in it. With no level it uses two built-in ones: a walled arena and an open valley.
With no measure named, Salvo's rays race Embree's.

  --sweeps                swept spheres against Jolt's
  --threads               two threads against one
  --shots                 whole shots: weapon against weapon, and a shotgun against its bare rays
  --json                  rays, sweeps or shots as one JSON line for each level and workload
  --builds                time and memory to build BVHs, also for ten times the triangles
  --instruction-set NAME  for both sides: avx2, avx512, neon or scalar (default: the fastest)
  --rays COUNT            in each workload (default: 1048320)
)";

/// In every turn, so that each has whole groups of 9 and of 20.
constexpr uint32_t kRayStep = kTurns * 180;
constexpr uint32_t kMostRays = 100'000'000;

using Report = void (*)(std::span<const Level>, const Settings&);

InstructionSet parse_instruction_set(std::string_view name) {
  for (const InstructionSet set : usable_instruction_sets()) {
    if (name_of(set) == name) return set;
  }
  throw std::invalid_argument("--instruction-set: this CPU has no " + std::string(name));
}

uint32_t parse_ray_count(std::string_view text) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count < kRayStep || count > kMostRays) {
    throw std::invalid_argument("--rays: expected a number from " + std::to_string(kRayStep) +
                                " to " + std::to_string(kMostRays));
  }
  return count / kRayStep * kRayStep;
}

void run_benchmarks(std::span<char*> arguments) {
  Settings settings;
  std::vector<Report> reports;
  std::vector<Level> levels;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string argument = arguments[at];
    const auto value = [&] {
      if (++at == arguments.size()) throw std::invalid_argument(argument + " needs a value");
      return arguments[at];
    };
    if (argument == "--help") {
      std::fputs(kUsage, stdout);
      return;
    }
    if (argument == "--json") {
      settings.json = true;
    } else if (argument == "--sweeps") {
      reports.push_back(report_sweeps);
    } else if (argument == "--threads") {
      reports.push_back(report_threads);
    } else if (argument == "--shots") {
      reports.push_back(report_shots);
    } else if (argument == "--builds") {
      reports.push_back(report_builds);
    } else if (argument == "--instruction-set") {
      settings.set = parse_instruction_set(value());
    } else if (argument == "--rays") {
      settings.rays = parse_ray_count(value());
    } else if (argument.starts_with("--")) {
      throw std::invalid_argument("unknown option " + argument);
    } else {
      levels.push_back(load_level(argument));
    }
  }
  const auto has_json = [](Report report) {
    return report == report_sweeps || report == report_shots;
  };
  if (settings.json && !std::ranges::all_of(reports, has_json))
    throw std::invalid_argument("--json goes with neither --threads nor --builds");
  if (levels.empty()) levels = {make_arena_level(), make_valley_level()};
  if (reports.empty()) reports.push_back(report_rays);
  for (const Report report : reports) report(levels, settings);
}

}  // namespace
}  // namespace salvo::bench

int main(int argc, char** argv) {
  try {
    salvo::bench::run_benchmarks({argv + 1, argv + argc});
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "bench: %s\n%s", error.what(), salvo::bench::kUsage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
