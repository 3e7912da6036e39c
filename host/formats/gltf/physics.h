// OMI_physics_body and OMI_physics_shape, and the drafts of them that exporters still write.
#pragma once

#include "host/formats/gltf/node_tree.h"
#include "host/formats/gltf/primitive.h"

namespace salvo::gltf {

/// Whether a node has a collider or a trigger. It never throws, since a level that is read without
/// its shapes need not have valid ones.
[[nodiscard]] bool has_physics_shape(const Value& node);

struct PhysicsShape {
  uint32_t place;
  std::string material;  ///< The name of its physics material, or empty.
  Value mesh;            ///< Of a convex or trimesh shape: an index into `meshes`.
  Collider collider;
  std::shared_ptr<const Triangles> triangles;  ///< Of any other shape.
};

/// The shapes of `nodes` that are not triggers, in order.
[[nodiscard]] std::vector<PhysicsShape> solid_shapes(Document& document,
                                                     const std::vector<PlacedNode>& nodes);

}  // namespace salvo::gltf
