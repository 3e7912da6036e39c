// Sweeps and proximity queries, against a search of all triangles and against brute force.
#include <bit>

#include "kernels/bvh/wide_bvh.h"
#include "kernels/geometry/sweep.h"
#include "tests/kernels/exact_distance.h"
#include "tests/trace/ray_list.h"

namespace salvo::test {
namespace {

uint64_t bits_of(TriangleHit hit) { return std::bit_cast<uint64_t>(hit); }

void check_sweeps(MeshData data, float radius) {
  SCOPED_TRACE(radius);
  const auto mesh = std::make_shared<Mesh>(std::move(data));
  const MeshView& view = mesh->view();
  RayList rays;
  std::vector<TriangleHit> hits;
  for (const Aim& aim : hard_aims(*mesh, workload(600))) {
    const SweepQuery sweep = swept(closest_along(ray_of(aim)), radius, &view);
    const TriangleHit hit = intersect_all_triangles(view, sweep);
    ASSERT_EQ(bits_of(intersect_wide_bvh(view, sweep)), bits_of(hit)) << hits.size();
    const ProximityQuery near = nearest_within(aim.origin, 30 * radius);
    ASSERT_EQ(bits_of(intersect_wide_bvh(view, near)),
              bits_of(intersect_all_triangles(view, near)));
    // Every other one ends exactly at its hit.
    rays.add(aim, hits.size() % 2 == 0 ? kMaxDistance : hit.distance);
    hits.push_back(hit.triangle != kNone ? hit : TriangleHit{kMissDistance, 0});
  }
  on_each_instruction_set([&](Backend& backend) {
    const CastAnswers closest = rays.cast(backend, mesh, false, 0, radius);
    const CastAnswers any = rays.cast(backend, mesh, true, 0, radius);
    for (uint32_t at = 0; at < rays.size(); ++at) {
      ASSERT_EQ(bits_of({closest.distances[at], closest.triangles[at]}), bits_of(hits[at])) << at;
      ASSERT_EQ(any.distances[at], min(hits[at].distance, 0)) << at;
    }
  });
}

TEST(Sweeps, EqualASearchOfAllTriangles) {
  for (const float radius : {1e-4F, 0.1F, 2.0F}) {
    for (const Vec3 middle : {Vec3{}, Vec3{2000, -2000, 2000}}) {
      check_sweeps(random_mesh(middle, 10), radius);
      check_sweeps(grid_mesh(middle), radius);
    }
    check_sweeps(degenerate_mesh(), radius);
  }
}

/// Sweeps past `middle` from 12 away. `sweep(ray, radius)` is a distance or infinity, and
/// `distance_from(point)` is exact.
template <class Sweep, class Distance>
void check_against_brute_force(Vec3 middle, SeededRandom& random, Sweep sweep,
                               Distance distance_from) {
  constexpr double kRounding = 2e-5;  // Twenty last places of the sweep's length.
  const float radius = random.one_in(2) ? 0.01F : 0.5F;
  const Vec3 origin = middle + random.direction() * 12;
  const Ray ray{origin, 0, unit(middle + random.within(1.5F * radius) - origin), 24};
  const auto gap_at = [&](double along) {
    return distance_from(exact::widened(origin) + exact::widened(ray.direction) * along) - radius;
  };
  const float distance = sweep(ray, radius);
  if (distance < ray.end) {
    EXPECT_NEAR(gap_at(distance), 0, kRounding) << "it is not at the surface";
  }
  EXPECT_GT(exact::least_of(gap_at, min(distance, ray.end)), -kRounding) << "it passed the surface";
}

TEST(Sweeps, TouchATriangleWhereBruteForceDoes) {
  SeededRandom random(8);
  for (uint32_t n = 0; n < workload(20000) && !HasFailure(); ++n) {
    const Vec3 a = random.within(2) + splat(n % 2 == 0 ? 0 : 2000);
    const Vec3 b = a + random.within(3);
    // An ordinary one, slivers, a line and a point.
    constexpr float kWidths[] = {3, 1e-2F, 1e-4F, 1e-6F, 0};
    const Vec3 c = b + random.within(kWidths[n % 5]);
    const Triangle triangle = n % 11 == 0 ? Triangle{a, a, a} : Triangle{a, b, c};
    const auto sweep = [&](const Ray& ray, float radius) {
      return sweep_triangle(SweepFrame::of(ray.origin, ray.direction, 0)(triangle), radius,
                            ray.end);
    };
    check_against_brute_force(point_on_edge(triangle, random), random, sweep, [&](exact::Point p) {
      return exact::distance_to_triangle(p, triangle);
    });
  }
}

TEST(Sweeps, TouchBoxesAndCapsulesWhereBruteForceDoes) {
  SeededRandom random(9);
  for (uint32_t n = 0; n < workload(10000) && !HasFailure(); ++n) {
    const Vec3 center = splat(n % 2 == 0 ? 0 : 2000);
    const Vec3 half = abs(random.within(2));
    const auto sweep_of = [](const Shape& shape) {
      return [shape](const Ray& ray, float radius) {
        return first_inside(sweep_shape(shape, ray, radius), ray);
      };
    };
    const auto own = [&](exact::Point p) { return p - exact::widened(center); };
    check_against_brute_force(
        center + half, random, sweep_of(box_shape(center, half)),
        [&](exact::Point p) { return exact::distance_to_box(own(p), exact::widened(half)); });
    Shape capsule = capsule_shape(-half, half, 0.25F);
    capsule.pose.position = center;
    check_against_brute_force(center + half, random, sweep_of(capsule), [&](exact::Point p) {
      return exact::distance_to_segment(own(p), exact::widened(-half), exact::widened(half)) - 0.25;
    });
  }
}

}  // namespace
}  // namespace salvo::test
