#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/formats/point.h"

namespace salvo {

/// Three indices into `points` for each triangle of their convex hull, counterclockwise from
/// outside. Points in a plane give one polygon, and points on a line give no triangles. Null if
/// Qhull fails. The points must be finite.
[[nodiscard]] std::optional<std::vector<uint32_t>> convex_hull(std::span<const Point> points);

}  // namespace salvo
