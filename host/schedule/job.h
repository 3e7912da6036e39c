#pragma once

#include <limits>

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

  [[nodiscard]] size_t cost_left() const {
    return fire.cost_left() + cast.cost_left() + sight.cost_left() + estimate.cost_left();
  }

  /// The cost of the largest shot, ray, viewer or trial. A slice cannot be cut finer.
  [[nodiscard]] size_t largest_step() const {
    return std::max(
        {fire.largest_step(), cast.largest_step(), sight.largest_step(), estimate.largest_step()});
  }

  /// Adds about `budget` of work to a batch, and returns its cost.
  size_t take_slice(size_t budget, Batch& batch) {
    size_t cost = fire.take_slice(scene, budget, batch);
    if (cost < budget) cost += cast.take_slice(scene, budget - cost, batch);
    if (cost < budget) cost += sight.take_slice(scene, budget - cost, batch);
    if (cost < budget) cost += estimate.take_slice(scene, budget - cost, batch);
    return cost;
  }

  /// Runs all that is left, on the calling thread.
  void run(Backend& backend, size_t slice_cost = std::numeric_limits<uint32_t>::max()) {
    while (cost_left() > 0) {
      Batch batch;
      take_slice(slice_cost, batch);
      backend.run(batch);
    }
  }
};

}  // namespace salvo
