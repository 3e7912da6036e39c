// Bare rays: against Embree, and on two threads against one.
#include <cmath>
#include <cstdio>

#include "bench/rays/embree_peer.h"
#include "bench/rays/reports.h"
#include "bench/rays/turns.h"
#include "host/formats/tokens.h"

namespace salvo::bench {
namespace {

constexpr uint32_t kHeatTurns = 2;
constexpr size_t kFinalists = 3;
constexpr float kAgreementMetres = 1e-3F;

struct Race {
  double salvo_mrays;
  double embree_mrays;
  EmbreeCall embree_call;
  uint32_t disputes;
};

/// Returns how many rays the two disagree on.
uint32_t settle_disputes(const Level& level, const Workload& workload, const Answers& ours,
                         const Answers& theirs) {
  uint32_t disputes = 0;
  for (uint32_t ray = 0; ray < slice_of(workload, kTurns, kTurns).first; ++ray) {
    if (std::abs(ours.distances[ray] - theirs.distances[ray]) <= kAgreementMetres) continue;
    ++disputes;
    const TriangleHit hit =
        intersect_all_triangles(level.mesh->view(), closest_along(workload.ray(ray)));
    float distance = workload.any_hit ? 0 : hit.distance;
    if (hit.triangle == kNone) distance = kMissDistance;
    if (ours.distances[ray] != distance) {
      throw std::runtime_error(level.name + " " + workload.name + ": on ray " +
                               std::to_string(ray) +
                               ", Salvo differs from Embree and from a search of all triangles");
    }
  }
  return disputes;
}

Race race(const Level& level, const Workload& workload, Backend& backend, const EmbreePeer& peer) {
  const StillScene still({.level = level.mesh});
  Answers ours(workload.size());
  Answers theirs(workload.size());
  const auto contenders_for = [&](const std::vector<EmbreeCall>& calls) {
    std::vector<Contender> contenders;
    contenders.reserve(calls.size() + 1);
    for (const EmbreeCall call : calls) {
      contenders.emplace_back([&, call](uint32_t turn) {
        peer.cast(call, workload, slice_of(workload, turn, kTurns), theirs);
      });
    }
    return contenders;
  };

  const std::vector<EmbreeCall> calls = embree_calls(workload);
  std::vector<double> heats = time_in_turns(contenders_for(calls), kHeatTurns);
  std::vector<EmbreeCall> finalists;
  while (finalists.size() < kFinalists) {
    const auto fastest = std::ranges::min_element(heats);
    finalists.push_back(calls[fastest - heats.begin()]);
    *fastest = HUGE_VAL;
  }

  std::vector<Contender> contenders = contenders_for(finalists);
  contenders.emplace_back([&](uint32_t turn) {
    still.cast(backend, workload, slice_of(workload, turn, kTurns), ours);
  });
  const std::vector<double> times = time_in_turns(contenders, kTurns);
  const auto fastest = std::min_element(times.begin(), times.end() - 1);
  return {million_a_second(workload, kTurns, times.back()),
          million_a_second(workload, kTurns, *fastest), finalists[fastest - times.begin()],
          settle_disputes(level, workload, ours, theirs)};
}

/// Whether each turn has a group. In a level where nobody sees anybody, `visible` has none.
bool has_enough_rays(const Level& level, const Workload& workload) {
  if (slice_of(workload, 0, kTurns).count != 0) return true;
  std::fprintf(stderr, "%s %s: too few rays to time\n", level.name.c_str(), workload.name.c_str());
  return false;
}

}  // namespace

void report_rays(std::span<const Level> levels, const Settings& settings) {
  const std::unique_ptr<Backend> backend = make_cpu_backend({settings.set, 1});
  EmbreePeer peer(settings.set);
  if (!settings.json) {
    std::printf("Million rays a second (%s)\n%-12s %-8s %7s %7s %6s %9s  %s\n",
                backend->device().c_str(), "level", "workload", "Salvo", "Embree", "ratio",
                "disputed", "Embree's fastest call");
  }
  double log_sum = 0;
  uint32_t rows = 0;
  for (const Level& level : levels) {
    peer.build(level.mesh->data());
    for (const Workload& workload : make_workloads(level, settings.rays)) {
      if (!has_enough_rays(level, workload)) continue;
      const Race result = race(level, workload, *backend, peer);
      const double ratio = result.salvo_mrays / result.embree_mrays;
      log_sum += std::log(ratio);
      ++rows;
      if (settings.json) {
        std::printf(
            "{\"level\": %s, \"workload\": \"%s\", \"salvo_mrays\": %.3f, "
            "\"embree_mrays\": %.3f, \"ratio\": %.3f}\n",
            json_string(level.name).c_str(), workload.name.c_str(), result.salvo_mrays,
            result.embree_mrays, ratio);
      } else {
        std::printf("%-12s %-8s %7.2f %7.2f %6.2f %9u  %s\n", level.name.c_str(),
                    workload.name.c_str(), result.salvo_mrays, result.embree_mrays, ratio,
                    result.disputes, result.embree_call.name().c_str());
      }
      std::fflush(stdout);
    }
  }
  if (!settings.json) std::printf("%-37s %6.2f\n", "geometric mean", std::exp(log_sum / rows));
}

void report_threads(std::span<const Level> levels, const Settings& settings) {
  const std::unique_ptr<Backend> backends[] = {make_cpu_backend({settings.set, 1}),
                                               make_cpu_backend({settings.set, 2})};
  std::printf("Million rays a second by the wall clock\n%-12s %-8s %9s %9s %6s\n", "level",
              "workload", "1 thread", "2 threads", "ratio");
  for (const Level& level : levels) {
    const StillScene still({.level = level.mesh});
    for (const Workload& workload : make_workloads(level, settings.rays)) {
      if (!has_enough_rays(level, workload)) continue;
      Answers answers(workload.size());
      std::vector<Contender> contenders;
      for (const std::unique_ptr<Backend>& backend : backends) {
        contenders.emplace_back([&](uint32_t turn) {
          still.cast(*backend, workload, slice_of(workload, turn, kTurns), answers);
        });
      }
      const std::vector<double> times = time_in_turns(contenders, kTurns, CLOCK_MONOTONIC);
      std::printf("%-12s %-8s %9.2f %9.2f %6.2f\n", level.name.c_str(), workload.name.c_str(),
                  million_a_second(workload, kTurns, times[0]),
                  million_a_second(workload, kTurns, times[1]), times[0] / times[1]);
    }
  }
}

}  // namespace salvo::bench
