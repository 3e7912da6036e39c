#include "host/schedule/job.h"

#include "host/threads/float_mode.h"

namespace salvo {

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

size_t Job::largest_step() const {
  return std::max({fire.largest_step(), cast.largest_step(), sight.largest_step(),
                   estimate.largest_step(), follow_ups.largest_step()});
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
