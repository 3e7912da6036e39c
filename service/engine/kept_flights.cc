#include "service/engine/kept_flights.h"

namespace salvo {

double earliest_time_of(const FlightState& flight, bool has_present) {
  return (has_present ? std::min(flight.view_time, flight.time) : flight.view_time) +
         flight.motion.age_seconds;
}

void KeptFlights::resume_in(Job& job) {
  if (states_.empty()) return;
  if (job.scene.shared_setup() == setup_) {
    job.scene.begin_ids(ids_);
    return job.follow_ups.resume_kept(job.scene, states_, std::move(spare_));
  }
  const auto list = [&](IndexRange range) {
    return std::vector(ids_.begin() + range.first, ids_.begin() + range.first + range.count);
  };
  for (const FlightState& state : states_) {
    const LooseFlight flight{state, setup_->weapon_name(state.weapon), list(state.ignore),
                             list(state.present)};
    job.follow_ups.resume(job.scene, placed_in(job.scene, flight));
  }
}

void KeptFlights::take_from(Job& job) {
  spare_ = std::exchange(states_, job.follow_ups.take_live_flights());
  setup_ = states_.empty() ? nullptr : job.scene.shared_setup();
  ids_.clear();
  earliest_time_ = HUGE_VAL;
  if (std::max(states_.capacity(), spare_.capacity()) > 4 * states_.size()) {
    states_.shrink_to_fit();
    ids_.shrink_to_fit();
    spare_ = std::vector<FlightState>();
  }

  const SceneView scene = job.scene.view();
  for (FlightState& flight : states_) {
    for (IndexRange* range : {&flight.ignore, &flight.present}) {
      if (range->count == 0) continue;
      const Span<const uint32_t> own = ids_of(scene, *range);
      range->first = static_cast<uint32_t>(ids_.size());
      ids_.insert(ids_.end(), own.begin(), own.end());
    }
    earliest_time_ = std::min(earliest_time_, earliest_time_of(flight, flight.present.count > 0));
  }
}

}  // namespace salvo
