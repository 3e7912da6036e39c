#include "host/schedule/estimate_work.h"

#include "host/pipeline/cost.h"
#include "host/span.h"

namespace salvo {
namespace {

bool is_out_of_range(const SceneView& scene, const Shot& shot) {
  const PosedEntity target = find_entity(filter_of(scene, shot), shot.target);
  const Vec3 origin = to_local(target.pose, shot.origin);
  const Aabb& bounds = target.body().bounds;
  return length(clamp(origin, bounds.low, bounds.high) - origin) > shot.length;
}

}  // namespace

void Tally::add(const TrialOutcome& trial) {
  ++trials;
  for (uint32_t mark = 0; mark < kMarkCount; ++mark) marked[mark] += trial.marks >> mark & 1U;
  if (trial.killing_round != kNone) ++kills_by_round[trial.killing_round];
  damage += trial.damage;
}

void EstimateWork::add(Scene& scene, const ScenarioSpec& spec) {
  const Shot shot =
      make_shot(scene, spec.shot, scene.locate(spec.shot.view_time, spec.shot.view_blend),
                spec.shot.team.value_or(scene.history().team_of(spec.shot.shooter)));
  const size_t trial_cost = capped_product(spec.rounds, cost_in(scene, shot));
  scenarios_.push_back({shot,
                        {spec.rounds, shot.target, spec.health},
                        spec.round_interval_seconds,
                        spec.trials,
                        trial_cost});
  tallies_.push_back({.out_of_range = is_out_of_range(scene.view(), shot)});
  cost_left_ = capped_sum(cost_left_, capped_product(spec.trials, trial_cost));
  largest_step_ = std::max(largest_step_, trial_cost);
}

void EstimateWork::add_trial(const SceneView& scene, const Scenario& scenario, uint32_t trial,
                             std::vector<Shot>& shots) {
  const uint32_t rounds = scenario.burst.rounds;
  const bool chained = weapon_of(scene, scenario.first_round).recoil.enabled;
  for (uint32_t round = 0; round < rounds; ++round) {
    Shot& shot = shots.emplace_back(scenario.first_round);
    shot.id = uint64_t{trial} * rounds + round + 1;
    shot.time += round * static_cast<double>(scenario.round_interval_seconds);
    shot.to_previous = chained && round > 0 ? 1 : 0;
    shot.to_next = chained && round + 1 < rounds ? 1 : 0;
    if (round > 0) {
      shot.continues = true;
      shot.state_given = false;
    }
  }
}

size_t EstimateWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  count_slices();
  const SceneView view = scene.view();
  size_t cost = 0;
  while (next_scenario_ < scenarios_.size() && cost < budget) {
    const Scenario& scenario = scenarios_[next_scenario_];
    const size_t count = std::min<size_t>(scenario.trials - next_trial_,
                                          (budget - cost - 1) / scenario.trial_cost + 1);
    Slice& slice = slices_.emplace_back(Slice{next_scenario_});
    slice.shots.reserve(count * scenario.burst.rounds);
    for (size_t n = 0; n < count; ++n) add_trial(view, scenario, next_trial_++, slice.shots);
    batch.fires.push_back(
        {&scene, span_of(slice.shots), Detail::kDamage, &slice.output, scenario.burst});
    cost += count * scenario.trial_cost;
    if (next_trial_ == scenario.trials) {
      ++next_scenario_;
      next_trial_ = 0;
    }
  }
  cost_left_ -= cost;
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
    for (const TrialOutcome& trial : slice.output.trials) tallies_[slice.scenario].add(trial);
  }
  slices_.clear();
}

}  // namespace salvo
