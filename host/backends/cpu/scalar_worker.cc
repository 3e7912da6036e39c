// The plain kernels, for CPUs that have no fused multiply-add in SIMD.
#include "host/backends/cpu/worker.h"

namespace salvo {

HitSink::~HitSink() = default;
Worker::~Worker() = default;

namespace {

class ScalarWorker final : public Worker {
 public:
  [[nodiscard]] MeshSearch search() const override { return intersect_wide_bvh; }

  void cast(const CastPiece& piece) override {
    const QueryFilter filter = filter_of(*piece.scene, piece.query, search());
    for (uint32_t index = piece.first_ray; index < piece.first_ray + piece.ray_count; ++index) {
      const Ray ray = cast_ray(piece.query, piece.columns, index);
      const TriangleHit level = search_level(filter, {ray, 0, piece.query.any_hit});
      finish_cast(filter, piece.query, ray, level, piece.columns, index);
    }
  }

  void fire(const FirePiece& piece) override {
    const SceneView& scene = *piece.scene;
    RayOutcome* next_ray = piece.rays;
    for (uint32_t at = 0; at < piece.shots.size; ++at) {
      const Shot& shot = piece.shots[at];
      ShotOutcome& outcome = piece.outcomes[at];
      aim_shot(scene, shot, outcome);
      assist_shot(scene, shot, search(), outcome);
      const QueryFilter filter = filter_of(scene, shot, search());
      Assisted strongest = outcome.assist;
      for (uint32_t index = 0; index < outcome.ray_count; ++index) {
        Ray ray = expand_ray(scene, shot, outcome, index);
        const Assisted assisted = assist_ray(scene, shot, outcome, search(), ray);
        strongest = stronger(strongest, assisted);
        HitLog log{{room_, kMaxCrossings}, piece.detail == Detail::kHits, 0};
        const RayOutcome flown =
            fly_ray(filter, shot, index, ray, assisted, first_crossings(filter, ray), log);
        if (next_ray != nullptr) *next_ray++ = flown;
        piece.sink->add({room_, log.count});
      }
      outcome.assist = strongest;
      piece.sink->finish(outcome);
    }
  }

  void sight(const SightPiece& piece) override {
    const SceneView& scene = *piece.scene;
    const Span<const uint32_t> viewers = ids_of(scene, piece.query.viewers);
    const Span<const uint32_t> targets = ids_of(scene, piece.query.targets);
    for (uint32_t viewer = 0; viewer < viewers.size; ++viewer) {
      const Eyes eyes = eyes_of(scene, piece.query, search(), viewers[viewer]);
      for (uint32_t target = 0; target < targets.size; ++target) {
        piece.answer(viewer, target) =
            sees(scene, piece.query, search(), viewers[viewer], eyes, targets[target]) ? 1 : 0;
      }
    }
  }

 private:
  Hit room_[kMaxCrossings];
};

}  // namespace

Worker* scalar::new_worker() { return new ScalarWorker; }

}  // namespace salvo
