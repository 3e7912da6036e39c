// Every way of searching a BVH, against a search of all triangles.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "host/backends/cpu/worker_kind.h"
#include "tests/trace/ray_list.h"

#if SALVO_READS_LEVELS
#include "host/formats/level_file.h"
#endif

namespace salvo::test {
namespace {

bool is_same_hit(TriangleHit a, TriangleHit b) {
  return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

class SearchCheck {
 public:
  /// `judge` gives the right answers.
  SearchCheck(SharedMesh mesh, uint32_t ray_count, MeshSearch judge = intersect_all_triangles)
      : mesh_(std::move(mesh)), judge_(judge), aims_(hard_aims(*mesh_, ray_count)) {
    for (const Aim& aim : aims_) hits_.push_back(judge_(mesh_->view(), closest_along(ray_of(aim))));
  }

  void check_all_paths() const {
    const auto is_hit = [](TriangleHit hit) { return hit.triangle != kNone; };
    ASSERT_GT(std::ranges::count_if(hits_, is_hit), hits_.size() / 4);
    check_closest_hits();
    check_any_hits();
    check_single_rays();
  }

 private:
  /// Ranges that end far behind the hit, exactly at it, and just short of it.
  [[nodiscard]] float range_of(size_t ray, uint32_t variant) const {
    if (variant % 3 == 0) return kMaxDistance;
    return variant % 3 == 1 ? hits_[ray].distance : std::nextafter(hits_[ray].distance, -1.0F);
  }

  [[nodiscard]] bool hits_within(size_t ray, float range) const {
    return hits_[ray].triangle != kNone && hits_[ray].distance <= range;
  }

  void check_closest_hits() const {
    // Alone, and then among others from the same origin.
    for (const uint32_t copies : {1, 3, 20}) {
      RayList rays;
      for (uint32_t at = 0; at < aims_.size() * copies; ++at) {
        rays.add(aims_[at / copies], range_of(at / copies, at + at / 6));
      }
      on_each_instruction_set([&](Backend& backend) {
        const CastAnswers answers = rays.cast(backend, mesh_, false);
        for (uint32_t at = 0; at < rays.size(); ++at) {
          const uint32_t ray = at / copies;
          const TriangleHit expected = hits_within(ray, range_of(ray, at + at / 6))
                                           ? hits_[ray]
                                           : TriangleHit{kMissDistance, 0};
          ASSERT_TRUE(is_same_hit({answers.distances[at], answers.triangles[at]}, expected))
              << "ray " << ray << " of " << copies << " copies";
        }
      });
    }
  }

  /// A blocked leader shares its triangle; a clear one sends the rest on alone, or as a beam.
  void check_any_hits() const {
    RayList rays;
    std::vector<float> expected;
    const auto add = [&](size_t ray, std::initializer_list<uint32_t> variants) {
      for (const uint32_t variant : variants) {
        rays.add(aims_[ray], range_of(ray, variant));
        expected.push_back(hits_within(ray, range_of(ray, variant)) ? 0 : kMissDistance);
      }
    };
    for (size_t ray = 0; ray < aims_.size(); ++ray) add(ray, {1});
    for (size_t ray = 0; ray < aims_.size(); ++ray) add(ray, {0, 1, 2, 0, 2, 1});
    for (size_t ray = 0; ray < aims_.size(); ++ray) add(ray, {2, 1, 0});
    for (size_t ray = 0; ray < aims_.size(); ++ray) add(ray, {2, 1, 2, 1, 2, 1, 1, 2, 1});
    on_each_instruction_set([&](Backend& backend) {
      const std::vector<float> found = rays.cast(backend, mesh_, true).distances;
      EXPECT_EQ(std::ranges::mismatch(found, expected).in1 - found.begin(), std::ssize(found));
    });
  }

  /// Also resumes after each hit, as penetration does.
  void check_single_rays() const {
    std::vector<TriangleHit> second_hits = hits_;
    for (size_t ray = 0; ray < aims_.size(); ++ray) {
      if (hits_[ray].triangle == kNone) continue;
      second_hits[ray] = judge_(mesh_->view(), closest_after(ray_of(aims_[ray]), hits_[ray]));
    }
    for (const WorkerKind& kind : usable_worker_kinds()) {
      const MeshSearch search = kind.make_worker()->search();
      for (size_t at = 0; at < aims_.size(); ++at) {
        const Ray ray = ray_of(aims_[at]);
        const bool is_hit = hits_[at].triangle != kNone;
        ASSERT_TRUE(is_same_hit(search(mesh_->view(), closest_along(ray)), hits_[at]) &&
                    (search(mesh_->view(), any_along(ray)).triangle != kNone) == is_hit &&
                    (!is_hit || is_same_hit(search(mesh_->view(), closest_after(ray, hits_[at])),
                                            second_hits[at])))
            << kind.title << ", ray " << at;
      }
    }
  }

  SharedMesh mesh_;
  MeshSearch judge_;
  std::vector<Aim> aims_;
  std::vector<TriangleHit> hits_;
};

void check_searches(MeshData data) {
  SearchCheck(std::make_shared<Mesh>(std::move(data)), workload(3000)).check_all_paths();
}

constexpr Vec3 kFarAway{2000, -2000, 2000};

TEST(SearchEqualsAllTriangles, OnARandomMesh) { check_searches(random_mesh({}, 10)); }
TEST(SearchEqualsAllTriangles, OnARandomMeshFarAway) { check_searches(random_mesh(kFarAway, 10)); }
TEST(SearchEqualsAllTriangles, OnATinyMesh) { check_searches(random_mesh({}, 1e-4F)); }
TEST(SearchEqualsAllTriangles, OnAHugeMesh) { check_searches(random_mesh({}, 1e6F)); }
TEST(SearchEqualsAllTriangles, OnWallsAlongTheAxes) { check_searches(grid_mesh({})); }
TEST(SearchEqualsAllTriangles, OnWallsFarAway) { check_searches(grid_mesh(kFarAway)); }
TEST(SearchEqualsAllTriangles, OnADegenerateMesh) { check_searches(degenerate_mesh()); }

TEST(SearchEqualsAllTriangles, ForSpreadingRaysThatStartLate) {
  constexpr float kStart = 1.5F;
  const auto mesh = std::make_shared<Mesh>(grid_mesh({}));
  SeededRandom random(7);
  RayList rays;
  std::vector<TriangleHit> hits;
  for (const Aim& aim : hard_aims(*mesh, 600)) {
    const float spread = random.one_in(3) ? 0.3F : 0.05F;
    for (uint32_t left = 1 + random.below(24); left > 0; --left) {
      const Aim stray{aim.origin, aim.direction + random.within(spread)};
      const float range = random.between(4, 5);
      rays.add(stray, range);
      const TriangleHit hit =
          intersect_all_triangles(mesh->view(), closest_along(ray_of(stray, kStart, range)));
      hits.push_back(hit.triangle != kNone ? hit : TriangleHit{kMissDistance, 0});
    }
  }
  on_each_instruction_set([&](Backend& backend) {
    const CastAnswers closest = rays.cast(backend, mesh, false, kStart);
    const CastAnswers any = rays.cast(backend, mesh, true, kStart);
    for (uint32_t at = 0; at < rays.size(); ++at) {
      ASSERT_TRUE(is_same_hit({closest.distances[at], closest.triangles[at]}, hits[at])) << at;
      ASSERT_EQ(any.distances[at], min(hits[at].distance, 0)) << at;
    }
  });
}

TEST(SearchEqualsAllTriangles, OnRealLevels) {
#if SALVO_READS_LEVELS
  if (const char* folder = std::getenv("SALVO_LEVELS"); folder != nullptr) {
    int levels = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() != ".glb") continue;
      SCOPED_TRACE(entry.path());
      const auto mesh = std::make_shared<Mesh>(read_level(entry.path()));
      // A search of all triangles is slow here, so it judges a few rays and the plain search more.
      SearchCheck(mesh, workload(120)).check_all_paths();
      SearchCheck(mesh, workload(3000), intersect_wide_bvh).check_all_paths();
      ++levels;
    }
    EXPECT_GT(levels, 0) << "SALVO_LEVELS has no .glb file";
    return;
  }
#endif
  GTEST_SKIP() << "Needs level files, and SALVO_LEVELS to name a folder of them";
}

}  // namespace
}  // namespace salvo::test
