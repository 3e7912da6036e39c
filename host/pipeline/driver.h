// The one driver of the cpu and cuda backends. It cuts a batch into pieces, and names their stages.
#pragma once

#include "host/pipeline/backend.h"
#include "host/pipeline/fire_driver.h"

namespace salvo {

void run_casts(Executor& executor, Headroom& headroom, const std::vector<CastTask>& tasks);
void run_sights(Executor& executor, Headroom& headroom, const std::vector<SightTask>& tasks);
void run_flights(Executor& executor, Headroom& headroom, const std::vector<FlightTask>& tasks);
void run_blasts(Executor& executor, Headroom& headroom, const std::vector<BlastTask>& tasks);

/// It runs one batch at a time, and keeps its buffers for the next.
class Driver {
 public:
  /// Returns when all outputs are written. The caller then resets the executor's memory.
  void run(Executor& executor, const Batch& batch) {
    Headroom headroom;
    if (!batch.fires.empty()) fires_.run(executor, headroom, batch.fires);
    if (!batch.casts.empty()) run_casts(executor, headroom, batch.casts);
    if (!batch.sights.empty()) run_sights(executor, headroom, batch.sights);
    if (!batch.flights.empty()) run_flights(executor, headroom, batch.flights);
    if (!batch.blasts.empty()) run_blasts(executor, headroom, batch.blasts);
  }

 private:
  FireDriver fires_;
};

}  // namespace salvo
