// The plain kernels, for CPUs that have no fused multiply-add in SIMD.
#include "host/backends/cpu/worker.h"
#include "kernels/bvh/wide_bvh.h"

namespace salvo {

Worker::~Worker() = default;

namespace {

class ScalarWorker final : public Worker {
 public:
  [[nodiscard]] MeshSearch search() const override { return intersect_wide_bvh; }

  void for_each(AnyStage any, uint32_t count) override {
    const auto search = [](const MeshView& mesh, const auto& query) {
      return intersect_wide_bvh(mesh, query);
    };
    any.visit([&](const auto& stage) { run_in_order(stage, count, search); });
  }

  [[nodiscard]] bool intersect(const Wave& /*wave*/, uint32_t /*count*/) override { return false; }
};

}  // namespace

Worker* scalar::new_worker() { return new ScalarWorker; }

}  // namespace salvo
