#include "host/schedule/staleness.h"

namespace salvo {

bool Staleness::is_stale(const ShotReport& report, uint32_t entity) {
  const Shot& shot = report.shot;
  const bool is_present =
      shot.present.count > 0 && contains(ids_of(scene_.view(), shot.present), entity);
  const uint32_t seen = (is_present ? scene_.locate(shot.time) : report.instant).snapshot;
  while (first_known_ > seen + 1) {
    for (const uint32_t id : scene_.history().breaks(--first_known_))
      last_breaks_.try_emplace(id, first_known_);
  }
  const auto last = last_breaks_.find(entity);
  return last != last_breaks_.end() && last->second > seen;
}

}  // namespace salvo
