// Compiled once for each instruction set, into the namespace SALVO_SIMD. It must use no template of
// the standard library: the linker would keep one copy of it for all sets.
#include "host/backends/cpu/worker.h"

#include "host/backends/cpu/simd/caster.h"
#include "host/backends/cpu/simd/flight_lanes.h"
#include "host/backends/cpu/simd/intersector.h"
#include "host/backends/cpu/simd/one_ray.h"
#include "host/backends/cpu/simd/outline_lanes.h"
#include "host/backends/cpu/simd/spawner.h"
#include "host/backends/cpu/simd/sweep_stream.h"

namespace salvo::SALVO_SIMD {
namespace {

/// Whether round 0 shows that a path has nothing to report.
bool is_harmless(const Wave& wave, uint32_t ray) {
  const QueryFilter& filter = wave.rays.filter(ray);
  const TriangleHit level = wave.level_hits[ray];
  return filter.entities_only && wave.parts_of(ray) == nullptr &&
         (level.triangle == kNone ||
          material_at(*filter.scene, level_crossing(level)).passage == Passage::kStops);
}

constexpr auto kSearch = [](const MeshView& mesh, const auto& query) {
  return search_one_ray(mesh, query);
};

class SimdWorker final : public Worker {
 public:
  [[nodiscard]] MeshSearch search() const override { return search_one_ray; }

  void for_each(AnyStage any, uint32_t count) override {
    any.visit([&](const auto& stage) { run(stage, count); });
  }

  [[nodiscard]] bool intersect(const Wave& wave, uint32_t count) override {
    if (wave.rays.may_be_thick) return false;
    intersector_.intersect(wave, count);
    return true;
  }

 private:
  template <class Stage>
  __attribute__((noinline, flatten)) void run(const Stage& stage, uint32_t count) {
    run_in_order(stage, count, kSearch);
  }

  /// Few legs come here, and inlining all of it would take minutes to compile.
  static void run(const Respond<FlyLeg>& stage, uint32_t count) {
    run_in_order(stage, count, kSearch);
  }

  // These stages have a faster way to the same bytes.

  void run(const BeginGlances& stage, uint32_t count) { intersector_.begin_glances(stage, count); }
  void run(const ScoutLegs& stage, uint32_t count) { flights_.run(stage, count); }
  void run(const ProbeOutlines& stage, uint32_t count) { outlines_.run(stage, count); }
  void run(const SpawnRays& stage, uint32_t /*count*/) { spawner_.run(stage); }
  void run(const SpawnCasts& stage, uint32_t count) { spawn_casts(stage, count); }

  void run(const Respond<AnswerCast>& stage, uint32_t count) {
    const bool is_thick = stage.wave.rays.may_be_thick;
    if (stage.open_rays != nullptr || (is_thick && stage.wave.kind != RayKind::kClosestHit))
      return run_in_order(stage, count, kSearch);
    if (is_thick) return answer_sweeps(stage, count);
    SALVO_ASSERT(count == intersector_.block().count);
    answer_casts(stage, intersector_.block());
  }

  __attribute__((noinline, flatten)) void run(const Respond<FlyPath>& shared, uint32_t count) {
    const Respond<FlyPath> stage = shared;
    for (uint32_t index = 0; index < count; ++index) {
      if (stage.open_rays == nullptr && is_harmless(stage.wave, index)) {
        stage.responder.paths.hit_ranges[stage.first_ray + index] = {};
      } else {
        count_steps(kStepsPerItem);
        stage(index);
      }
    }
  }

  __attribute__((noinline, flatten)) void run(const SweepLevel& shared, uint32_t count) {
    const SweepLevel stage = shared;
    const Rays& all = stage.wave.rays;
    const MeshView* const level = all.filter(0).scene->level;
    if (LevelSearch::is_absent(level)) return run_in_order(stage, count, kSearch);
    for (uint32_t next = 0; next < count;) {
      const Ray* rays[SweepStream::kSize + kLanes];
      float radii[SweepStream::kSize + kLanes];
      uint32_t size = 0;
      for (; next < count && size < SweepStream::kSize; ++next) {
        rays[size] = &all.rays[next];
        radii[size] = all.filter(next).thickness.radius;
        if (radii[size] > 0 && rays[size]->start <= rays[size]->end) {
          ++size;
        } else {
          trace_one(stage, next, kSearch);
        }
      }
      for (uint32_t lane = 0; lane < kLanes; ++lane) {
        rays[size + lane] = rays[0];
        radii[size + lane] = radii[0];
      }
      sweeps_.search(*level, rays, radii, size, stage.wave.kind == RayKind::kOcclusion);
      for (uint32_t n = 0; n < size; ++n)
        stage.finish(static_cast<uint32_t>(rays[n] - all.rays), sweeps_.hit(n));
    }
  }

  Intersector intersector_;
  SweepStream sweeps_;
  Spawner spawner_;
  OutlineLanes outlines_;
  FlightLanes flights_;
};

}  // namespace

// The parentheses zero its memory, which the traversal stacks and the counters rely on.
Worker* new_worker() { return new SimdWorker(); }

}  // namespace salvo::SALVO_SIMD
