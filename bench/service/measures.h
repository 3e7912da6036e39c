// Measures of the service, each against a `salvo serve` in a process of its own.
#pragma once

#include "bench/service/child_process.h"
#include "host/scene/mesh.h"

namespace salvo {

[[nodiscard]] inline ChildProcess start_server(const std::string& threads = "0") {
  return {"salvo", {"serve", "--listen", "127.0.0.1:0", "--backend", "cpu", "--threads", threads}};
}

/// 65,536-ray Casts over gRPC, four in flight to one tracing thread, against the same in process.
void measure_cast(const SharedMesh& level);

/// Sends million-ray Casts, one after another, for a minute at most.
void flood(const SharedMesh& level, const std::string& address);

/// A 100-player tick among 5,000 obstacles against its floor: alone, with projectiles in the air,
/// and during a flood.
/// An empty `level_file` stands for the built-in arena.
void measure_ticks(const SharedMesh& level, const std::string& level_file);

/// A tick that adds a body or moves some obstacles, in a large world against a small one.
void measure_worlds();

/// How many matches one core holds at 64 Hz.
void measure_capacity(const SharedMesh& level);

/// The server's memory through ten minutes in which players and streams come and go.
void measure_soak(const SharedMesh& level);

/// Records a match of ten bots, as fast as they can play it.
void record_bots(const SharedMesh& level, double minutes, const std::string& folder);

}  // namespace salvo
