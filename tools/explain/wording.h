// How an explanation of a shot writes numbers, directions and entities.
#pragma once

#include "host/schedule/job.h"
#include "tools/explain/shot_account.h"

namespace salvo {

/// One shot that has been run with Detail::kHits, and the request that it was the only shot of.
struct TracedShot {
  const v1::FireRequest& request;
  const v1::ShotResult& result;
  const ShotAccount& account;
  const Scene& scene;
  const ShotReport& report;
  const QueryFilter& filter;
};

[[nodiscard]] std::string point_words(Vec3 point);

/// As in "0.25° right and 1° down"; empty if the two directions are the same.
[[nodiscard]] std::string turn_words(Space space, Vec3 from, Vec3 to);

/// A line of the table of an aim's steps. It says how the step turned the aim, and then `remark`.
[[nodiscard]] std::string step_line(std::string_view step, Space space, Vec3 before, Vec3 after,
                                    std::string_view remark = {});

/// As in `entity 7 (team 2)`. It must exist for the shot.
[[nodiscard]] std::string entity_words(const TracedShot& traced, uint32_t id);
/// As in `part 0 "head" of entity 7 (team 2)`.
[[nodiscard]] std::string part_words(const TracedShot& traced, uint32_t id, uint32_t part);

}  // namespace salvo
