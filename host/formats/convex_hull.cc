#include "host/formats/convex_hull.h"

#include <libqhull_r/libqhull_r.h>

#include <algorithm>
#include <cstdio>
#include <memory>

namespace salvo {
namespace {

/// As a fraction of the greatest coordinate: about one step of a float.
constexpr double kFlatFraction = 2e-7;

/// A triangle, or in two dimensions an edge.
struct HullFacet {
  std::array<uint32_t, 3> corners{};
  Point outward{};
};

std::optional<std::vector<HullFacet>> run_qhull(std::vector<double> coordinates, int dimensions) {
  // Qhull would otherwise write its complaints to standard error.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(fmemopen(nullptr, 1, "w+"),
                                                            std::fclose);
  if (!log) throw std::bad_alloc();
  const auto release = [](qhT* state) {
    int blocks_left = 0;
    int bytes_left = 0;
    qh_freeqhull(state, 0);
    qh_memfreeshort(state, &blocks_left, &bytes_left);
    delete state;
  };
  const std::unique_ptr<qhT, decltype(release)> qhull(new qhT, release);
  qh_zero(qhull.get(), log.get());
  std::string options = "qhull Qt Pp";  // Triangulate, and accept a thin hull.
  if (qh_new_qhull(qhull.get(), dimensions, static_cast<int>(coordinates.size()) / dimensions,
                   coordinates.data(), 0, options.data(), nullptr, log.get()) != 0) {
    return std::nullopt;
  }
  std::vector<HullFacet> facets;
  for (const facetT* facet = qhull->facet_list; facet->next != nullptr; facet = facet->next) {
    HullFacet& copy = facets.emplace_back();
    for (int n = 0; n < dimensions; ++n) {
      const auto* vertex = static_cast<const vertexT*>(facet->vertices->e[n].p);
      copy.corners[n] = qh_pointid(qhull.get(), vertex->point);
      copy.outward[n] = facet->normal[n];
    }
  }
  return facets;
}

/// The coordinates of `points` along `axes`, from the first point.
std::vector<double> along_axes(std::span<const Point> points, std::initializer_list<Point> axes) {
  std::vector<double> coordinates;
  for (const Point& point : points) {
    for (const Point& axis : axes)
      coordinates.push_back(dot_product(difference(point, points[0]), axis));
  }
  return coordinates;
}

/// The longest offset from the first point that is perpendicular to the unit vectors `known`.
Point longest_offset(std::span<const Point> points, std::initializer_list<Point> known) {
  Point longest{};
  for (const Point& point : points) {
    Point offset = difference(point, points[0]);
    for (const Point& axis : known) offset = add_scaled(offset, axis, -dot_product(offset, axis));
    if (dot_product(offset, offset) > dot_product(longest, longest)) longest = offset;
  }
  return longest;
}

/// Turns a polygon's edges into a fan of triangles.
void close_fan(std::vector<HullFacet>& edges, const Point& normal) {
  const uint32_t hub = edges[0].corners[0];
  std::erase_if(edges, [&](const HullFacet& edge) {
    return edge.corners[0] == hub || edge.corners[1] == hub;
  });
  for (HullFacet& edge : edges) edge = {{edge.corners[0], edge.corners[1], hub}, normal};
}

}  // namespace

std::optional<std::vector<uint32_t>> convex_hull(std::span<const Point> points) {
  double tolerance = 0;
  for (const Point& point : points) tolerance = std::max(tolerance, kFlatFraction * norm(point));
  const Point first = normalized(longest_offset(points, {}));
  const Point width = longest_offset(points, {first});
  if (norm(width) <= tolerance) return std::vector<uint32_t>();
  const Point second = normalized(width);
  const bool is_flat = norm(longest_offset(points, {first, second})) <= tolerance;

  auto facets = is_flat ? run_qhull(along_axes(points, {first, second}), 2)
                        : run_qhull(along_axes(points, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}), 3);
  if (!facets) return std::nullopt;
  if (is_flat) close_fan(*facets, cross_product(first, second));

  // Sorted, so that the mesh id does not depend on the order in which Qhull finds facets.
  for (auto& [corners, outward] : *facets) {
    std::ranges::sort(corners);
    const Point normal =
        triangle_normal(points[corners[0]], points[corners[1]], points[corners[2]]);
    if (dot_product(normal, outward) < 0) std::swap(corners[1], corners[2]);
  }
  std::ranges::sort(*facets, {}, &HullFacet::corners);
  std::vector<uint32_t> indices;
  for (const HullFacet& facet : *facets)
    indices.insert(indices.end(), facet.corners.begin(), facet.corners.end());
  return indices;
}

}  // namespace salvo
