#include "tools/cli/estimate_calls.h"

#include "service/engine/estimate_call.h"
#include "tools/text/progress.h"

namespace salvo {
namespace {

using Scenarios = google::protobuf::RepeatedPtrField<v1::Scenario>;

/// Enough to fill a GPU, and a fraction of a second on a CPU.
constexpr double kEstimateRaysPerCall = 1 << 19;
/// Each call sends the setup and the snapshots again.
constexpr int kMostEstimateCalls = 50;

double rough_ray_count(const v1::EstimateRequest& request, const v1::Scenario& scenario) {
  const auto& weapons = request.setup().weapons();
  const auto weapon = weapons.find(scenario.shot().weapon());
  const double pellets = weapon != weapons.end() ? std::max(weapon->second.pellets(), 1U) : 1;
  const uint32_t trials = request.has_trials() ? request.trials() : kDefaultTrials;
  return pellets * std::max(scenario.rounds(), 1U) * trials;
}

/// How many scenarios from `first` on have at most `most_rays` rays together.
int scenarios_within(double most_rays, const v1::EstimateRequest& request, const Scenarios& all,
                     int first) {
  int end = first;
  while (end < all.size() && (most_rays -= rough_ray_count(request, all[end])) >= 0) ++end;
  return end - first;
}

}  // namespace

v1::EstimateResponse estimate_with_progress(Endpoint& endpoint, v1::EstimateRequest request) {
  Scenarios all;
  all.Swap(request.mutable_scenarios());
  v1::EstimateResponse response;
  Progress progress("estimating");
  double rays_per_call = kEstimateRaysPerCall;
  do {
    const int done = response.estimates_size();
    const int fewest = std::min(all.size() / kMostEstimateCalls + 1, all.size() - done);
    const int count = std::max(fewest, scenarios_within(rays_per_call, request, all, done));
    request.mutable_scenarios()->Assign(all.begin() + done, all.begin() + done + count);
    try {
      const v1::EstimateResponse part = endpoint.estimate(request);
      response.MergeFrom(part);
      *response.mutable_warnings() = part.warnings();  // Each call has the same setup.
    } catch (const RequestError& error) {
      if (count == fewest || error.code() != Code::kInvalidArgument) throw;
      rays_per_call = 0;  // The server's limits may still admit smaller calls.
    }
    progress.show(static_cast<double>(response.estimates_size()) / std::max(all.size(), 1));
  } while (response.estimates_size() < all.size());
  return response;
}

}  // namespace salvo
