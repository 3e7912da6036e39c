#pragma once

#include <span>

#include "host/scene/entity.h"
#include "kernels/scene/entity_bvh.h"

namespace salvo {

/// What one entity, or a subtree of entities, holds.
struct EntitySummary {
  Aabb bounds = empty_aabb();
  Roles roles = 0;
  bool has_meshes = false;
  size_t count = 0;
};

/// For an entity from one snapshot to the next. It poses the parts of both ends.
[[nodiscard]] EntitySummary summary_of(const Entity& from, const Entity& to);

/// Writes the children's bounds and roles into their node, and returns the node's summary.
[[nodiscard]] EntitySummary fill_node(std::span<const EntitySummary* const> children,
                                      EntityNode& node);

}  // namespace salvo
