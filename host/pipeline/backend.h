// The one interface to the reference, cpu and cuda backends. All give the same bytes.
#pragma once

#include <algorithm>
#include <chrono>
#include <span>
#include <stdexcept>

#include "host/scene/scene.h"
#include "kernels/ballistics/blast.h"
#include "kernels/ballistics/flight_state.h"
#include "kernels/ballistics/trial.h"
#include "kernels/pipeline/shot.h"
#include "kernels/query/cast.h"
#include "kernels/query/sight.h"
#include "kernels/query/sight_hints.h"

namespace salvo {

/// Each array is in the order of the shots, whose counts say how many entries are theirs.
struct FireOutput {
  std::vector<ShotOutcome> shots;
  std::vector<RayOutcome> rays;  ///< Empty for Detail::kDamage.
  std::vector<Hit> hits;         ///< Empty unless Detail::kHits.
  std::vector<Damage> damage;
  std::vector<TrialOutcome> trials;  ///< If the shots are trials, only this is filled.
};

template <class T>
[[nodiscard]] bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

[[nodiscard]] inline bool same_bytes(const FireOutput& a, const FireOutput& b) {
  return same_bytes(a.shots, b.shots) && same_bytes(a.rays, b.rays) && same_bytes(a.hits, b.hits) &&
         same_bytes(a.damage, b.damage) && same_bytes(a.trials, b.trials);
}

struct FireTask {
  const Scene* scene;
  Span<const Shot> shots;  ///< No recoil chain leads out of these.
  Detail detail;
  FireOutput* output;  ///< Overwritten.
  Trials trials{};     ///< Trials are whole, and have Detail::kDamage.
};

struct FlightOutput {
  std::vector<FlightState> flights;
  std::vector<FlightHit>
      hits;  ///< By flight, and then in order. Only those that harm, unless Detail::kHits.
};

/// Takes each flight through the steps that end by `until`, and no more than `most_steps`.
struct FlightTask {
  const Scene* scene;  ///< Its timeline covers them.
  Span<const FlightState> flights;
  double until;
  uint32_t most_steps;
  Detail detail;
  FlightOutput* output;  ///< Overwritten.
};

struct BlastTask {
  const Scene* scene;
  Span<const Detonation> detonations;
  std::vector<BlastVictim>* victims;  ///< Overwritten, by detonation and then by entity.
};

struct CastTask {
  const Scene* scene;
  CastQuery query;
  CastColumns columns;
  uint32_t ray_count;
};

struct SightTask {
  const Scene* scene;
  SightQuery query;
  uint8_t* seen;     ///< Gets 1 or 0 for each viewer of each target in turn.
  SightHints hints;  ///< In the same order. A backend may read and change them.
};

/// Work from any number of matches and levels. A task may be empty.
struct Batch {
  std::vector<FireTask> fires;
  std::vector<CastTask> casts;
  std::vector<SightTask> sights;
  /// Ticks or other small requests, which a backend runs ahead of bulk work.
  bool is_urgent = false;
  std::vector<FlightTask> flights;
  std::vector<BlastTask> blasts;
  /// It is far slower than its cost. A GPU cannot be interrupted, so it should go to none.
  bool avoids_gpu = false;

  [[nodiscard]] bool empty() const {
    return fires.empty() && casts.empty() && sights.empty() && flights.empty() && blasts.empty();
  }
};

/// A backend cannot start on this machine, or failed during a batch.
class BackendError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// It says nothing against the GPU, whose memory others may hold for a while.
class OutOfGpuMemory : public BackendError {
 public:
  using BackendError::BackendError;
};

/// How long the host waits for a GPU's work; nothing for ever.
using GpuDeadline = std::optional<std::chrono::steady_clock::duration>;

/// The GPU did not finish in time. It takes no work until it has.
class GpuOverdue : public BackendError {
 public:
  using BackendError::BackendError;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// "reference", "cpu", "cuda" or "auto".
  [[nodiscard]] virtual std::string name() const = 0;
  /// What it runs on, for people: "AVX2, 8 threads", or a GPU's name.
  [[nodiscard]] virtual std::string device() const = 0;

  /// Whether each batch has a fixed cost, so that small ones are worth gathering and two at once
  /// hide each other's copies.
  [[nodiscard]] virtual bool is_offloaded() const { return false; }

  /// Whether a batch of this cost (see cost.h) would run on the CPU.
  [[nodiscard]] virtual bool stays_on_host(size_t /*cost*/) const { return !is_offloaded(); }

  /// Does ahead of time what the first batch that uses a mesh would have to.
  virtual void prepare(const SharedMesh& /*mesh*/) {}

  /// Returns when all outputs are written. Several threads may call it at once, and a small batch
  /// does not wait for a large one. On the CPU it stops when the thread's WorkMeter says so. After
  /// an exception the batch may be run again.
  virtual void run(const Batch& batch) = 0;
};

}  // namespace salvo
