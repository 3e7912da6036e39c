// Morph targets and skins, in the pose that the file's nodes and default weights give.
#pragma once

#include "host/formats/gltf/node_tree.h"
#include "host/formats/gltf/primitive.h"

namespace salvo::gltf {

/// The points of a primitive, moved by its morph targets at `weights`, which may be absent.
[[nodiscard]] std::vector<Point> morphed_points(Document& document, const Value& primitive,
                                                const Triangles& triangles, const Value& weights);

/// How far a vertex follows a joint. Those of one vertex add up to 1.
struct Influence {
  uint32_t vertex;
  uint32_t joint;  ///< A place in the NodeTree.
  double weight;
};

struct SkinnedPoints {
  std::vector<Point> points;          ///< In world space.
  std::vector<Influence> influences;  ///< In the order of their vertices.
  bool mirrors = false;
};

class Skin {
 public:
  Skin(Document& document, const Value& index, NodeTree& tree);

  /// Linear blend skinning. A point with no weight goes where `rigid` puts it.
  [[nodiscard]] SkinnedPoints apply(Document& document, const Value& primitive,
                                    const Triangles& triangles, std::vector<Point> points,
                                    const Transform& rigid) const;

 private:
  struct Joint {
    uint32_t place;
    Transform bind_to_world;
  };

  /// Their joints are indices into `joints_`, and their weights are as stored.
  [[nodiscard]] std::vector<Influence> read_influences(Document& document, const Value& primitive,
                                                       const Triangles& triangles) const;

  std::vector<Joint> joints_;
};

}  // namespace salvo::gltf
