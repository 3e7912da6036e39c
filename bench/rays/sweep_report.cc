// Swept spheres against Jolt.
#include <cstdio>

#include "bench/rays/jolt_peer.h"
#include "bench/rays/plain_sweep.h"
#include "bench/rays/reports.h"
#include "bench/rays/turns.h"
#include "host/formats/tokens.h"

namespace salvo::bench {
namespace {

constexpr float kSweepRadius = 0.1F;
constexpr float kShortRange = 0.5F;
/// Jolt takes seconds for as many sweeps as there are rays.
constexpr uint32_t kRaysPerSweep = 8;
constexpr double kSweepAgreementMetres = 3e-3;
/// A sphere that only grazes something is judged by one this much larger, and one this much
/// smaller.
constexpr double kGrazeMetres = 1e-4;

/// Returns how many sweeps the two disagree on.
uint32_t settle_sweeps(const Level& level, const Workload& workload, const Answers& ours,
                       const Answers& theirs) {
  uint32_t disputes = 0;
  for (uint32_t index = 0; index < slice_of(workload, kTurns, kTurns).first; ++index) {
    const float own = ours.distances[index];
    if (std::abs(own - theirs.distances[index]) <= kSweepAgreementMetres) continue;
    ++disputes;
    const Ray ray = workload.ray(index);
    const auto judged = [&](double radius) {
      return std::min(sweep_all_triangles(level.mesh->view(), ray, radius), double{ray.end});
    };
    const double distance = own == kMissDistance ? ray.end : own;
    if (std::abs(distance - judged(workload.radius)) <= kSweepAgreementMetres) continue;
    if (distance < judged(workload.radius + kGrazeMetres) - kSweepAgreementMetres ||
        distance > judged(workload.radius - kGrazeMetres) + kSweepAgreementMetres) {
      throw std::runtime_error(level.name + " " + workload.name + ": on sweep " +
                               std::to_string(index) +
                               ", Salvo differs from Jolt and from a brute force");
    }
  }
  return disputes;
}

std::vector<Workload> sweep_workloads(const Level& level, uint32_t rays) {
  Workload full = make_scatter(level, std::max(rays / kRaysPerSweep, kTurns));
  full.radius = kSweepRadius;
  Workload near = full;
  near.name += "_short";
  std::ranges::fill(near.ranges, kShortRange);
  return {full, near};
}

}  // namespace

void report_sweeps(std::span<const Level> levels, const Settings& settings) {
  const std::unique_ptr<Backend> backend = make_cpu_backend({settings.set, 1});
  if (!settings.json) {
    std::printf("Million sweeps a second (%s)\n%-12s %-14s %7s %7s %6s %9s\n",
                backend->device().c_str(), "level", "workload", "Salvo", "Jolt", "ratio",
                "disputed");
  }
  for (const Level& level : levels) {
    const JoltPeer peer(level.mesh->data());
    const StillScene still({.level = level.mesh});
    for (const Workload& workload : sweep_workloads(level, settings.rays)) {
      Answers ours(workload.size());
      Answers theirs(workload.size());
      const std::vector<double> times = time_in_turns(
          {[&](uint32_t turn) {
             still.cast(*backend, workload, slice_of(workload, turn, kTurns), ours);
           },
           [&](uint32_t turn) { peer.sweep(workload, slice_of(workload, turn, kTurns), theirs); }},
          kTurns);
      const double salvo = million_a_second(workload, kTurns, times[0]);
      const double jolt = million_a_second(workload, kTurns, times[1]);
      const uint32_t disputes = settle_sweeps(level, workload, ours, theirs);
      if (settings.json) {
        std::printf(
            "{\"level\": %s, \"workload\": \"%s\", \"salvo_mrays\": %.3f, \"jolt_mrays\": %.3f, "
            "\"ratio\": %.3f}\n",
            json_string(level.name).c_str(), workload.name.c_str(), salvo, jolt, salvo / jolt);
      } else {
        std::printf("%-12s %-14s %7.2f %7.2f %6.2f %9u\n", level.name.c_str(),
                    workload.name.c_str(), salvo, jolt, salvo / jolt, disputes);
      }
      std::fflush(stdout);
    }
  }
}

}  // namespace salvo::bench
