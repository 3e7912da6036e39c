#include "host/backends/dispatch/audited_backend.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/budget/work_meter.h"

namespace salvo {
namespace {

template <class T>
bool has_same_bytes(const std::vector<T>& expected, const T* got) {
  return expected.empty() || std::memcmp(expected.data(), got, expected.size() * sizeof(T)) == 0;
}

}  // namespace

bool AuditedBackend::is_due() {
  // A golden-ratio sequence covers [0, 1) evenly, and cannot alias with a periodic pattern of
  // batches.
  constexpr uint64_t kGoldenStep = 0x9e3779b97f4a7c15U;
  return std::ldexp(static_cast<double>(batches_++ * kGoldenStep >> 11U), -53) < fraction_;
}

bool AuditedBackend::agrees(const FireTask& task) {
  FireOutput expected;
  FireTask again = task;
  again.output = &expected;
  reference_.run({.fires = {again}});
  return same_bytes(*task.output, expected);
}

bool AuditedBackend::agrees(const CastTask& task) {
  const size_t detailed = task.query.any_hit ? 0 : task.ray_count;
  std::vector<float> distances(task.ray_count);
  std::vector<uint32_t> entities(detailed);
  std::vector<uint32_t> parts(detailed);
  std::vector<uint32_t> triangles(detailed);
  std::vector<float> normals(3 * detailed);
  const CastColumns& got = task.columns;
  CastTask again = task;
  again.columns = {got.rays,     got.ranges,       distances.data(), entities.data(),
                   parts.data(), triangles.data(), normals.data()};
  reference_.run({.casts = {again}});
  return has_same_bytes(distances, got.distances) && has_same_bytes(entities, got.entities) &&
         has_same_bytes(parts, got.parts) && has_same_bytes(triangles, got.triangles) &&
         has_same_bytes(normals, got.normals);
}

bool AuditedBackend::agrees(const SightTask& task) {
  std::vector<uint8_t> seen(size_t{task.query.viewers.count} * task.query.targets.count);
  SightTask again = task;
  again.seen = seen.data();
  reference_.run({.sights = {again}});
  return has_same_bytes(seen, task.seen);
}

bool AuditedBackend::agrees(const FlightTask& task) {
  FlightOutput expected;
  FlightTask again = task;
  again.output = &expected;
  reference_.run({.flights = {again}});
  return same_bytes(task.output->flights, expected.flights) &&
         same_bytes(task.output->hits, expected.hits);
}

bool AuditedBackend::agrees(const BlastTask& task) {
  std::vector<BlastVictim> expected;
  reference_.run({.blasts = {{task.scene, task.detonations, &expected}}});
  return same_bytes(*task.victims, expected);
}

std::optional<std::string> AuditedBackend::first_difference(const Batch& batch) {
  const auto all_agree = [this](const auto& tasks) {
    return std::ranges::all_of(tasks, [this](const auto& task) { return this->agrees(task); });
  };
  if (!all_agree(batch.fires)) return "shots";
  if (!all_agree(batch.casts)) return "raw rays";
  if (!all_agree(batch.sights)) return "a sight query";
  if (!all_agree(batch.flights)) return "flights";
  if (!all_agree(batch.blasts)) return "blasts";
  return std::nullopt;
}

void AuditedBackend::run(const Batch& batch) {
  inner_->run(batch);
  if (!is_due()) return;
  const WorkMeter not_the_clients(WorkMeter::untimed_terms());
  const std::optional<std::string> difference = first_difference(batch);
  if (difference) reference_.run(batch);
  report_(difference);
}

}  // namespace salvo
