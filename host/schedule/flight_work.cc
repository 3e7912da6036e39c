#include "host/schedule/flight_work.h"

#include <utility>

#include "host/pipeline/cost.h"
#include "host/span.h"

namespace salvo {
namespace {

/// Fewer would spend more on copying flights than on flying them. With more, a slice of few flights
/// that slide would take too many rounds.
constexpr size_t kLeastSliceSteps = 64;
constexpr size_t kMostSliceSteps = 1024;

}  // namespace

void cover_flight(Scene& scene, const FlightState& flight, double until) {
  const auto cover = [&](double clock) {
    const double now = clock + flight.motion.age_seconds;
    scene.cover(now, std::max(now, std::min(clock + flight.lifetime_seconds, until)));
  };
  cover(flight.view_time);
  if (flight.present.count > 0) cover(flight.time);
}

size_t steps_left(const Projectile& projectile, const FlightState& flight, double until) {
  const double end = std::min(flight.lifetime_seconds, until - FlightLimit::later_clock(flight));
  const double seconds = std::max(end - flight.motion.age_seconds, 0.0);
  // With one for a last short step, and one for the rounding of a large time.
  return static_cast<size_t>(seconds / projectile.step_seconds) + 2;
}

void FlightWork::add(const Scene& scene, const FlightState& flight) {
  flights_.push_back(flight);
  plan(scene, static_cast<uint32_t>(flights_.size() - 1));
}

void FlightWork::plan(const Scene& scene, uint32_t index) {
  count_steps(kEntityTreeWidth);
  const FlightState& flight = states()[index];
  if (!flight.goes_on()) return;
  const size_t steps =
      steps_left(scene.setup().view().weapons[flight.weapon].projectile, flight, until_);
  waiting_.push_back({index, steps});
  cost_left_ = capped_sum(cost_left_, steps);
}

std::vector<FlightState>& FlightWork::own_states() {
  if (!borrowed_.empty()) flights_.assign(borrowed_.begin(), borrowed_.end());
  borrowed_ = {};
  return flights_;
}

size_t FlightWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  SALVO_ASSERT(slice_size_ == 0);
  size_t cost = 0;
  size_t most_steps = 0;
  for (; next_ + slice_size_ < waiting_.size() && cost < budget; ++slice_size_) {
    const Waiting& waiting = waiting_[next_ + slice_size_];
    cost += std::min(waiting.steps, kLeastSliceSteps);
    most_steps = std::max(most_steps, waiting.steps);
  }
  if (slice_size_ == 0) return 0;

  // A tick's flights are mostly one slice, which then needs no copy.
  const std::span<Waiting> taken = std::span(waiting_).subspan(next_, slice_size_);
  const bool is_all = slice_size_ == size();
  gathered_.clear();
  for (size_t n = 0; n < slice_size_ && !is_all; ++n)
    gathered_.push_back(states()[taken[n].flight]);

  const size_t steps =
      std::min(most_steps, std::clamp(budget / slice_size_, kLeastSliceSteps, kMostSliceSteps));
  const FlightState* const slice = is_all ? states().data() : gathered_.data();
  batch.flights.push_back({&scene,
                           {slice, static_cast<uint32_t>(slice_size_)},
                           until_,
                           static_cast<uint32_t>(steps),
                           detail_,
                           &output_});
  cost = 0;
  for (Waiting& waiting : taken) {
    const size_t own = std::min(waiting.steps, steps);
    waiting.steps -= own;
    cost += own;
  }
  cost_left_ -= cost;
  return cost;
}

void FlightWork::take_in_slice() {
  if (slice_size_ == 0) return;
  for (FlightHit hit : output_.hits) {
    hit.flight = waiting_[next_ + hit.flight].flight;
    hits_.push_back(hit);
  }
  if (gathered_.empty()) {
    flights_.swap(output_.flights);
    borrowed_ = {};
  }
  for (size_t n = 0; n < gathered_.size(); ++n)
    own_states()[waiting_[next_ + n].flight] = output_.flights[n];

  // Those that go on move to the end of the slice's place, in their order.
  size_t kept = next_ + slice_size_;
  for (size_t n = std::exchange(slice_size_, 0); n-- > 0;) {
    const Waiting waiting = waiting_[next_ + n];
    if (waiting.steps > 0 && flights_[waiting.flight].goes_on()) {
      waiting_[--kept] = waiting;
    } else {
      cost_left_ -= waiting.steps;
    }
  }
  next_ = kept;
}

void FlightWork::finish() { std::ranges::sort(hits_, {}, order_of); }

std::span<const FlightHit> FlightWork::hits_of(size_t flight) const {
  return std::ranges::equal_range(hits_, flight, {},
                                  [](const FlightHit& hit) { return size_t{hit.flight}; });
}

}  // namespace salvo
