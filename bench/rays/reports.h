// Each measure prints its own table, one row for each level or workload.
#pragma once

#include <span>

#include "bench/levels/workloads.h"
#include "host/backends/cpu/cpu_backend.h"

namespace salvo::bench {

inline constexpr uint32_t kTurns = 16;

struct Settings {
  InstructionSet set = usable_instruction_sets().back();
  uint32_t rays = kTurns * 65520;
  bool json = false;
};

/// Throws if Salvo and Embree disagree on a ray and a search of all triangles sides against Salvo.
void report_rays(std::span<const Level> levels, const Settings& settings);
/// The same for sweeps, Jolt and a brute force.
void report_sweeps(std::span<const Level> levels, const Settings& settings);
void report_threads(std::span<const Level> levels, const Settings& settings);
void report_shots(std::span<const Level> levels, const Settings& settings);
void report_builds(std::span<const Level> levels, const Settings& settings);

}  // namespace salvo::bench
