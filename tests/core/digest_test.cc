#include <gtest/gtest.h>

#include <cfenv>

#include "host/backends/cpu/cpu_backend.h"
#include "tests/core/spy_backend.h"

namespace salvo {
namespace {

TEST(Digest, IsTheCommittedOneOnEveryCpuBackend) {
  ReferenceBackend reference;
  EXPECT_EQ(results_digest(reference, kPinnedSize), kPinnedDigest)
      << "if results were meant to change, raise kResultsVersion and commit the new digests";
  for (const InstructionSet set : usable_instruction_sets()) {
    EXPECT_EQ(results_digest(*make_cpu_backend({set, 3}), kPinnedSize), kPinnedDigest)
        << name_of(set);
  }
}

TEST(Digest, IgnoresAndRestoresTheCallersRoundingMode) {
  const ConformanceScene scene = arena_scene(0, {.shots = 200, .rays = 200});
  ConformanceRun run(scene);
  const auto backend = make_cpu_backend();
  std::fesetround(FE_UPWARD);
  run.job().run(*backend);
  const int mode_after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode_after, FE_UPWARD);
  EXPECT_EQ(difference_from_reference(run, scene), "");
}

TEST(SelfCheck, RefusesABackendThatIsOneBitOff) {
  ReferenceBackend right;
  EXPECT_NO_THROW(check_backend(right));
  ReferenceBackend wrong([](const MeshView& mesh, const MeshQuery& query) {
    TriangleHit hit = intersect_wide_bvh(mesh, query);
    if (hit.triangle != kNone) hit.distance = std::nextafter(hit.distance, kInfinity);
    return hit;
  });
  EXPECT_THROW(check_backend(wrong), BackendError);
}

}  // namespace
}  // namespace salvo
