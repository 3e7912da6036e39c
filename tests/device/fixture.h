#pragma once

#include <gtest/gtest.h>

#include "host/backends/cuda/cuda_device.h"
#include "host/backends/cuda/device_backend.h"
#include "host/backends/reference/reference_backend.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"
#include "tests/device/host_device.h"

namespace salvo {

enum class Where : uint8_t { kHost, kCuda };

/// Each of its tests runs twice: as Host/... on the host device, and as Cuda/... on a GPU.
class OnDevice : public testing::TestWithParam<Where> {
 protected:
  void SetUp() override {
    try {
      (void)make_device();
    } catch (const BackendError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  [[nodiscard]] std::unique_ptr<Device> make_device() {
    return GetParam() == Where::kHost ? make_host_device(ledger_) : make_cuda_device();
  }

  /// The GPU may be an emulator, which is slow.
  [[nodiscard]] static uint32_t sized(uint32_t on_host, uint32_t on_cuda) {
    return GetParam() == Where::kHost ? on_host : on_cuda;
  }

  [[nodiscard]] const DeviceLedger& ledger() const { return ledger_; }

 private:
  DeviceLedger ledger_;
};

[[nodiscard]] inline const SharedMesh& shared_arena() {
  static const SharedMesh arena = std::make_shared<const Mesh>(make_arena());
  return arena;
}

/// Where a finished run differs from the reference, if it does.
[[nodiscard]] inline std::optional<std::string> difference_from_reference(
    const ConformanceRun& run, const ConformanceScene& scene, Detail detail = Detail::kHits,
    MeshSearch search = intersect_wide_bvh) {
  ReferenceBackend reference(search);
  ConformanceRun expected(scene, detail);
  expected.job().run(reference);
  return run.first_difference(expected);
}

[[nodiscard]] inline std::optional<std::string> run_and_compare(Backend& backend,
                                                                const ConformanceScene& scene) {
  ConformanceRun run(scene);
  run.job().run(backend);
  return difference_from_reference(run, scene);
}

/// Scatters persistent posts, which history keeps as a set of still entities.
inline void add_scenery(ConformanceScene& scene, uint32_t count) {
  constexpr uint32_t kFirstId = 1000000;
  const auto post = std::make_shared<const Body>(std::vector<PartSpec>{
      {.shape = box_shape({}, {0.4F, 2, 0.4F}), .role = Role::kObstacle, .material = "wood"}});
  SeededRandom random(count);
  ConformanceSnapshot first{scene.snapshots.front().time - 0.01};
  for (uint32_t n = 0; n < count; ++n) {
    const Vec3 place{random.between(-38, 38), 1, random.between(-38, 38)};
    first.entities.push_back(
        {.id = kFirstId + n, .body = post, .pose = {place, no_rotation()}, .persistent = true});
  }
  scene.snapshots.back().removed.push_back(kFirstId);
  scene.snapshots.insert(scene.snapshots.begin(), std::move(first));
}

}  // namespace salvo
