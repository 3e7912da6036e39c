// The projectiles that one request flies.
#pragma once

#include <span>

#include "host/pipeline/backend.h"

namespace salvo {

/// Makes a scene's timeline cover what a flight will see by `until`.
void cover_flight(Scene& scene, const FlightState& flight, double until);

/// At most how many steps a flight takes by `until`.
[[nodiscard]] size_t steps_left(const Projectile& projectile, const FlightState& flight,
                                double until);

/// It takes many flights a few steps at a time, so even one long flight is sliced.
class FlightWork {
 public:
  FlightWork() = default;
  FlightWork(Detail detail, double until) : detail_(detail), until_(until) {}

  [[nodiscard]] double until() const { return until_; }
  [[nodiscard]] size_t size() const { return states().size(); }

  void reserve(size_t flights) { flights_.reserve(flights); }

  /// The scene's timeline must cover it.
  void add(const Scene& scene, const FlightState& flight);

  /// In place of `add`: flies the caller's flights, and neither copies nor changes them. The
  /// results go into `room`, whatever it holds. `prepare(flight)` is called for each.
  template <class Prepare>
  void borrow(const Scene& scene, std::span<const FlightState> flights,
              std::vector<FlightState> room, Prepare prepare) {
    borrowed_ = flights;
    output_.flights = std::move(room);
    waiting_.reserve(flights.size());
    for (uint32_t n = 0; n < flights.size(); ++n) {
      // They are too far apart for the CPU to fetch ahead by itself.
      const FlightState& ahead = flights[std::min<size_t>(n + 8, flights.size() - 1)];
      for (const void* field :
           std::initializer_list<const void*>{&ahead, &ahead.view_time, &ahead.status})
        __builtin_prefetch(field);
      prepare(flights[n]);
      plan(scene, n);
    }
  }

  /// An upper bound, which is 0 once nothing is left to run.
  [[nodiscard]] size_t cost_left() const { return cost_left_; }

  /// Adds the next steps to a batch, and returns their cost. The last slice must have been taken
  /// in.
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);
  /// Takes in the last slice, once it has been run.
  void take_in_slice();

  /// These are final once nothing is left to run or take in.
  [[nodiscard]] std::span<const FlightState> states() const {
    return borrowed_.empty() ? flights_ : borrowed_;
  }
  [[nodiscard]] std::vector<FlightState>& own_states();
  [[nodiscard]] size_t hit_count() const { return hits_.size(); }

  /// Puts the hits in order. No flight may be added after it.
  void finish();
  [[nodiscard]] std::span<const FlightHit> hits_of(size_t flight) const;

 private:
  struct Waiting {
    uint32_t flight;
    size_t steps;
  };

  void plan(const Scene& scene, uint32_t index);

  Detail detail_ = Detail::kDamage;
  double until_ = HUGE_VAL;
  std::span<const FlightState> borrowed_;  ///< Stands for `flights_` until they change.
  std::vector<FlightState> flights_;
  std::vector<FlightHit> hits_;
  size_t cost_left_ = 0;

  /// Those before `next_` have gone as far as they can. The next `slice_size_` are being run.
  std::vector<Waiting> waiting_;
  size_t next_ = 0;
  size_t slice_size_ = 0;
  std::vector<FlightState> gathered_;  ///< The slice, unless it is all of them.
  FlightOutput output_;
};

}  // namespace salvo
