#include "service/engine/estimate_call.h"

#include <fmt/format.h>

#include "host/pipeline/results_version.h"
#include "kernels/math/confidence.h"
#include "service/engine/read_shot.h"

namespace salvo {
namespace {

constexpr Range kRounds{1, 4096};

void read_human(const v1::Human& message, const Field& at, BurstSpec& burst) {
  burst.human = {checked(message.reaction_seconds(), kDuration, at.field("reaction_seconds")),
                 checked(message.aim_error_degrees(), {0, 30}, at.field("aim_error_degrees")),
                 checked(message.recoil_control(), kFraction, at.field("recoil_control"))};
  if (message.has_lead()) burst.human->lead = checked(message.lead(), {0, 2}, at.field("lead"));
  if (message.has_aim_point())
    burst.aim_point = checked(message.aim_point(), kCoordinate, at.field("aim_point"));
}

ShotSpec read_scenario_shot(const v1::Scenario& message, const Setup& setup, const Field& at) {
  if (!message.has_human() || message.shot().has_aim())
    return read_unnumbered_shot(message.shot(), setup, at);
  v1::Shot aimed = message.shot();
  aimed.mutable_aim()->set_x(1);  // The human replaces it.
  return read_unnumbered_shot(aimed, setup, at);
}

ScenarioSpec read_scenario(const v1::Scenario& message, uint32_t trials, const Setup& setup) {
  const Field at;
  const Field shot_at = at.field("shot");
  ScenarioSpec spec{{read_scenario_shot(message, setup, shot_at)}, trials};
  BurstSpec& burst = spec.burst;
  if (burst.shot.target == 0) shot_at.field("target").refuse("is needed, to say what a hit is");
  if (message.has_rounds()) burst.rounds = checked(message.rounds(), kRounds, at.field("rounds"));
  burst.cadence = setup.cadence(burst.shot.weapon);
  if (const float seconds =
          checked(message.round_interval_seconds(), kDuration, at.field("round_interval_seconds"));
      seconds > 0)
    burst.cadence.round_seconds = seconds;
  if (message.has_health()) spec.health = checked(message.health(), kLength, at.field("health"));
  if (message.has_human()) read_human(message.human(), at.field("human"), burst);
  if (message.has_motion()) {
    const Field motion = at.field("motion");
    burst.start_window_seconds = checked(message.motion().start_window_seconds(), kDuration,
                                         motion.field("start_window_seconds"));
    if (!burst.shot.present.empty()) shot_at.field("present").refuse("does not go with motion");
    if (burst.shot.view_blend) shot_at.field("view_blend").refuse("does not go with motion");
  }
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

/// Of the trial with this rank, fastest first. Trials with no kill rank last, and have none.
template <class Measure>
std::optional<Measure> measure_at(const std::map<Measure, uint32_t>& kills_by_measure,
                                  double rank) {
  if (rank < 1) return 0;
  for (const auto& [measure, kills] : kills_by_measure) {
    rank -= kills;
    if (rank <= 0) return measure;
  }
  return std::nullopt;
}

void write_kills(const Tally& tally, v1::ScenarioEstimate& estimate) {
  const auto seconds_at = [&](double rank) { return measure_at(tally.kills_by_seconds, rank); };
  uint32_t kills = 0;
  for (const auto& entry : tally.kills_by_seconds) kills += entry.second;
  write_chance(kills, tally.trials, *estimate.mutable_kill());
  const Confidence ranks = median_ranks(tally.trials);
  const double middle = ceil(tally.trials / 2.0);
  if (const auto median = seconds_at(middle)) estimate.set_median_kill_seconds(*median);
  if (const auto round = measure_at(tally.kills_by_round, middle))
    estimate.set_median_kill_rounds(*round);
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
  if (tally.burst_seconds > 0) {
    const double rate = tally.damage / tally.trials / tally.burst_seconds;
    estimate.set_damage_per_second(static_cast<float>(std::min(rate, kFinite.high)));
  }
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
