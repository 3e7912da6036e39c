// A shadow may say "occluded" only where the triangle test would. These tests go to its very edge.
#include "kernels/geometry/shadow.h"

#include <gtest/gtest.h>

#include "host/conformance/seeded_random.h"
#include "kernels/geometry/mesh.h"

namespace salvo {
namespace {

bool segment_hits(const Triangle& triangle, Vec3 origin, float start, Vec3 point) {
  Ray segment = segment_between(origin, point);
  segment.start = start;
  ClosestTriangle closest = collector_of(any_along(segment));
  closest.enter(triangle, 0);
  return closest.is_satisfied();
}

/// The last value on the way from `inside` to `outside` for which `holds` is true.
template <class T, class Holds>
T last_where(T inside, T outside, Holds holds) {
  for (int halving = 0; halving < 40; ++halving) {
    const T middle = lerp(inside, outside, 0.5F);
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

/// A triangle of any size and shape, seen from any side, near zero or far from it.
struct ShadowCase {
  explicit ShadowCase(SeededRandom& random) {
    const float size = std::ldexp(1.0F, static_cast<int>(random.below(24)) - 6);
    origin = random.one_in(2) ? Vec3{} : random.within(100 * size);
    const Vec3 a = origin + random.within(size);
    const Vec3 b = a + random.within(size / static_cast<float>(1U << random.below(8)));
    const Vec3 c = lerp(a, b, random.between(0, 1)) +
                   random.within(size / static_cast<float>(1U << random.below(8)));
    triangle = {a, b, c};
    middle = (a + b + c) / 3;
    behind = lerp(origin, middle, random.between(1.01F, 30));
    reach = 4 * max_abs(behind - origin);
  }

  Vec3 origin;
  Triangle triangle;
  Vec3 middle;
  Vec3 behind;  ///< Well inside the true shadow.
  float reach;
};

TEST(Shadow, TheLastPointThatItCoversOnEachSideIsOccluded) {
  SeededRandom random(1);
  int tested = 0;
  for (int n = 0; n < 20000; ++n) {
    const ShadowCase shown(random);
    const Shadow shadow(shown.triangle, shown.origin, 0, shown.reach);
    const auto is_covered = [&](Vec3 point) { return shadow.covers(point - shown.origin); };
    if (!is_covered(shown.behind)) continue;
    ++tested;
    // Out through the sides, and back through the triangle itself.
    for (const Vec3 outside : {shown.behind + random.within(shown.reach / 2), shown.origin}) {
      const Vec3 edge = last_where(shown.behind, outside, is_covered);
      ASSERT_TRUE(segment_hits(shown.triangle, shown.origin, 0, edge)) << "case " << n;
    }
  }
  EXPECT_GT(tested, 5000);
}

TEST(Shadow, TheLargestBallThatItCoversIsOccludedAllOver) {
  SeededRandom random(2);
  int tested = 0;
  for (int n = 0; n < 5000; ++n) {
    const ShadowCase shown(random);
    const Shadow shadow(shown.triangle, shown.origin, 0, shown.reach);
    const Vec3 center = shown.behind - shown.origin;
    if (!shadow.covers(center, 0)) continue;
    ++tested;
    const float radius = max(
        last_where(0.0F, shown.reach / 2, [&](float size) { return shadow.covers(center, size); }),
        min(ShadowOfBalls<3>(shadow).depth_of(center), shown.reach / 2));
    // The ball is nearest to each plane along that plane's normal.
    const Vec3 a = shown.triangle.a - shown.origin;
    const Vec3 b = shown.triangle.b - shown.origin;
    const Vec3 c = shown.triangle.c - shown.origin;
    for (const Vec3 normal : {cross(a, b), cross(b, c), cross(c, a), cross(b - a, c - a)}) {
      for (const float side : {-radius, radius}) {
        ASSERT_TRUE(segment_hits({a, b, c}, {}, 0, center + unit(normal) * side)) << "case " << n;
      }
    }
  }
  EXPECT_GT(tested, 1000);
}

TEST(Shadow, CoversNothingForARayThatStartsPastTheTriangle) {
  const Triangle wall{{2, -5, -5}, {2, 5, -5}, {2, 0, 5}};
  const auto covers = [&](float start) { return Shadow(wall, {}, start, 10).covers({10, 0, 0}); };
  const float latest = last_where(0.0F, 3.0F, covers);
  EXPECT_GT(latest, 1.99F);
  EXPECT_TRUE(segment_hits(wall, {}, latest, {10, 0, 0}));
}

TEST(Shadow, GivesAwayOnlyMillimetresBehindAWall) {
  // From the origin, the edge at y = 1 casts its shadow to y = 2 at twice the distance.
  const Shadow shadow(Triangle{{5, 1, -3}, {5, 1, 3}, {5, -3, 0}}, {}, 0, 12);
  EXPECT_TRUE(shadow.covers({10, 1.999F, 0}));
  EXPECT_FALSE(shadow.covers({10, 2, 0}));
  EXPECT_TRUE(shadow.covers({5.002F, 0, 0}));
  EXPECT_FALSE(shadow.covers({5, 0, 0}));
}

TEST(Shadow, GivesAwayLittleMoreBehindADistantTriangle) {
  const Shadow shadow(Triangle{{200, 1, -3}, {200, 1, 3}, {200, -3, 0}}, {}, 0, 400);
  EXPECT_TRUE(shadow.covers({400, 1.98F, 0}));
  EXPECT_FALSE(shadow.covers({400, 2, 0}));
}

TEST(Shadow, OfADegenerateOrEdgeOnTriangleIsEmpty) {
  for (const Triangle& triangle :
       {Triangle{{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}, Triangle{{1, -1, 0}, {1, 0, 0}, {1, 1, 0}},
        Triangle{{1, -1, 0}, {1, 1, 0}, {2, 0, 0}}}) {
    EXPECT_FALSE(Shadow(triangle, {}, 0, 10).covers({5, 0, 0}));
  }
}

}  // namespace
}  // namespace salvo
