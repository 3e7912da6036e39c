#pragma once

#include "host/formats/gltf/primitive.h"

namespace salvo::gltf {

/// Unpacks a buffer view's bytes as its meshopt `extension` describes them.
[[nodiscard]] std::string decode_meshopt(std::string_view packed, const Value& extension);

/// Unpacks a primitive that has the Draco `extension`.
[[nodiscard]] Triangles decode_draco(Document& document, const Value& primitive,
                                     const Value& extension);

/// An attribute that `triangles.draco` holds.
[[nodiscard]] VertexValues read_draco_attribute(Document& document, const Value& primitive,
                                                std::string_view name, size_t width,
                                                const Triangles& triangles);

}  // namespace salvo::gltf
