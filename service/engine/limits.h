// The one table of limits. The struct, the --max-NAME flags, libsalvo's options and GetInfo's
// answer all come from it. A new limit needs a row here and a field in salvo.v1.Limits.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "host/budget/machine_memory.h"
#include "host/scene/mesh_data.h"
#include "salvo/v1/service.pb.h"

// A macro, because lite messages have no reflection: their accessors must be named in the source.
// The ceilings keep every count within its type.
// clang-format off
#define SALVO_FOR_EACH_LIMIT(ROW) \
  /*  name                  default     ceiling  what it counts */ \
  ROW(message_bytes,        256 << 20,  INT_MAX, "In one request") \
  ROW(nested_messages,      1 << 22,    1e9,     "In one request") \
  ROW(shots,                1 << 18,    1e9,     "In one request") \
  ROW(rays,                 1 << 23,    1e9,     "In one request") \
  ROW(flights,              1 << 17,    1e8,     "Projectiles in one request, or on one stream") \
  ROW(trials,               1 << 24,    1e9,     "Of one scenario") \
  ROW(work,                 1 << 30,    1e15,    "A request's cost; a plain ray costs 1") \
  ROW(hits,                 1 << 22,    1e9,     "In one response") \
  ROW(sight_pairs,          1 << 22,    1e9,     "Viewers times targets") \
  ROW(snapshots,            1024,       1e9,     "In one request, and in a stream's history") \
  ROW(entities,             1 << 16,    1e7,     "In one snapshot") \
  ROW(history_poses,        1 << 23,    1e9, \
      "Entities and animated parts in a stream's history") \
  ROW(parts,                1024,       65536,   "In one body") \
  ROW(names,                1 << 16,    1e9, \
      "Each of a setup's bodies, weapons and materials") \
  ROW(triangles,            1 << 24,    kMaxMeshTriangles, "In one mesh") \
  ROW(mesh_store_bytes,     4ULL << 30, 1e15,    "All meshes with their BVHs") \
  ROW(streams,              4096,       1e9,     "Open Play streams") \
  ROW(queued_requests,      4096,       1e9,     "Requests that wait in a queue") \
  ROW(request_memory_bytes, 4ULL << 30, 1e15,    "All requests in flight") \
  ROW(memory_bytes, default_memory_bytes(), 1e15, \
      "All of the server's; by default 3/4 of its cgroup's or its machine's")
// clang-format on

namespace salvo {

struct Limits {
#define SALVO_LIMIT_MEMBER(name, initial, ceiling, meaning) size_t name = (initial);
  SALVO_FOR_EACH_LIMIT(SALVO_LIMIT_MEMBER)
#undef SALVO_LIMIT_MEMBER
};

struct LimitRow {
  const char* name;
  size_t Limits::* member;
  uint64_t ceiling;
  const char* meaning;
  uint64_t (v1::Limits::*read)() const;
  void (v1::Limits::*write)(uint64_t);
};

#define SALVO_LIMIT_ROW(name, initial, ceiling, meaning)               \
  LimitRow{#name,   &Limits::name,     static_cast<uint64_t>(ceiling), \
           meaning, &v1::Limits::name, &v1::Limits::set_##name},
inline constexpr std::array kLimitRows{SALVO_FOR_EACH_LIMIT(SALVO_LIMIT_ROW)};
#undef SALVO_LIMIT_ROW
#undef SALVO_FOR_EACH_LIMIT

/// Every limit at its ceiling, which admits any request that some server accepted.
[[nodiscard]] inline Limits highest_limits() {
  Limits limits;
  for (const LimitRow& row : kLimitRows) limits.*row.member = row.ceiling;
  return limits;
}

}  // namespace salvo
