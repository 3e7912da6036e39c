// Patches and screens may say "hidden" only where a ray would be stopped. These tests go to the
// very edge of what they claim.
#include <gtest/gtest.h>

#include "host/scene/patches.h"
#include "kernels/aim/blocker.h"
#include "tests/trace/ray_list.h"
#include "tests/trace/town.h"

namespace salvo::test {
namespace {

/// The last point on the way from `inside` to `outside` for which `holds` is true.
template <class Holds>
Vec3 last_point_where(Vec3 inside, Vec3 outside, Holds holds) {
  for (int halving = 0; halving < 30; ++halving) {
    const Vec3 middle = lerp(inside, outside, 0.5F);
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

/// 10 x 10 cells, with a window of 2 x 2 in the middle.
MeshData wall_with_window(const Pose& pose, float cell) {
  MeshData wall{.materials = {"stone"}};
  add_wall(wall, pose, cell, 10, 10, [](uint32_t column, uint32_t row) {
    return column / 2 == 2 && row / 2 == 2 ? kNone : 0;
  });
  return wall;
}

TEST(Patches, HideABoxBehindManyTrianglesButNotOneBehindAWindow) {
  const Mesh wall(wall_with_window({{}, no_rotation()}, 1));
  const PatchesView patches = wall.patches();
  const auto hides = [&](float x, float y, float half) {
    return separates(patches, patches.patch_of(0), aabb_around({x, y, -5}, splat(half)),
                     aabb_around({x, y, 5}, splat(half)));
  };
  EXPECT_TRUE(hides(2, 5, 1.99F));
  EXPECT_FALSE(hides(2, 5, 2.01F));
  EXPECT_FALSE(hides(5, 5, 0.1F)) << "within the window";
  EXPECT_FALSE(hides(5, 5, 3)) << "all round the window";
  EXPECT_FALSE(hides(12, 5, 0.1F)) << "beside the wall";
  EXPECT_FALSE(separates(patches, patches.patch_of(0), aabb_around({2, 2, 1}, {}),
                         aabb_around({2, 2, 5}, {})))
      << "both on one side";
}

TEST(Patches, EndAtACrackOfOneUlp) {
  MeshData halves{.materials = {"stone"}};
  for (const float x : {0.0F, std::nextafter(8.0F, 9.0F)})
    add_wall(halves, {{x, 0, 0}, no_rotation()}, 1, 8, 8, [](uint32_t, uint32_t) { return 0U; });
  const Mesh wall(halves);
  const PatchesView patches = wall.patches();
  ASSERT_NE(patches.patch_of(0), kNone);
  EXPECT_EQ(patches.patch_of(127), patches.patch_of(0));
  EXPECT_NE(patches.patch_of(128), patches.patch_of(0));
}

TEST(Patches, TheLastBoxThatOneHidesIsHiddenAtEveryCorner) {
  SeededRandom random(1);
  uint32_t tested = 0;
  for (uint32_t n = 0; n < workload(2000); ++n) {
    const float cell = std::ldexp(1.0F, static_cast<int>(random.below(14)) - 5);
    const Pose pose{random.one_in(2) ? Vec3{} : random.within(500 * cell), random.rotation(180)};
    const Mesh wall(wall_with_window(pose, cell));
    const Vec3 through = to_world(pose, Vec3{2, 2, 0} * cell);
    const Vec3 eye = through + random.within(20 * cell);
    const Aabb from = aabb_around(eye, abs(random.within(n % 2 == 0 ? 0 : 0.5F * cell)));
    const Vec3 half = abs(random.within(n % 3 == 0 ? 0 : cell));
    const auto hides = [&](Vec3 center) {
      return separates(wall.patches(), 0, from, aabb_around(center, half));
    };
    const Vec3 behind = lerp(eye, through, random.between(1.1F, 5));
    if (!hides(behind)) continue;
    ++tested;
    const Vec3 outside = random.one_in(3) ? eye : behind + random.within(100 * cell);
    const Aabb to = aabb_around(last_point_where(behind, outside, hides), half);
    for (uint32_t corners = 0; corners < 64; ++corners) {
      const Ray segment = segment_between(corner(from, corners / 8), corner(to, corners % 8));
      ASSERT_NE(intersect_all_triangles(wall.view(), any_along(segment)).triangle, kNone) << n;
    }
  }
  EXPECT_GT(tested, workload(2000) / 2);
}

TEST(Screens, TheLastPointThatAShapeHidesIsBehindIt) {
  SeededRandom random(2);
  uint32_t tested = 0;
  for (uint32_t n = 0; n < workload(30000); ++n) {
    const float size = std::ldexp(1.0F, static_cast<int>(random.below(14)) - 5);
    const Vec3 center = random.within(3 * size);
    const Vec3 half = abs(random.within(size));
    const Shape shapes[] = {
        sphere_shape(center, size), capsule_shape(center, center + half, half.x),
        box_shape(center, half, random.rotation(180)), box_shape(center, {half.x, half.y, 0})};
    const Shape shape = shapes[n % 4];
    const Pose pose{random.one_in(2) ? Vec3{} : random.within(300 * size), random.rotation(180)};
    const Entity entity({.id = 1,
                         .body = std::make_shared<const Body>(
                             std::vector{PartSpec{.shape = shape, .role = Role::kObstacle}}),
                         .pose = pose});
    const RayEntity owner{posed({&entity, &entity}, 0)};
    const Vec3 middle = to_world(pose, shape.pose.position);
    const Vec3 eye = middle + random.within(random.one_in(2) ? size : 30 * size);
    const Vec3 behind = lerp(eye, middle, random.between(1.1F, 9));
    const float start = random.one_in(2) ? 0 : random.between(0, size);

    const auto toward = [&](Vec3 point) {
      Ray segment = segment_between(eye, point);
      segment.start = start;
      return segment;
    };
    const auto part_on = [&](const Ray& ray) {
      RayPart part = intersect_part(owner, {kAllRoles}, 0, shape, to_local(pose, ray));
      part.owner = &owner;
      return part;
    };
    const Ray first = toward(behind);
    const RayPart part = part_on(first);
    if (part.distance > first.end) continue;
    const SceneView scene;
    const Blocker blocker(scene, shape_crossing(part), first, 4 * first.end);
    const auto hides = [&](Vec3 point) {
      return length(point - eye) > start && blocker.hides(scene, first, Sphere{point - eye, 0});
    };
    if (!hides(behind)) continue;
    ++tested;
    for (const Vec3 outside : {eye, behind + random.within(first.end)}) {
      const Ray last = toward(last_point_where(behind, outside, hides));
      ASSERT_LE(part_on(last).distance, last.end) << "case " << n;
    }
  }
  EXPECT_GT(tested, workload(30000) / 2);
}

}  // namespace
}  // namespace salvo::test
