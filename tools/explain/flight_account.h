// The paths of a shot's projectiles, and who was in cover from its blasts. Both come from asking
// the engine again. `salvo replay --shot` puts them into words, and `salvo view` draws them.
#pragma once

#include <functional>
#include <map>

#include "service/engine/calls.h"
#include "tools/explain/shot_account.h"

namespace salvo {

using FireFunction = std::function<v1::FireResponse(const v1::FireRequest&)>;

/// Answers on the calling thread. Both must outlive it.
[[nodiscard]] FireFunction fire_function(const Context& context, Backend& backend);

struct PathPoint {
  double time;
  Vec3 position;
  bool is_resting = false;
};

struct FlightAccount {
  v1::Flight flight;
  std::vector<PathPoint> path;  ///< In order of time, from its launch to its end.
};

struct BlastAccount {
  v1::Explosion explosion;
  double time;
  /// Those that cover saved, with what they would have taken.
  std::vector<v1::Victim> covered;
};

struct Aftermath {
  std::vector<FlightAccount> flights;
  std::vector<BlastAccount> blasts;

  [[nodiscard]] bool empty() const { return flights.empty() && blasts.empty(); }
  /// By entity, from the shot's rays, flights and blasts together.
  [[nodiscard]] std::map<uint32_t, double> damage(const v1::ShotResult& result) const;
};

/// Of the request's last shot, which is valid. The request has DETAIL_HITS and no `flights`, and
/// its other shots are of the same shooter and weapon.
[[nodiscard]] Aftermath aftermath_of(const FireFunction& fire, const v1::FireRequest& request,
                                     const v1::FireResponse& response);

}  // namespace salvo
