// The projectiles that a stream has in the air between two ticks.
#pragma once

#include "host/schedule/job.h"
#include "service/engine/flight_codec.h"

namespace salvo {

class KeptFlights {
 public:
  /// How far back one of them still has to look.
  [[nodiscard]] double earliest_time() const { return earliest_time_; }
  [[nodiscard]] size_t size() const { return states_.size(); }

  /// With its message and its encoded state, and its state from the tick before.
  static constexpr size_t kBytesEach = 3 * sizeof(FlightState) + 1024;
  [[nodiscard]] size_t bytes() const {
    return size() * kBytesEach + 2 * ids_.size() * sizeof(uint32_t);
  }

  /// Adds them to a job that has no lists or flights yet, and must not outlive them. They stay as
  /// they are.
  void resume_in(Job& job);

  /// Replaces them by the job's flights that go on.
  void take_from(Job& job);

 private:
  std::vector<FlightState> states_;  ///< In order of launch.
  std::vector<FlightState> spare_;   ///< The last tick's, whose memory the next one reuses.
  // What their weapons and lists refer to.
  SharedSetup setup_;
  std::vector<uint32_t> ids_;
  double earliest_time_ = HUGE_VAL;
};

/// The earlier of its clocks.
[[nodiscard]] double earliest_time_of(const FlightState& flight, bool has_present);

}  // namespace salvo
