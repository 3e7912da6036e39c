#pragma once

#include <span>

#include "host/formats/point.h"

namespace salvo {

struct FittedCapsule {
  Point a;
  Point b;
  double radius;
};

/// The capsule whose surface lies nearest to `samples`, which are spread evenly over a surface,
/// with about three quarters of them inside. A few stray samples do not move it. Needs a sample.
[[nodiscard]] FittedCapsule fit_capsule(std::span<const Point> samples);

}  // namespace salvo
