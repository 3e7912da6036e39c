#pragma once

#include "host/pipeline/backend.h"

namespace salvo {

/// One thread, and the plainest loops over the kernels. It defines the answer.
class ReferenceBackend final : public Backend {
 public:
  /// Tests pass `intersect_all_triangles`, to do without any BVH.
  explicit ReferenceBackend(MeshSearch search = intersect_wide_bvh) : search_(search) {}

  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::string device() const override { return "scalar, 1 thread"; }
  void run(const Batch& batch) override;

 private:
  void fire(const FireTask& task) const;
  void cast(const CastTask& task) const;
  void sight(const SightTask& task) const;

  MeshSearch search_;
};

}  // namespace salvo
