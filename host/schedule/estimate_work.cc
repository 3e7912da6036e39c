#include "host/schedule/estimate_work.h"

#include "host/pipeline/cost.h"
#include "host/span.h"

namespace salvo {
namespace {

/// This bounds memory, however large a slice may be.
constexpr size_t kMostFlightsAtOnce = 16384;

bool is_out_of_range(const SceneView& scene, const Shot& shot) {
  const PosedEntity target = find_entity(filter_of(scene, shot), shot.target);
  const Vec3 origin = to_local(target.pose, shot.origin);
  const Aabb& bounds = target.body().bounds;
  const WeaponView& weapon = weapon_of(scene, shot);
  const float reach = (weapon.projectile.enabled ? weapon.range : shot.length) +
                      weapon.thickness.hitbox_radius + weapon.blast.radius;
  return length(clamp(origin, bounds.low, bounds.high) - origin) > reach;
}

/// Damage to the target, so long after the first round.
struct TimedDamage {
  double seconds;
  float amount;
  uint32_t round;
};

/// Rounded to 13 binary digits, so that a tally's memory does not grow with its trials.
float coarse(double seconds) {
  return float_from_bits((bits_of_float(static_cast<float>(seconds)) + 0x400U) & ~0x7ffU);
}

}  // namespace

void Tally::add(const TrialOutcome& trial, float kill_seconds) {
  ++trials;
  for (uint32_t mark = 0; mark < kMarkCount; ++mark) marked[mark] += trial.marks >> mark & 1U;
  damage += trial.damage;
  if (trial.killing_round == kNone) return;
  ++kills_by_seconds[kill_seconds];
  ++kills_by_round[trial.killing_round + 1];
}

void EstimateWork::add(Scene& scene, const ScenarioSpec& spec) {
  const Burst burst(scene, spec.burst);
  const SceneView view = scene.view();
  const Shot& shot = burst.first_round();
  const uint32_t rounds = spec.burst.rounds;
  const bool follows_up = has_follow_ups(view, shot);
  scenarios_.push_back({burst,
                        {rounds, shot.target, spec.health, weapon_of(view, shot).damage_once},
                        spec.trials,
                        follows_up});
  tallies_.push_back(
      {.burst_seconds = burst.seconds_to(rounds), .out_of_range = is_out_of_range(view, shot)});
  cost_left_ = capped_sum(cost_left_, capped_product(spec.trials, burst.cost()));
  const size_t trial_rays = size_t{rounds} * most_rays(view, shot);
  most_trial_rays_ = std::max(most_trial_rays_, trial_rays);
  if (follows_up) {
    most_flights_ =
        std::min(most_flights_ + spec.trials * trial_rays, kMostFlightsAtOnce + most_trial_rays_);
  }
}

size_t EstimateWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  if (is_following_up_) {
    if (const size_t cost = take_follow_ups(scene, budget, batch); cost > 0) return cost;
    is_following_up_ = false;
  }
  count_slices();
  const SceneView view = scene.view();
  size_t cost = 0;
  size_t flights = 0;
  while (next_scenario_ < scenarios_.size() && cost < budget) {
    const Scenario& scenario = scenarios_[next_scenario_];
    const size_t trial_rays = size_t{scenario.reduction.rounds} *
                              std::max(most_rays(view, scenario.burst.first_round()), 1U);
    size_t count = std::min<size_t>(scenario.trials - next_trial_,
                                    (budget - cost - 1) / scenario.burst.cost() + 1);
    if (scenario.has_follow_ups) {
      if (flights >= kMostFlightsAtOnce) break;
      count = std::min(count, (kMostFlightsAtOnce - flights - 1) / trial_rays + 1);
      flights += count * trial_rays;
      is_following_up_ = true;
    }
    Slice& slice = slices_.emplace_back(Slice{next_scenario_});
    slice.shots.reserve(count * scenario.reduction.rounds);
    for (size_t n = 0; n < count; ++n) scenario.burst.add_trial(view, next_trial_++, slice.shots);
    FireTask& task = batch.fires.emplace_back(
        FireTask{&scene, span_of(slice.shots), Detail::kHits, &slice.output});
    if (!scenario.has_follow_ups)
      task = {&scene, task.shots, Detail::kDamage, task.output, scenario.reduction};
    cost += count * scenario.burst.cost();
    if (next_trial_ == scenario.trials) {
      ++next_scenario_;
      next_trial_ = 0;
    }
  }
  cost_left_ -= cost;
  return cost;
}

size_t EstimateWork::take_follow_ups(const Scene& scene, size_t budget, Batch& batch) {
  const SceneView view = scene.view();
  size_t cost = 0;
  for (Slice& slice : slices_) {
    const Scenario& scenario = scenarios_[slice.scenario];
    if (!scenario.has_follow_ups) continue;
    if (slice.of_shots.empty()) {
      std::span<const RayOutcome> rays = slice.output.rays;
      for (size_t n = 0; n < slice.shots.size(); ++n) {
        const ShotOutcome& outcome = slice.output.shots[n];
        const Instant instant{.time = scenario.burst.view_time_of(view, slice.shots[n])};
        slice.of_shots.push_back(slice.follow_ups.add(
            scene, {slice.shots[n], instant, outcome, rays.first(outcome.ray_count)}));
        rays = rays.subspan(outcome.ray_count);
      }
    }
    if (cost < budget) cost += slice.follow_ups.take_slice(scene, budget - cost, batch);
  }
  return cost;
}

const std::vector<Tally>& EstimateWork::tallies() {
  count_slices();
  return tallies_;
}

/// Trials are added one by one in their order, so the sum of damage is the same however they were
/// cut.
void EstimateWork::count_slices() {
  for (const Slice& slice : slices_) {
    const Scenario& scenario = scenarios_[slice.scenario];
    if (scenario.has_follow_ups) count_followed_up(slice);
    for (const TrialOutcome& trial : slice.output.trials) {
      tallies_[slice.scenario].add(
          trial, static_cast<float>(scenario.burst.seconds_to(trial.killing_round)));
    }
  }
  slices_.clear();
}

/// A later round may land before an earlier one, so a trial's damage is summed in order of time.
void EstimateWork::count_followed_up(const Slice& slice) {
  const Scenario& scenario = scenarios_[slice.scenario];
  const Trials& burst = scenario.reduction;
  std::span<const Hit> hits = slice.output.hits;
  std::vector<TimedDamage> damage;
  for (size_t first = 0; first < slice.shots.size(); first += burst.rounds) {
    TrialOutcome trial;
    damage.clear();
    for (uint32_t round = 0; round < burst.rounds; ++round) {
      const auto take_in = [&](const Hit& hit, double seconds) {
        damage.push_back({seconds, trial.take_in(hit, burst.target), round});
      };
      const auto take_in_blast = [&](const Explosion& explosion, double seconds) {
        for (const BlastVictim& victim : explosion.victims) take_in(hit_of(victim), seconds);
      };
      const ShotOutcome& outcome = slice.output.shots[first + round];
      const double fired = scenario.burst.seconds_to(round);
      const auto own_hits = hits.first(outcome.hit_count);
      hits = hits.subspan(outcome.hit_count);
      damage.push_back({fired,
                        damage_of_round(
                            burst, outcome.no_path != 0,
                            [&](auto visit) { std::ranges::for_each(own_hits, visit); }, trial),
                        round});

      const auto [flights, explosions] = slice.of_shots[first + round];
      for (uint32_t n = 0; n < explosions.count; ++n)
        take_in_blast(slice.follow_ups.explosion(explosions.first + n), fired);
      for (uint32_t n = 0; n < flights.count; ++n) {
        const FlightReport flight = slice.follow_ups.flight(flights.first + n);
        for (const FlightHit& hit : flight.hits)
          take_in(hit.hit, fired + (hit.time - flight.state.view_time));
        if (flight.explosion)
          take_in_blast(*flight.explosion, fired + flight.state.motion.age_seconds);
      }
    }

    std::ranges::sort(damage, {}, [](TimedDamage each) {
      return std::tuple(each.seconds, each.amount, each.round);
    });
    double kill_seconds = 0;
    for (const auto [seconds, amount, round] : damage) {
      trial.damage += amount;
      if (trial.killing_round != kNone || trial.damage < burst.health) continue;
      trial.killing_round = round;
      kill_seconds = seconds;
    }
    tallies_[slice.scenario].add(trial, coarse(kill_seconds));
  }
}

}  // namespace salvo
