#include "tools/cli/limit_flags.h"

#include <climits>

namespace salvo {

void add_limit_flags(CLI::App& command, Limits& limits) {
  const auto add = [&](const std::string& name, size_t& value, const std::string& meaning,
                       double most = 1e9) {
    add_number(command, "--max-" + name, value, meaning, 1, most)->group("Limits");
  };
  add("message-bytes", limits.message_bytes, "In one request", INT_MAX);
  add("nested-messages", limits.nested_messages, "In one request");
  add("shots", limits.shots, "In one request");
  add("rays", limits.rays, "In one request");
  add("trials", limits.trials, "Of one scenario");
  add("work", limits.work, "In one request, in rays' worth", 1e15);
  add("hits", limits.hits, "In one response");
  add("sight-pairs", limits.sight_pairs, "Viewers times targets");
  add("snapshots", limits.snapshots, "In one request, and in a stream's history");
  add("entities", limits.entities, "In one snapshot", 1e7);
  add("history-poses", limits.history_poses, "Entities and animated parts in a stream's history");
  add("parts", limits.parts, "In one body", 65536);
  add("names", limits.names, "Each of a setup's bodies, weapons and materials");
  add("triangles", limits.triangles, "In one mesh", 1 << 25);
  add("mesh-store-bytes", limits.mesh_store_bytes, "All meshes with their trees", 1e15);
  add("streams", limits.streams, "Open Play streams");
  add("queued-requests", limits.queued_requests, "Requests that wait their turn");
  add("request-memory-bytes", limits.request_memory_bytes, "All requests in hand", 1e15);
}

}  // namespace salvo
