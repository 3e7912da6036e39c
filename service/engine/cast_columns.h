// A cast's columns. The backend reads the request's and writes the response's, with no copy
// between.
#pragma once

#include "host/schedule/query_work.h"
#include "salvo/v1/service.pb.h"
#include "service/engine/field.h"
#include "service/engine/limits.h"

namespace salvo {

inline constexpr int kNumbersPerRay = 6;

struct ReadCast {
  CastSpec spec;
  CastColumns columns;
  uint32_t ray_count;
};

/// Validates a query, and makes room for its answer.
[[nodiscard]] ReadCast read_cast(const v1::CastRequest& query, const Limits& limits,
                                 const Field& at, v1::CastResponse& response);
[[nodiscard]] ReadCast read_cast(const v1::CastQuery& query, const Limits& limits, const Field& at,
                                 v1::CastResponse& response);

/// Adds the materials to a response that has its hits, and returns the bytes of their names.
size_t write_cast_materials(const Scene& scene, const CastQuery& query, v1::CastResponse& response);

}  // namespace salvo
