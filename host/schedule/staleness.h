#pragma once

#include <unordered_map>

#include "host/schedule/follow_up_work.h"

namespace salvo {

/// Says whether entities have left or teleported since shots saw them. It looks at each snapshot
/// once, and no farther back than it is asked to.
class Staleness {
 public:
  explicit Staleness(const Scene& scene)
      : scene_(scene), first_known_(static_cast<uint32_t>(scene.history().size())) {}

  [[nodiscard]] bool is_stale(const ShotReport& report, uint32_t entity);
  /// For one that a flight harmed in this request, since the earliest time at which it did.
  [[nodiscard]] bool is_stale(const FlightReport& report, uint32_t entity);

 private:
  [[nodiscard]] bool has_broken_since(uint32_t seen, uint32_t entity);

  const Scene& scene_;
  uint32_t first_known_;  ///< `last_breaks_` covers the snapshots from this one on.
  std::unordered_map<uint32_t, uint32_t> last_breaks_;  ///< Snapshots, by entity.
};

}  // namespace salvo
