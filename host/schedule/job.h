#pragma once

#include <limits>

#include "host/budget/work_meter.h"
#include "host/pipeline/cost.h"
#include "host/schedule/estimate_work.h"
#include "host/schedule/query_work.h"

namespace salvo {

/// All that one request asks of a backend. It is run in slices, one after another, and gives the
/// same results however it is cut. It must not move once a slice has been taken.
struct Job {
  Scene scene;
  FireWork fire;
  CastWork cast;
  SightWork sight;
  EstimateWork estimate;
  FollowUpWork follow_ups;
  /// For each shot once all have been run, unless none can have any.
  std::vector<FollowUps> follow_ups_of_shots;
  /// The most that can follow from the shots that have not yet been run.
  size_t promised_cost = 0;
  size_t promised_flights = 0;
  /// What jobs like it have lately taken, which picks its first lane.
  CpuTime expected_time{};
  CpuTime used_time{};  ///< On the threads that ran its slices, their helpers aside.

  /// As `FireWork::add`, and plans for what follows from it.
  void add_shot(const ShotSpec& spec, const RecoilState& inherited = {});

  /// At most, with those that the shots will launch.
  [[nodiscard]] size_t flight_count() const { return follow_ups.flight_count() + promised_flights; }

  [[nodiscard]] size_t cost_left() const;

  /// How many hits, rays, shots and flights the response will list.
  [[nodiscard]] size_t result_count() const;

  /// The memory of its results and of one slice of trials, in the backend and in the response. It
  /// grows if there are more hits than is likely.
  [[nodiscard]] size_t result_bytes(size_t slice_cost) const;

  /// Adds about `budget` of work to a batch, and returns its cost. It may add none, when all that
  /// was left was to take in results.
  size_t take_slice(size_t budget, Batch& batch);

  /// Runs all that is left, on the calling thread.
  void run(Backend& backend, size_t slice_cost = std::numeric_limits<uint32_t>::max());
};

/// Runs all that is left of some jobs on the calling thread, in as few batches as can be.
void run_together(std::span<Job* const> jobs, Backend& backend);

}  // namespace salvo
