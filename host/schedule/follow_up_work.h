// What shots leave behind: projectiles in flight, and blasts. Each needs the results of the one
// before, so they take batches of their own.
#pragma once

#include "host/schedule/fire_work.h"
#include "host/schedule/flight_work.h"

namespace salvo {

struct Explosion {
  uint32_t ray;
  Vec3 position;
  std::span<const BlastVictim> victims;
};

/// What one flight did in this request.
struct FlightReport {
  const FlightState& state;
  std::span<const FlightHit> hits;
  std::optional<Explosion> explosion;
};

/// A shooter, and the id of one of its shots.
using ShotKey = std::pair<uint32_t, uint64_t>;

/// What follows from one shot.
struct FollowUps {
  IndexRange flights{};
  IndexRange explosions{};  ///< Of its rays. Its flights' are in their reports.
};

/// The most that can follow from a shot by `until`, as a cost. `view_time` is the one that it uses.
/// It makes the scene's timeline cover the shot's flights.
[[nodiscard]] size_t prepare_follow_ups(Scene& scene, const Shot& shot, double view_time,
                                        double until);

class FollowUpWork {
 public:
  FollowUpWork() = default;
  /// Once its hits and victims pass `max_hits` it gives up.
  FollowUpWork(Detail detail, double until, size_t max_hits = SIZE_MAX)
      : kept_(detail, until), added_(detail, until), max_hits_(max_hits) {}

  [[nodiscard]] double until() const { return added_.until(); }
  void reserve(size_t more_flights) { added_.reserve(added_.size() + more_flights); }

  /// Flights of the first shots expire once they have been flown, and those of the second are
  /// cancelled before. It must be called before any is added.
  void end_early(std::vector<ShotKey> detonated, std::vector<ShotKey> cancelled);

  /// The flights that a stream has kept, which must come before all others. It reads them where
  /// they are, and they must outlive it. `room` is memory to reuse.
  void resume_kept(Scene& scene, std::span<const FlightState> flights,
                   std::vector<FlightState> room);

  /// A flight that an earlier request launched.
  void resume(Scene& scene, const FlightState& flight);
  /// Launches the projectiles of a shot that has been run with its rays, or sets off its blasts.
  FollowUps add(const Scene& scene, const ShotReport& report);

  /// An upper bound. It is not 0 until all results are ready, which may take an empty slice more.
  [[nodiscard]] size_t cost_left() const;
  [[nodiscard]] size_t hit_count() const {
    return kept_.hit_count() + added_.hit_count() + victims_.size();
  }

  /// Adds the next flights or blasts to a batch, and returns their cost. The last slice must have
  /// been run, and nothing may be added after the first.
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);

  /// Those that were resumed, and then those that were launched.
  [[nodiscard]] size_t flight_count() const { return kept_.size() + added_.size(); }
  [[nodiscard]] const FlightState& flight_state(size_t index) const {
    return index < kept_.size() ? kept_.states()[index] : added_.states()[index - kept_.size()];
  }
  [[nodiscard]] FlightReport flight(size_t index) const;
  /// Those that go on, in order. No flight can be asked for after it.
  [[nodiscard]] std::vector<FlightState> take_live_flights();

  /// Those of rays, and then those of flights.
  [[nodiscard]] size_t explosion_count() const { return detonations_.size(); }
  [[nodiscard]] Explosion explosion(size_t index) const;

 private:
  struct Source {
    uint32_t flight;  ///< kNone for a ray's blast.
    uint32_t ray;
  };

  void plan_flight(const Scene& scene, const FlightState& flight);
  void add_flight(const Scene& scene, const FlightState& flight);
  void add_blast(const Detonation& detonation, uint32_t flight, uint32_t ray);
  void end_flights(const Scene& scene);
  size_t take_blasts(const Scene& scene, size_t budget, Batch& batch);

  FlightWork kept_;
  FlightWork added_;
  // Sorted.
  std::vector<ShotKey> detonated_;
  std::vector<ShotKey> cancelled_;
  bool flights_are_done_ = false;
  size_t promised_blasts_ = 0;  ///< Of the flights, if all went off.

  // Rays' blasts come first, and then flights' in order.
  std::vector<Detonation> detonations_;
  std::vector<Source> sources_;
  size_t first_flight_blast_ = 0;
  uint32_t next_blast_ = 0;
  uint32_t slice_first_blast_ = 0;
  std::vector<BlastVictim> slice_victims_;
  std::vector<BlastVictim> victims_;

  size_t max_hits_ = SIZE_MAX;
  bool is_done_ = true;
};

/// Sums of damage that a blast adds to, in the order that `add_damage` keeps.
void add_damage(std::span<const BlastVictim> victims, std::vector<Damage>& sums);
[[nodiscard]] std::vector<Damage> damage_of(const FlightReport& report);

[[nodiscard]] std::string_view material_name(const Scene& scene, const FlightHit& hit);

}  // namespace salvo
