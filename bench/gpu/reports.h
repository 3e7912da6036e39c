// What the GPU benchmark prints. Each throws if any result differs from the reference's.
#pragma once

#include "bench/levels/workloads.h"
#include "host/conformance/conformance_run.h"

namespace salvo {

struct BenchOptions {
  uint32_t rays;      ///< In each workload.
  uint32_t shots;     ///< In the largest batch.
  uint32_t rounds;    ///< Each time is the median of this many.
  bool prints_times;  ///< An emulator's would mean nothing.
};

template <class Action>
[[nodiscard]] double seconds_of(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

[[nodiscard]] double median_of(std::vector<double> values);
void print_cell(const BenchOptions& options, double value);
void require_same_scene(const ConformanceRun& run, const ConformanceRun& expected);

/// Every kind of shot, cast and sight query, with each array in an allocation of its own.
void report_agreement(const bench::Level& level, uint32_t shots);

/// Rays a second for each workload and kernel: alone, and with copies.
void report_rays(const bench::Level& level, const BenchOptions& options);

/// Latency and shots a second by batch size, and the size from which the GPU beats the CPU.
void report_shots(const bench::Level& level, const BenchOptions& options);

/// For a launcher that counts. It launches the baseline and then our kernel once for each
/// `rays_a_launch` of each workload, and prints "level workload rays" for each such pair.
void list_counted_launches(const bench::Level& level, uint32_t rays, uint32_t rays_a_launch);

}  // namespace salvo
