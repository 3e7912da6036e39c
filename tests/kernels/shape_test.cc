// Shapes against their distance fields, which are searched numerically in double precision.
#include <gtest/gtest.h>

#include "kernels/geometry/approach.h"
#include "tests/kernels/exact.h"

namespace salvo {
namespace {

using exact::Point;
using exact::widened;

struct Placement {
  Shape shape;
  exact::Turn turn;
  Ray ray;
  double rounding;  ///< A few of a float's steps at the ray's length.

  /// Negative inside.
  [[nodiscard]] double distance_to(Point point) const {
    const Point p = turn.times(-1)(point - widened(shape.pose.position));
    const Point half = widened(shape.half);
    if (shape.kind == ShapeKind::kBox) {
      const Point out = Point{std::abs(p.x), std::abs(p.y), std::abs(p.z)} - half;
      return Point{std::max(out.x, 0.0), std::max(out.y, 0.0), std::max(out.z, 0.0)}.length() +
             std::min(std::max({out.x, out.y, out.z}), 0.0);
    }
    const double along = half.length() > 0 ? p.dot(half) / half.dot(half) : 0;
    return (p - half * std::clamp(along, -1.0, 1.0)).length() - shape.radius;
  }

  [[nodiscard]] Point at(double along) const {
    return widened(ray.origin) + widened(ray.direction) * along;
  }

  /// The field of a convex shape is convex along a line.
  [[nodiscard]] double least_distance() const {
    double low = -2000;
    double high = 2000;
    while (high - low > 1e-8) {
      const double third = (high - low) / 3;
      if (distance_to(at(low + third)) < distance_to(at(high - third))) {
        high -= third;
      } else {
        low += third;
      }
    }
    return distance_to(at(low));
  }
};

/// From arm's length to 500 m. One ray in four runs exactly along a capsule or a box's edges.
Placement random_placement(exact::Chance& chance, int n) {
  const auto kind = static_cast<ShapeKind>(n % 3);
  const bool aligned = n % 4 == 0;
  const exact::Turn turn = aligned ? exact::Turn{} : chance.turn();
  Vec3 half = abs(chance.within(0.5).rounded());
  if (kind == ShapeKind::kSphere) half = {};
  if (kind == ShapeKind::kCapsule && aligned) half = {0, 0, half.z};
  const float radius = kind == ShapeKind::kBox ? 0 : static_cast<float>(chance.between(0.05, 0.4));
  const Point center = chance.within(2);
  const Point direction = aligned ? Point{0, 0, 1} : chance.within(1).unit();
  const double range = std::pow(500, chance.between(0, 1));
  const Point origin = center + chance.within(0.5) - direction * range;
  return {{kind, {center.rounded(), turn.rounded()}, half, radius},
          turn,
          {origin.rounded(), 0, direction.rounded(), 1000},
          1e-6 * (range + 2)};
}

TEST(Shapes, ChordsEndOnTheSurfaceAndMissesAreClear) {
  exact::Chance chance;
  int hits = 0;
  for (int n = 0; n < 6000; ++n) {
    const Placement placed = random_placement(chance, n);
    const RayInterval interval = intersect_shape(placed.shape, placed.ray);
    const double least = placed.least_distance();
    if (!(interval.entry <= interval.exit)) {
      ASSERT_GT(least, -placed.rounding) << n;
      continue;
    }
    ++hits;
    ASSERT_NEAR(placed.distance_to(placed.at(interval.entry)), 0, placed.rounding) << n;
    ASSERT_NEAR(placed.distance_to(placed.at(interval.exit)), 0, placed.rounding) << n;
    ASSERT_GE(interval.exit - interval.entry, -2 * least - 2 * placed.rounding) << n;
  }
  EXPECT_GT(hits, 1500);
  EXPECT_LT(hits, 4500);
}

TEST(Shapes, NormalsPointStraightOutOfTheSurface) {
  exact::Chance chance;
  for (int n = 0; n < 6000; ++n) {
    const Placement placed = random_placement(chance, n);
    const RayInterval interval = intersect_shape(placed.shape, placed.ray);
    if (!(interval.entry <= interval.exit)) continue;
    const Point normal = widened(entry_normal(placed.shape, placed.ray, interval.entry)).unit();
    ASSERT_NEAR(placed.distance_to(placed.at(interval.entry) + normal), 1, 2 * placed.rounding)
        << n;
  }
}

TEST(Shapes, GapsAreTheLeastDistanceFromTheLine) {
  exact::Chance chance;
  for (int n = 0; n < 6000; ++n) {
    const Placement placed = random_placement(chance, n);
    const Approach approach = approach_to(placed.shape, placed.ray);
    const double gap = std::max(placed.least_distance(), 0.0);
    const double slack = 2 * placed.rounding;
    ASSERT_NEAR(approach.gap, gap, slack) << n;
    ASSERT_LT(placed.distance_to(widened(approach.nearest)), slack) << n;
    ASSERT_NEAR((placed.at(approach.along) - widened(approach.nearest)).length(), gap, slack) << n;
  }
}

}  // namespace
}  // namespace salvo
