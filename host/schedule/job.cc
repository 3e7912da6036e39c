#include "host/schedule/job.h"

#include "host/threads/float_mode.h"

namespace salvo {
namespace {

// Summed over an item's forms in the backend, in protobuf and on the wire. A test compares these
// with a real server's memory.
constexpr size_t kBytesPerDetailedRay = 160;
constexpr size_t kBytesPerHit = 448;
constexpr size_t kBytesPerFlight = 3072;
constexpr size_t kBytesPerSightPair = 16;
constexpr size_t kBytesPerBuiltPose = 256;
constexpr size_t kBytesPerTrialRay = 192;
constexpr size_t kBytesPerTrialFlight = 2048;

}  // namespace

void Job::add_shot(const ShotSpec& spec, const RecoilState& inherited) {
  fire.add(scene, spec, inherited);
  const Shot& shot = fire.last_shot();
  if (!has_follow_ups(scene.setup().view(), shot)) return;
  if (weapon_of(scene.setup().view(), shot).projectile.enabled)
    promised_flights += most_rays(scene.setup().view(), shot);
  promised_cost = capped_sum(
      promised_cost, prepare_follow_ups(scene, shot, fire.last_instant().time, follow_ups.until()));
}

size_t Job::cost_left() const {
  return fire.cost_left() + cast.cost_left() + sight.cost_left() + estimate.cost_left() +
         follow_ups.cost_left() + promised_cost;
}

size_t Job::result_count() const {
  const size_t rays = fire.detail() == Detail::kDamage ? 0 : fire.ray_count();
  return fire.shot_count() + rays + fire.hit_count() + follow_ups.hit_count() + flight_count();
}

size_t Job::result_bytes(size_t slice_cost) const {
  const bool has_rays = fire.task_detail() != Detail::kDamage;
  const size_t hits = std::max(fire.likely_hit_count(), fire.hit_count() + follow_ups.hit_count());
  return fire.ray_count() * (has_rays ? kBytesPerDetailedRay : 0) + hits * kBytesPerHit +
         flight_count() * kBytesPerFlight + follow_ups.explosion_count() * kBytesPerHit +
         sight.pair_count() * kBytesPerSightPair + scene.built_pose_count() * kBytesPerBuiltPose +
         estimate.slice_rays(slice_cost) * kBytesPerTrialRay +
         estimate.slice_flights() * kBytesPerTrialFlight;
}

size_t Job::take_slice(size_t budget, Batch& batch) {
  const StandardFloatMode mode;  // Launches and sums of damage are computed here.
  if (promised_cost > 0 && fire.cost_left() == 0) {
    follow_ups.reserve(promised_flights);
    promised_cost = promised_flights = 0;
    fire.for_each_report([&](const ShotReport& report) {
      follow_ups_of_shots.push_back(follow_ups.add(scene, report));
    });
  }
  if (budget == 0) return 0;
  size_t cost = fire.take_slice(scene, budget, batch);
  if (cost < budget && promised_cost == 0)
    cost += follow_ups.take_slice(scene, budget - cost, batch);
  if (cost < budget) cost += cast.take_slice(scene, budget - cost, batch);
  if (cost < budget) cost += sight.take_slice(scene, budget - cost, batch);
  if (cost < budget) cost += estimate.take_slice(scene, budget - cost, batch);
  return cost;
}

void Job::run(Backend& backend, size_t slice_cost) {
  while (cost_left() > 0) {
    Batch batch;
    take_slice(slice_cost, batch);
    if (!batch.empty()) backend.run(batch);
  }
}

void run_together(std::span<Job* const> jobs, Backend& backend) {
  while (std::ranges::any_of(jobs, [](const Job* job) { return job->cost_left() > 0; })) {
    Batch batch;
    for (Job* job : jobs) job->take_slice(job->cost_left(), batch);
    if (!batch.empty()) backend.run(batch);
  }
}

}  // namespace salvo
