#pragma once

#include "host/backends/reference/plain_tracer.h"
#include "host/pipeline/backend.h"
#include "kernels/bvh/wide_bvh.h"

namespace salvo {

/// One thread, and the plainest loops over the kernels. It defines the answer.
class ReferenceBackend final : public Backend {
 public:
  /// Tests pass `intersect_all_triangles`, to do without any BVH.
  explicit ReferenceBackend(MeshSearch search = intersect_wide_bvh) : tracer_(search) {}

  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::string device() const override { return "scalar, 1 thread"; }
  void run(const Batch& batch) override;

 private:
  [[nodiscard]] bool has_path(const SceneView& scene, const Shot& shot, Vec3 origin) const;
  [[nodiscard]] std::vector<SightPoint> sight_points(const SceneView& scene,
                                                     const SightQuery& query,
                                                     const PosedEntity& target) const;
  [[nodiscard]] std::vector<Hit> fire_shot(const SceneView& scene, const Shot& shot, Detail detail,
                                           ShotOutcome& outcome, FireOutput& output) const;
  void fire(const FireTask& task) const;
  void fly(const FlightTask& task) const;
  void explode(const BlastTask& task) const;
  void cast(const CastTask& task) const;
  void sight(const SightTask& task) const;

  PlainTracer tracer_;
};

}  // namespace salvo
