#include "host/schedule/follow_up_work.h"

#include "host/pipeline/cost.h"
#include "host/span.h"
#include "kernels/pipeline/shot_steps.h"

namespace salvo {
namespace {

void add_to_sums(const Hit& hit, std::vector<Damage>& sums) {
  const auto count = static_cast<uint32_t>(sums.size());
  sums.resize(count + kMostDamagePerHit);
  sums.resize(add_damage(hit, sums.data(), count));
}

bool is_listed(const std::vector<ShotKey>& shots, const FlightState& flight) {
  return std::ranges::binary_search(shots, ShotKey{flight.shooter, flight.shot});
}

}  // namespace

size_t prepare_follow_ups(Scene& scene, const Shot& shot, double view_time, double until) {
  const WeaponView& weapon = weapon_of(scene.setup().view(), shot);
  size_t cost = weapon.blast.enabled ? kRaysPerBlast : 0;
  if (shot.detonates) return cost;
  if (weapon.projectile.enabled) {
    const FlightState flight = launch(scene.view(), shot, {}, view_time, 0, {});
    cover_flight(scene, flight, until);
    cost += steps_left(weapon.projectile, flight, until);
  }
  return capped_product(cost, most_rays(scene.setup().view(), shot));
}

void FollowUpWork::end_early(std::vector<ShotKey> detonated, std::vector<ShotKey> cancelled) {
  detonated_ = std::move(detonated);
  cancelled_ = std::move(cancelled);
  std::ranges::sort(detonated_);
  std::ranges::sort(cancelled_);
}

void FollowUpWork::resume(Scene& scene, const FlightState& flight) {
  if (flight.goes_on()) cover_flight(scene, flight, until());
  add_flight(scene, flight);
}

void FollowUpWork::resume_kept(Scene& scene, std::span<const FlightState> flights,
                               std::vector<FlightState> room) {
  const auto is_cancelled = [&](const FlightState& flight) {
    return is_listed(cancelled_, flight);
  };
  if (!cancelled_.empty() && std::ranges::any_of(flights, is_cancelled)) {
    for (const FlightState& flight : flights) resume(scene, flight);
    return;
  }
  kept_.borrow(scene, flights, std::move(room), [&](const FlightState& flight) {
    cover_flight(scene, flight, until());
    plan_flight(scene, flight);
  });
}

void FollowUpWork::plan_flight(const Scene& scene, const FlightState& flight) {
  is_done_ = false;
  promised_blasts_ += scene.setup().view().weapons[flight.weapon].blast.enabled ? 1 : 0;
}

void FollowUpWork::add_flight(const Scene& scene, const FlightState& flight) {
  if (flight.goes_on() && !is_listed(cancelled_, flight)) {
    plan_flight(scene, flight);
    return added_.add(scene, flight);
  }
  is_done_ = false;
  FlightState cancelled = flight;
  cancelled.status = FlightStatus::kCancelled;
  added_.add(scene, cancelled);
}

void FollowUpWork::add_blast(const Detonation& detonation, uint32_t flight, uint32_t ray) {
  is_done_ = false;
  detonations_.push_back(detonation);
  sources_.push_back({flight, ray});
}

FollowUps FollowUpWork::add(const Scene& scene, const ShotReport& report) {
  const SceneView view = scene.view();
  const Shot& shot = report.shot;
  const WeaponView& weapon = weapon_of(view, shot);
  const auto first_flight = static_cast<uint32_t>(flight_count());
  const auto first_blast = static_cast<uint32_t>(detonations_.size());
  if (shot.detonates && !shot.dry)
    add_blast(detonation_of(shot, report.outcome.origin, 0), kNone, 0);
  for (uint32_t index = 0; index < report.rays.size(); ++index) {
    const RayOutcome& ray = report.rays[index];
    if (weapon.projectile.enabled) {
      add_flight(scene,
                 launch(view, shot, report.outcome, report.instant.time, index, ray.direction));
    } else if (weapon.blast.enabled && ray.stopped != 0) {
      add_blast(detonation_of(shot, ray.blast_position, ray.stopped_by), kNone, index);
    }
  }
  return {{first_flight, static_cast<uint32_t>(flight_count()) - first_flight},
          {first_blast, static_cast<uint32_t>(detonations_.size()) - first_blast}};
}

size_t FollowUpWork::cost_left() const {
  if (is_done_) return 0;
  const size_t flight_cost = capped_sum(kept_.cost_left(), added_.cost_left());
  const size_t blasts = promised_blasts_ + detonations_.size() - next_blast_;
  return capped_sum(flight_cost, blasts * kRaysPerBlast + 1);
}

size_t FollowUpWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  if (is_done_) return 0;
  kept_.take_in_slice();
  added_.take_in_slice();
  for (BlastVictim victim : slice_victims_) {
    victim.detonation += slice_first_blast_;
    victims_.push_back(victim);
  }
  slice_victims_.clear();

  size_t cost = 0;
  if (hit_count() <= max_hits_) {
    cost = kept_.take_slice(scene, budget, batch);
    if (cost < budget) cost += added_.take_slice(scene, budget - cost, batch);
    if (cost > 0) return cost;
    if (!std::exchange(flights_are_done_, true)) end_flights(scene);
    cost = take_blasts(scene, budget, batch);
  }
  is_done_ = cost == 0;
  return cost;
}

void FollowUpWork::end_flights(const Scene& scene) {
  promised_blasts_ = 0;
  first_flight_blast_ = detonations_.size();
  const SceneView view = scene.view();
  uint32_t index = 0;
  for (FlightWork* work : {&kept_, &added_}) {
    work->finish();
    for (FlightState& flight : work->own_states()) {
      if (flight.goes_on() && is_listed(detonated_, flight)) flight.status = FlightStatus::kExpired;
      if (!flight.goes_on() && flight.status != FlightStatus::kCancelled &&
          view.weapons[flight.weapon].blast.enabled)
        add_blast(detonation_of(view, flight), index, flight.ray);
      ++index;
    }
  }
}

size_t FollowUpWork::take_blasts(const Scene& scene, size_t budget, Batch& batch) {
  slice_first_blast_ = next_blast_;
  const auto count = static_cast<uint32_t>(
      std::min(detonations_.size() - next_blast_, (budget - 1) / kRaysPerBlast + 1));
  if (count == 0) return 0;
  batch.blasts.push_back(
      {&scene, span_of(detonations_).slice(next_blast_, count), &slice_victims_});
  next_blast_ += count;
  return count * kRaysPerBlast;
}

FlightReport FollowUpWork::flight(size_t index) const {
  FlightReport report{flight_state(index), index < kept_.size()
                                               ? kept_.hits_of(index)
                                               : added_.hits_of(index - kept_.size())};
  const auto of_flights = std::span(sources_).subspan(first_flight_blast_);
  const auto source = std::ranges::lower_bound(
      of_flights, index, {}, [](const Source& each) { return size_t{each.flight}; });
  if (source != of_flights.end() && source->flight == index)
    report.explosion = explosion(first_flight_blast_ + (source - of_flights.begin()));
  return report;
}

std::vector<FlightState> FollowUpWork::take_live_flights() {
  std::vector<FlightState> live = std::move(kept_.own_states());
  std::erase_if(live, [](const FlightState& flight) { return !flight.goes_on(); });
  std::ranges::copy_if(added_.states(), std::back_inserter(live), &FlightState::goes_on);
  return live;
}

Explosion FollowUpWork::explosion(size_t index) const {
  return {sources_[index].ray, detonations_[index].position,
          std::ranges::equal_range(victims_, index, {}, [](const BlastVictim& victim) {
            return size_t{victim.detonation};
          })};
}

void add_damage(std::span<const BlastVictim> victims, std::vector<Damage>& sums) {
  for (const BlastVictim& victim : victims) add_to_sums(hit_of(victim), sums);
}

std::vector<Damage> damage_of(const FlightReport& report) {
  std::vector<Damage> sums;
  for (const FlightHit& hit : report.hits) add_to_sums(hit.hit, sums);
  if (report.explosion) add_damage(report.explosion->victims, sums);
  return sums;
}

std::string_view material_name(const Scene& scene, const FlightHit& hit) {
  return material_name(scene, hit.interval, hit.hit);
}

}  // namespace salvo
