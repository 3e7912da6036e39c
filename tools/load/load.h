// A load generator: matches of bots that send their ticks on schedule.
#pragma once

#include "service/rpc/client.h"
#include "tools/load/bot_match.h"

namespace salvo {

struct LoadOptions {
  std::string server;
  uint32_t matches = 1;
  BotOptions bots;
  double seconds = 10;
  double match_seconds = 0;  ///< How long a match lasts before a new stream takes over; 0 for ever.
  bool parse_only = false;   ///< Have the server only parse the ticks, to find the floor.
  ClientAccess access;
};

struct LoadReport {
  size_t ticks = 0;
  size_t errors = 0;
  std::string first_error;
  size_t missed_ticks = 0;  ///< Answered after the match's next tick was due.
  size_t shots = 0;
  size_t shots_that_hit = 0;
  double rays_per_second = 0;
  double flights_in_air = 0;  ///< Still moving at the end of a match's tick, on average.
  /// From handing a serialized tick to gRPC until its answer arrives. A match's first is left out.
  double p50_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

[[nodiscard]] LoadReport run_load(const SharedMesh& level, const LoadOptions& options);

}  // namespace salvo
