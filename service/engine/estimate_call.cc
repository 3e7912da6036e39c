#include "service/engine/estimate_call.h"

#include <fmt/core.h>

#include "host/pipeline/results_version.h"
#include "kernels/math/confidence.h"
#include "service/engine/read_shot.h"

namespace salvo {
namespace {

constexpr Range kRounds{1, 4096};

ScenarioSpec read_scenario(const v1::Scenario& message, uint32_t trials, const Setup& setup) {
  const Field at;
  const Field shot_at = at.field("shot");
  ScenarioSpec spec{read_unnumbered_shot(message.shot(), setup, shot_at), trials};
  if (spec.shot.target == 0) shot_at.field("target").refuse("is needed, to say what a hit is");
  if (message.has_rounds()) spec.rounds = checked(message.rounds(), kRounds, at.field("rounds"));
  spec.round_interval_seconds =
      checked(message.round_interval_seconds(), kDuration, at.field("round_interval_seconds"));
  if (message.has_health()) spec.health = checked(message.health(), kLength, at.field("health"));
  return spec;
}

void write_chance(uint32_t successes, uint32_t trials, v1::Chance& message) {
  const Confidence interval = wilson_interval(successes, trials);
  message.set_chance(static_cast<float>(static_cast<double>(successes) / trials));
  message.set_low(static_cast<float>(interval.low));
  message.set_high(static_cast<float>(interval.high));
}

v1::Difficulty difficulty_of(const Tally& tally) {
  const uint32_t damaged = tally.count(Mark::kDamaged);
  if (damaged == 0 && (tally.out_of_range || tally.count(Mark::kNoPath) > 0))
    return v1::DIFFICULTY_IMPOSSIBLE;
  const uint64_t percent = uint64_t{100} * damaged / tally.trials;
  if (percent >= 95) return v1::DIFFICULTY_TRIVIAL;
  if (percent >= 75) return v1::DIFFICULTY_EASY;
  if (percent >= 50) return v1::DIFFICULTY_MODERATE;
  return percent >= 25 ? v1::DIFFICULTY_HARD : v1::DIFFICULTY_VERY_HARD;
}

void write_kills(const Tally& tally, v1::ScenarioEstimate& estimate) {
  // The time to kill of the trial with this rank, fastest first. Trials with no kill rank last, and
  // have no time.
  const auto seconds_at = [&](double rank) -> std::optional<float> {
    if (rank < 1) return 0;
    for (const auto& [seconds, kills] : tally.kills_by_seconds) {
      rank -= kills;
      if (rank <= 0) return seconds;
    }
    return std::nullopt;
  };
  uint32_t kills = 0;
  for (const auto& entry : tally.kills_by_seconds) kills += entry.second;
  write_chance(kills, tally.trials, *estimate.mutable_kill());
  const Confidence ranks = median_ranks(tally.trials);
  if (const auto median = seconds_at(ceil(tally.trials / 2.0)))
    estimate.set_median_kill_seconds(*median);
  if (const auto low = seconds_at(ranks.low)) estimate.set_median_kill_seconds_low(*low);
  if (const auto high = seconds_at(ranks.high)) estimate.set_median_kill_seconds_high(*high);
}

void write_estimate(const v1::Scenario& scenario, const Tally& tally,
                    v1::ScenarioEstimate& estimate) {
  if (tally.count(Mark::kNoPath) > 0) estimate.set_status(v1::STATUS_NO_PATH);
  write_chance(tally.count(Mark::kHit), tally.trials, *estimate.mutable_hit());
  write_chance(tally.count(Mark::kGraze), tally.trials, *estimate.mutable_graze());
  write_chance(tally.count(Mark::kCritical), tally.trials, *estimate.mutable_critical());
  write_chance(tally.count(Mark::kCollateral), tally.trials, *estimate.mutable_collateral());
  estimate.set_mean_damage(static_cast<float>(tally.damage / tally.trials));
  estimate.set_difficulty(difficulty_of(tally));
  if (scenario.has_health()) write_kills(tally, estimate);
}

}  // namespace

EstimateCall::EstimateCall(const Context& context, const v1::EstimateRequest& request,
                           v1::EstimateResponse& response)
    : Call(context, request.setup(), request.snapshots(), *response.mutable_warnings()),
      request_(request),
      response_(response) {
  const Field root;
  const uint32_t trials = request.has_trials() ? request.trials() : kDefaultTrials;
  if (trials == 0) root.field("trials").refuse("must be at least 1");
  if (trials > limits_.trials)
    root.field("trials").refuse(fmt::format("is {}, and the limit is {}", trials, limits_.trials));
  check_count(request.scenarios_size(), limits_.shots, root.field("scenarios"));
  for (const v1::Scenario& scenario : request.scenarios()) {
    v1::ScenarioEstimate& estimate = *response.add_estimates();
    try {
      job_.estimate.add(job_.scene, read_scenario(scenario, trials, job_.scene.setup()));
    } catch (const RequestError& error) {
      estimate.set_error(error.what());
    } catch (const InvalidShot& error) {
      estimate.set_error(std::string("shot.") + error.what());
    }
    if (!estimate.error().empty()) estimate.set_status(v1::STATUS_INVALID);
    check_work(root.field("scenarios"));
  }
}

void EstimateCall::respond() {
  auto tally = job_.estimate.tallies().begin();
  for (int i = 0; i < response_.estimates_size(); ++i) {
    if (response_.estimates(i).status() == v1::STATUS_INVALID) continue;
    write_estimate(request_.scenarios(i), *tally++, *response_.mutable_estimates(i));
  }
  response_.set_results_version(kResultsVersion);
}

}  // namespace salvo
