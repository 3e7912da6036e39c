#pragma once

#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "salvo/v1/service.pb.h"

namespace game {

namespace v1 = salvo::v1;

/// The game's own copy of what its stream remembers, from which a new stream can be brought to the
/// same point.
class MatchMemory {
 public:
  /// Takes note of a tick that succeeded.
  void record(const v1::PlayRequest& request, const v1::PlayResponse& response);

  /// One tick that fires nothing, and restores the setup, the history, recoil and flights. It
  /// has no setup if no tick has succeeded yet.
  [[nodiscard]] v1::PlayRequest resume() const;

 private:
  void record_setup(const v1::PlayRequest& request);
  void retire_body(const std::string& name);
  void record_flights(const v1::PlayResponse& response);
  void forget_old();

  std::optional<v1::Setup> setup_;
  /// Bodies that were replaced while entities wore them, under new names.
  std::map<std::string, v1::Body> retired_bodies_;
  uint64_t retirements_ = 0;
  std::deque<v1::Snapshot> history_;
  std::map<uint32_t, v1::Entity> standing_;  ///< Persistent entities, as of just before `history_`.
  std::map<std::pair<uint32_t, std::string>, v1::RecoilState> recoil_;  ///< By shooter and weapon.
  std::vector<std::string> flights_;  ///< The states of those that go on, in order of launch.
  double earliest_flight_time_ = HUGE_VAL;
};

}  // namespace game
