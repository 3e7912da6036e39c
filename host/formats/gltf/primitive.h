#pragma once

#include <vector>

#include "host/formats/gltf/document.h"
#include "host/formats/gltf/transform.h"

namespace salvo::gltf {

/// In the mesh's own space. There are at most as many points as indices.
struct Triangles {
  std::vector<Point> points;
  std::vector<uint32_t> indices;
};

/// What a primitive declares, found without reading its data. Points and lines count as none.
[[nodiscard]] uint64_t count_triangles(const Document& document, const Value& primitive);

/// Needs a count of triangles from 1 to kMaxMeshTriangles.
[[nodiscard]] Triangles read_triangles(Document& document, const Value& primitive);

}  // namespace salvo::gltf
