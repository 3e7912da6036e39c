#include "host/formats/gltf/primitive.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/formats/gltf/accessor.h"
#include "host/formats/gltf/compression.h"

namespace salvo::gltf {
namespace {

constexpr uint64_t kTriangleList = 4;
constexpr uint64_t kTriangleStrip = 5;
constexpr uint64_t kTriangleFan = 6;

/// The vertices in the order they are drawn.
std::vector<uint32_t> read_draw_order(Document& document, const Value& indices,
                                      uint64_t vertex_count) {
  std::vector<uint32_t> order;
  if (!indices) {
    order.resize(vertex_count);
    std::iota(order.begin(), order.end(), 0U);
    return order;
  }
  const Accessor accessor(document, indices, 1);
  if (!accessor.holds_indices()) indices.fail("must be unsigned integers");
  order.resize(accessor.count());
  for (size_t i = 0; i < order.size(); ++i) {
    order[i] = static_cast<uint32_t>(accessor[i][0]);
    if (order[i] >= vertex_count) {
      indices.fail(fmt::format("name vertex {}, but there are {}", order[i], vertex_count));
    }
  }
  return order;
}

std::vector<uint32_t> to_triangle_list(std::vector<uint32_t> order, uint64_t mode) {
  if (mode == kTriangleList) return order;
  std::vector<uint32_t> list;
  for (size_t i = 0; i + 2 < order.size(); ++i) {
    if (mode == kTriangleFan) {
      list.insert(list.end(), {order[i + 1], order[i + 2], order[0]});
    } else {
      list.insert(list.end(), {order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]});
    }
  }
  return list;
}

/// Takes only the vertices in use, in their order: many primitives may share one large accessor.
template <class Positions>
Triangles gather_points(const Positions& positions, std::vector<uint32_t> indices) {
  std::vector<uint32_t> used = indices;
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  Triangles triangles;
  for (const uint32_t vertex : used) {
    const auto position = positions[vertex];
    triangles.points.push_back({position[0], position[1], position[2]});
  }
  if (!used.empty() && used.back() >= used.size()) {
    for (uint32_t& index : indices) {
      const auto place = std::lower_bound(used.begin(), used.end(), index);
      index = static_cast<uint32_t>(place - used.begin());
    }
  }
  triangles.indices = std::move(indices);
  triangles.vertices = std::move(used);
  return triangles;
}

}  // namespace

uint64_t count_triangles(const Document& document, const Value& primitive) {
  const uint64_t mode = primitive["mode"].whole_or(kTriangleList);
  if (mode > kTriangleFan) primitive["mode"].fail("is not one of glTF's primitive modes");
  const Value positions = primitive["attributes"]["POSITION"];
  if (mode < kTriangleList || !positions) return 0;
  const Value indices = primitive["indices"];
  const uint64_t corners =
      document.follow(indices ? indices : positions, "accessors")["count"].whole();
  if (mode >= kTriangleStrip) return corners < 3 ? 0 : corners - 2;
  if (primitive.extension("KHR_draco_mesh_compression")) return (corners + 2) / 3;
  if (corners % 3 != 0) {
    primitive.fail(fmt::format("has {} corners, which make no whole triangles", corners));
  }
  return corners / 3;
}

Triangles read_triangles(Document& document, const Value& primitive) {
  if (const Value draco = primitive.extension("KHR_draco_mesh_compression")) {
    Triangles decoded = decode_draco(document, primitive, draco);
    Triangles triangles = gather_points(decoded.points, std::move(decoded.indices));
    if (primitive["attributes"]["JOINTS_0"]) triangles.draco = std::move(decoded.draco);
    return triangles;
  }
  const Accessor positions(document, primitive["attributes"]["POSITION"], 3);
  return gather_points(positions, to_triangle_list(read_draw_order(document, primitive["indices"],
                                                                   positions.count()),
                                                   primitive["mode"].whole_or(kTriangleList)));
}

VertexValues read_vertex_values(Document& document, const Value& index, size_t width,
                                const Triangles& triangles) {
  const Accessor accessor(document, index, width);
  document.count_unpacked(sizeof(float) * width * triangles.vertices.size(), index);
  VertexValues values;
  for (const uint32_t vertex : triangles.vertices) {
    if (vertex >= accessor.count()) index.fail("has fewer elements than there are positions");
    values.push_back(accessor[vertex]);
  }
  return values;
}

VertexValues read_attribute(Document& document, const Value& primitive, std::string_view name,
                            size_t width, const Triangles& triangles) {
  if (triangles.draco && primitive.extension("KHR_draco_mesh_compression")["attributes"][name])
    return read_draco_attribute(document, primitive, name, width, triangles);
  return read_vertex_values(document, primitive["attributes"][name], width, triangles);
}

}  // namespace salvo::gltf
