// The GPU as a server uses it: whole requests, several at once, and under `auto`. Each throws if
// any result differs from the CPU's.
#pragma once

#include "bench/gpu/reports.h"

namespace salvo {

/// The `cpu` backend if it is built, and otherwise the reference.
[[nodiscard]] std::unique_ptr<Backend> make_host_backend();

/// How long the GPU takes to start, and whether it gives the committed digests.
void report_start(const BenchOptions& options);

/// Threads with urgent and bulk batches share a GPU that has a deadline; then `auto` runs over it.
void report_serving(const bench::Level& level, uint32_t shots, const BenchOptions& options);

/// Milliseconds for each kind of weapon, with its flights and blasts, and for sight.
void report_requests(const bench::Level& level, const BenchOptions& options);

/// One weapon's shots among a hundred moving players, with no casts or sight.
[[nodiscard]] ConformanceScene make_weapon_scene(const bench::Level& level,
                                                 const std::string& weapon, uint32_t shots);

}  // namespace salvo
