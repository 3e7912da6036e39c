#include "host/schedule/staleness.h"

namespace salvo {

bool Staleness::is_stale(const ShotReport& report, uint32_t entity) {
  const Shot& shot = report.shot;
  const bool is_present =
      shot.present.count > 0 && contains(ids_of(scene_.view(), shot.present), entity);
  return has_broken_since((is_present ? scene_.locate(shot.time) : report.instant).snapshot,
                          entity);
}

bool Staleness::is_stale(const FlightReport& report, uint32_t entity) {
  const FlightState& flight = report.state;
  const auto hit =
      std::ranges::find(report.hits, entity, [](const FlightHit& each) { return each.hit.entity; });
  const double age =
      hit != report.hits.end() ? hit->time - flight.view_time : flight.motion.age_seconds;
  return has_broken_since(
      scene_.history().locate(clock_of(scene_.view(), flight, entity) + age, HUGE_VAL).snapshot,
      entity);
}

bool Staleness::has_broken_since(uint32_t seen, uint32_t entity) {
  while (first_known_ > seen + 1) {
    for (const uint32_t id : scene_.history().breaks(--first_known_))
      last_breaks_.try_emplace(id, first_known_);
  }
  const auto last = last_breaks_.find(entity);
  return last != last_breaks_.end() && last->second > seen;
}

}  // namespace salvo
