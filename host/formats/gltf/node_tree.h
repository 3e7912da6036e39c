#pragma once

#include <vector>

#include "host/formats/gltf/document.h"
#include "host/formats/gltf/transform.h"
#include "host/formats/level_scene.h"

namespace salvo::gltf {

struct PlacedNode {
  size_t index;     ///< In the file's `nodes`.
  uint32_t parent;  ///< A place, or kNoNode.
  Transform to_world;
};

/// Nodes in world space. A node's place is its index here.
class NodeTree {
 public:
  /// Places the default scene: depth first, parents before children.
  explicit NodeTree(const Document& document);

  [[nodiscard]] const std::vector<PlacedNode>& placed() const { return placed_; }

  /// The place of the node that `index` names. One outside the scene, as a joint may be, is added.
  [[nodiscard]] uint32_t place_of(const Value& index);

 private:
  uint32_t place(size_t index, uint32_t parent);
  /// For each node, its parent's index, or kNoNode.
  [[nodiscard]] const std::vector<size_t>& parents();
  [[nodiscard]] std::vector<size_t> roots(const Document& document);

  Value nodes_;
  std::vector<PlacedNode> placed_;
  std::vector<uint32_t> places_;
  std::vector<size_t> parents_;  ///< Read on first use.
};

}  // namespace salvo::gltf
