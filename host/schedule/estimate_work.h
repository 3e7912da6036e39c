// One request's scenarios. Their shots are made a slice at a time, and only counts are kept, so
// memory does not grow with the trials.
#pragma once

#include <array>
#include <map>

#include "host/schedule/burst.h"
#include "host/schedule/follow_up_work.h"

namespace salvo {

struct ScenarioSpec {
  BurstSpec burst;
  uint32_t trials = 1;
  float health = kInfinity;
};

struct Tally {
  uint32_t trials = 0;
  std::array<uint32_t, kMarkCount> marked{};  ///< How many trials have each Mark.
  std::map<float, uint32_t> kills_by_seconds;
  std::map<uint32_t, uint32_t> kills_by_round;  ///< From 1.
  double damage = 0;
  double burst_seconds = 0;  ///< From the first round until one more could leave.
  bool out_of_range = false;

  [[nodiscard]] uint32_t count(Mark mark) const { return marked[static_cast<uint32_t>(mark)]; }
  /// `kill_seconds` counts only if the trial has a killing round.
  void add(const TrialOutcome& trial, float kill_seconds);
};

class EstimateWork {
 public:
  /// Throws InvalidShot, and the scenario is then left out.
  void add(Scene& scene, const ScenarioSpec& spec);

  [[nodiscard]] size_t cost_left() const { return cost_left_ + (is_following_up_ ? 1 : 0); }
  /// The most that a slice with this budget can hold. A trial is never cut.
  [[nodiscard]] size_t slice_rays(size_t budget) const {
    return std::min(cost_left_, budget) + most_trial_rays_;
  }
  [[nodiscard]] size_t slice_flights() const { return most_flights_; }

  /// Adds the next trials to a batch, and returns their cost. The last slice must have been run.
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);

  /// For each scenario that was added, once all slices have been run.
  [[nodiscard]] const std::vector<Tally>& tallies();

 private:
  struct Scenario {
    Burst burst;
    Trials reduction;
    uint32_t trials;
    /// The backend then cannot reduce its trials, so their shots come back with their rays.
    bool has_follow_ups;
  };

  struct Slice {
    size_t scenario;
    std::vector<Shot> shots;
    FireOutput output;
    FollowUpWork follow_ups;
    std::vector<FollowUps> of_shots;  ///< Once they have been run.
  };

  size_t take_follow_ups(const Scene& scene, size_t budget, Batch& batch);
  void count_slices();
  void count_followed_up(const Slice& slice);

  std::vector<Scenario> scenarios_;
  std::vector<Tally> tallies_;
  size_t cost_left_ = 0;
  size_t most_trial_rays_ = 0;
  size_t most_flights_ = 0;
  size_t next_scenario_ = 0;
  uint32_t next_trial_ = 0;
  std::deque<Slice> slices_;  ///< Those of the last batch of shots.
  bool is_following_up_ = false;
};

}  // namespace salvo
