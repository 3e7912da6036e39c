#pragma once

#include <vector>

#include "host/formats/gltf/document.h"
#include "host/formats/gltf/transform.h"

namespace draco {
class Mesh;
}

namespace salvo::gltf {

/// In the mesh's own space.
struct Triangles {
  std::vector<Point> points;
  std::vector<uint32_t> indices;
  std::vector<uint32_t> vertices;  ///< For each point, its index in the primitive's attributes.
  std::shared_ptr<const draco::Mesh> draco;  ///< Holds the other attributes, if compressed.
};

/// What a primitive declares, found without reading its data. Points and lines count as none.
[[nodiscard]] uint64_t count_triangles(const Document& document, const Value& primitive);

/// Needs a count of triangles from 1 to kMaxMeshTriangles.
[[nodiscard]] Triangles read_triangles(Document& document, const Value& primitive);

/// A vector for each point of some Triangles.
using VertexValues = std::vector<std::array<double, 4>>;

/// From the accessor that `index` names, whose elements must have `width` numbers.
[[nodiscard]] VertexValues read_vertex_values(Document& document, const Value& index, size_t width,
                                              const Triangles& triangles);

/// From the primitive's attribute of this name, compressed or not.
[[nodiscard]] VertexValues read_attribute(Document& document, const Value& primitive,
                                          std::string_view name, size_t width,
                                          const Triangles& triangles);

}  // namespace salvo::gltf
