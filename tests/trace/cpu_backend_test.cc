// Shots, casts among entities and sight, against the reference backend.
#include <cfenv>
#include <thread>

#include "host/backends/reference/reference_backend.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"
#include "tests/trace/ray_list.h"

namespace salvo::test {
namespace {

ConformanceScene arena_scene(uint64_t seed, const ConformanceSize& size) {
  static const SharedMesh arena = std::make_shared<Mesh>(make_arena());
  return make_conformance_scene(arena, seed, size);
}

void expect_reference_bytes(const ConformanceScene& scene, Detail detail) {
  ConformanceRun expected(scene, detail);
  ReferenceBackend reference;
  expected.job().run(reference);
  on_each_instruction_set([&](Backend& backend) {
    ConformanceRun found(scene, detail);
    found.job().run(backend);
    EXPECT_EQ(found.first_difference(expected).value_or(""), "");
  });
}

TEST(CpuBackend, GivesTheReferencesBytesForEveryFeatureAndDetail) {
  for (uint32_t seed = 0; seed < kConformanceVariants; ++seed) {
    const ConformanceScene scene = arena_scene(
        seed, {.shots = workload(1000), .rays = workload(3000), .players = 40, .viewers = 20});
    for (const Detail detail : {Detail::kDamage, Detail::kRays, Detail::kHits}) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      expect_reference_bytes(scene, detail);
    }
  }
}

TEST(CpuBackend, GivesTheReferencesBytesWhenAllMaterialsStopRays) {
  ConformanceScene scene = arena_scene(1, {.shots = 1500, .rays = 100});
  scene.setup.materials.clear();
  expect_reference_bytes(scene, Detail::kDamage);
}

TEST(CpuBackend, GivesTheReferencesBytesWithoutALevel) {
  ConformanceScene scene = arena_scene(2, {.shots = 500, .rays = 500});
  scene.setup.level = nullptr;
  expect_reference_bytes(scene, Detail::kDamage);
  expect_reference_bytes(scene, Detail::kHits);
}

TEST(CpuBackend, GivesTheReferencesBytesForShotsLargerThanABlock) {
  ConformanceScene scene = arena_scene(3, {.shots = 40});
  for (auto& [name, weapon] : scene.setup.weapons) {
    if (weapon.view.spread.kind != SpreadKind::kPattern) weapon.view.pellets = 1237;
  }
  expect_reference_bytes(scene, Detail::kDamage);
  expect_reference_bytes(scene, Detail::kHits);
}

TEST(CpuBackend, GivesTheReferencesBytesForCastsThatShareOrigins) {
  for (uint32_t seed = 0; seed < kConformanceVariants; ++seed) {
    ConformanceScene scene = arena_scene(seed, {.rays = 3000});
    SeededRandom random(seed);
    for (size_t at = 6; at < scene.rays.size(); at += 6) {
      if (random.one_in(12)) continue;
      for (size_t n = 0; n < 6; ++n) {
        scene.rays[at + n] = scene.rays[at + n - 6] * (n < 3 ? 1 : random.between(0.97F, 1.03F));
      }
    }
    expect_reference_bytes(scene, Detail::kHits);
  }
}

TEST(CpuBackend, ServesSeveralCallersAtOnceWhateverRoundingItsThreadsInherit) {
  const ConformanceScene scene = arena_scene(0, {.shots = 1000, .rays = 3000});
  ConformanceRun expected(scene);
  ReferenceBackend reference;
  expected.job().run(reference);

  std::fesetround(FE_UPWARD);  // Threads inherit it.
  const std::unique_ptr<Backend> backend = make_cpu_backend({.threads = 3});
  std::fesetround(FE_TONEAREST);
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 3; ++round) {
        ConformanceRun found(scene);
        found.job().run(*backend);
        EXPECT_EQ(found.first_difference(expected).value_or(""), "");
      }
    });
  }
}

TEST(CpuBackend, RefusesAnotherArchitecturesInstructions) {
  const bool has_neon = usable_instruction_sets().back() == InstructionSet::kNeon;
  const InstructionSet foreign = has_neon ? InstructionSet::kAvx2 : InstructionSet::kNeon;
  EXPECT_THROW((void)make_cpu_backend({foreign}), BackendError);
}

}  // namespace
}  // namespace salvo::test
