#include "host/formats/gltf/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/gltf/accessor.h"
#include "host/formats/gltf/physics.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo::gltf {
namespace {

/// Parts of the names of the extensions that we read, or that cannot move a triangle.
constexpr auto kHarmlessExtensions = std::to_array<std::string_view>(
    {"KHR_draco_mesh_compression", "KHR_mesh_quantization", "_meshopt_compression",
     "EXT_mesh_gpu_instancing", "KHR_node_", "KHR_interactivity", "_texture", "_material", "_light",
     "_image", "_technique", "_animation", "_audio", "_physics", "OMI_collider", "_xmp"});

void check_readable(const Document& document) {
  const Value version = document["asset"]["version"];
  if (!version) version.fail("is missing, so this is not a glTF file");
  if (!version.text().starts_with('2')) {
    version.fail(fmt::format("is {}; only glTF 2 is read", excerpt(version.text())));
  }
  const Value required = document["extensionsRequired"];
  for (size_t i = 0; i < required.size(); ++i) {
    const std::string_view name = required.at(i).text();
    if (std::none_of(kHarmlessExtensions.begin(), kHarmlessExtensions.end(),
                     [&](std::string_view part) { return name.find(part) != name.npos; })) {
      required.fail(fmt::format("has {}, which Salvo does not read", excerpt(name)));
    }
  }
}

/// The copies of a node's mesh: those of EXT_mesh_gpu_instancing, or else one.
class Instances {
 public:
  Instances(Document& document, const Value& node) {
    const Value attributes = node.extension("EXT_mesh_gpu_instancing")["attributes"];
    const auto open = [&](std::string_view name, size_t width, std::optional<Accessor>& column) {
      if (!attributes[name]) return;
      column.emplace(document, attributes[name], width);
      if (count_ && *count_ != column->count()) attributes.fail("differ in their counts");
      count_ = column->count();
    };
    open("TRANSLATION", 3, translations_);
    open("ROTATION", 4, rotations_);
    open("SCALE", 3, scales_);
  }

  [[nodiscard]] uint64_t count() const { return count_.value_or(1); }

  [[nodiscard]] Transform operator[](uint64_t instance) const {
    Pose pose;
    if (translations_) std::copy_n((*translations_)[instance].begin(), 3, pose.translation.begin());
    if (rotations_) pose.rotation = (*rotations_)[instance];
    if (scales_) std::copy_n((*scales_)[instance].begin(), 3, pose.scale.begin());
    return Transform::from_pose(pose);
  }

 private:
  std::optional<uint64_t> count_;
  std::optional<Accessor> translations_, rotations_, scales_;
};

/// A skin that moves no vertex by this fraction of the mesh's size is in its bind pose.
constexpr double kBindPoseFraction = 1e-4;

class SceneReader {
 public:
  explicit SceneReader(Document& document) : document_(document), tree_(document) {}

  Scene read(PhysicsShapes physics) {
    // A copy, since joints outside the scene are added to the tree and must not be drawn.
    const std::vector<PlacedNode> placed = tree_.placed();
    const Value nodes = document_["nodes"];

    // Count first: a few bytes of JSON can ask for billions of triangles.
    uint64_t triangle_count = 0;
    for (const PlacedNode& each : placed) {
      const Value node = nodes.at(each.index);
      if (!has_triangles(node)) continue;
      triangle_count += shape_of(node["mesh"]).triangle_count * Instances(document_, node).count();
      check_triangle_count(triangle_count, node);
    }
    mesh_.indices.reserve(3 * triangle_count);

    // The first entry is for primitives without a material.
    mesh_.materials.emplace_back();
    const Value materials = document_["materials"];
    for (size_t i = 0; i < materials.size(); ++i) {
      mesh_.materials.emplace_back(materials.at(i)["name"].text());
    }
    for (uint32_t place = 0; place < placed.size(); ++place) {
      const Value node = nodes.at(placed[place].index);
      if (has_triangles(node)) add_node(node, place, placed[place].to_world);
    }
    if (physics == PhysicsShapes::kRead) {
      for (const PhysicsShape& shape : solid_shapes(document_, placed))
        add_physics_shape(shape, nodes.at(placed[shape.place].index), placed[shape.place].to_world);
    }
    for (uint32_t place = 0; place < tree_.placed().size(); ++place)
      describe_node(tree_.placed()[place], place < placed.size());
    return std::move(scene_);
  }

 private:
  struct Part {
    Value primitive;
    uint32_t material;
    std::optional<Triangles> triangles;  ///< Read on first use.
  };

  /// The primitives of a mesh that have triangles.
  struct Shape {
    std::vector<Part> parts;
    uint64_t triangle_count = 0;
  };

  static void check_triangle_count(uint64_t count, const Value& source) {
    if (count <= kMaxMeshTriangles) return;
    source.fail(fmt::format("takes the level past {} triangles", kMaxMeshTriangles));
  }

  bool has_triangles(const Value& node) {
    return node["mesh"] && !shape_of(node["mesh"]).parts.empty();
  }

  Shape& shape_of(const Value& mesh) {
    const auto [entry, is_new] = shapes_.try_emplace(mesh.whole());
    Shape& shape = entry->second;
    if (!is_new) return shape;
    const Value primitives = document_.follow(mesh, "meshes")["primitives"];
    for (size_t i = 0; i < primitives.size(); ++i) {
      const Value primitive = primitives.at(i);
      const uint64_t count = count_triangles(document_, primitive);
      if (count == 0) continue;
      shape.triangle_count += count;
      check_triangle_count(shape.triangle_count, primitive);
      const Value material = primitive["material"];
      const size_t slot = material ? 1 + material.index_in(document_["materials"]) : 0;
      shape.parts.push_back({primitive, static_cast<uint32_t>(slot)});
    }
    return shape;
  }

  const Triangles& triangles_of(Part& part) {
    if (!part.triangles) part.triangles = read_triangles(document_, part.primitive);
    return *part.triangles;
  }

  void describe_node(const PlacedNode& placed, bool is_in_scene) {
    const Value node = document_["nodes"].at(placed.index);
    LevelNode& described = scene_.level.nodes.emplace_back(
        LevelNode{.name = node["name"].label(), .parent = placed.parent});
    scene_.nodes.push_back(placed);
    if (!is_in_scene) return;
    described.has_physics = has_physics_shape(node);
    if (const Value mesh = node["mesh"])
      described.aliases.push_back(document_.follow(mesh, "meshes")["name"].label());
  }

  void add_node(const Value& node, uint32_t place, const Transform& to_world) {
    std::vector<Part>& parts = shape_of(node["mesh"]).parts;
    const Instances instances(document_, node);
    if (instances.count() == 0) return;
    const Value weights =
        node["weights"] ? node["weights"] : document_.follow(node["mesh"], "meshes")["weights"];
    std::vector<std::vector<Point>> morphed;
    morphed.reserve(parts.size());
    for (Part& part : parts)
      morphed.push_back(morphed_points(document_, part.primitive, triangles_of(part), weights));
    std::vector<SkinnedPoints> skinned;
    if (node["skin"]) skinned = apply_skin(node["skin"], parts, morphed, to_world);
    // Skinning a bind pose changes only the rounding, and with it the mesh id.
    const bool is_posed = !skinned.empty() && !is_bind_pose(skinned, morphed, to_world);

    for (uint32_t instance = 0; instance < instances.count(); ++instance) {
      // Joints alone place a skinned mesh: its own node's transform is ignored.
      const Transform transform = is_posed ? instances[instance] : to_world * instances[instance];
      for (size_t n = 0; n < parts.size(); ++n) {
        if (!skinned.empty() && instance == 0) add_influences(skinned[n].influences);
        add_points(is_posed ? skinned[n].points : morphed[n], transform, node);
        add_triangles(*parts[n].triangles, parts[n].material,
                      transform.mirrors() != (is_posed && skinned[n].mirrors), node);
      }
      scene_.level.end_run(place, instance);
    }
  }

  std::vector<SkinnedPoints> apply_skin(const Value& index, const std::vector<Part>& parts,
                                        const std::vector<std::vector<Point>>& points,
                                        const Transform& to_world) {
    const Skin& skin = skins_.try_emplace(index.whole(), document_, index, tree_).first->second;
    std::vector<SkinnedPoints> skinned;
    skinned.reserve(parts.size());
    for (size_t n = 0; n < parts.size(); ++n) {
      skinned.push_back(
          skin.apply(document_, parts[n].primitive, *parts[n].triangles, points[n], to_world));
    }
    return skinned;
  }

  static bool is_bind_pose(const std::vector<SkinnedPoints>& skinned,
                           const std::vector<std::vector<Point>>& points,
                           const Transform& to_world) {
    std::optional<Point> anchor;
    double size = 0;
    double greatest_move = 0;
    for (size_t part = 0; part < points.size(); ++part) {
      for (size_t n = 0; n < points[part].size(); ++n) {
        const Point& moved = skinned[part].points[n];
        const Point rigid = to_world.apply(points[part][n]);
        if (!is_in_range(moved) || !is_in_range(rigid)) return false;
        if (!anchor) anchor = moved;
        size = std::max(size, norm(difference(moved, *anchor)));
        greatest_move = std::max(greatest_move, norm(difference(moved, rigid)));
      }
    }
    return greatest_move <= kBindPoseFraction * size;
  }

  void add_physics_shape(const PhysicsShape& shape, const Value& node, const Transform& to_world) {
    const auto add = [&](const Triangles& triangles, uint32_t material) {
      add_points(triangles.points, to_world, node);
      add_triangles(triangles, material, to_world.mirrors(), node);
    };
    const auto named = static_cast<uint32_t>(mesh_.materials.size());
    mesh_.materials.push_back(shape.material);
    if (shape.triangles) {
      add(*shape.triangles, named);
    } else {
      for (Part& part : shape_of(shape.mesh).parts)
        add(triangles_of(part), part.material != 0 ? part.material : named);
    }
    scene_.level.end_run(shape.place, 0, shape.collider);
  }

  /// For the points that are added next.
  void add_influences(const std::vector<Influence>& influences) {
    const auto first = static_cast<uint32_t>(mesh_.positions.size());
    for (const auto& [vertex, joint, weight] : influences)
      scene_.influences.push_back({first + vertex, joint, weight});
  }

  void add_points(const std::vector<Point>& points, const Transform& transform, const Value& node) {
    for (const Point& point : points) {
      const Point moved = transform.apply(point);
      if (!is_in_range(moved)) {
        node.fail(
            fmt::format("has a vertex at ({}, {}, {}); coordinates must be finite and within {}",
                        moved[0], moved[1], moved[2], kMaxCoordinate));
      }
      mesh_.positions.push_back(to_vec3(moved));
    }
  }

  /// Of the points that were added last.
  void add_triangles(const Triangles& triangles, uint32_t material, bool is_mirrored,
                     const Value& node) {
    const std::vector<uint32_t>& indices = triangles.indices;
    // Draco may hold more than its accessors declare, and physics shapes were not counted.
    check_triangle_count((mesh_.indices.size() + indices.size()) / 3, node);
    const auto first = static_cast<uint32_t>(mesh_.positions.size() - triangles.points.size());
    // Mirroring reverses the winding order, and swapping two corners restores it.
    const size_t swap = is_mirrored ? 1 : 0;
    for (size_t i = 0; i < indices.size(); i += 3) {
      mesh_.indices.insert(mesh_.indices.end(), {first + indices[i], first + indices[i + 1 + swap],
                                                 first + indices[i + 2 - swap]});
    }
    mesh_.material_indices.resize(mesh_.indices.size() / 3, material);
  }

  Document& document_;
  NodeTree tree_;
  std::map<size_t, Shape> shapes_;
  std::map<size_t, Skin> skins_;
  Scene scene_;
  MeshData& mesh_ = scene_.level.mesh;
};

}  // namespace

Scene read_scene(const std::filesystem::path& path, PhysicsShapes shapes) {
  try {
    Document document(path);
    check_readable(document);
    return SceneReader(document).read(shapes);
  } catch (const Error& error) {
    throw FileError(display_name(path), error.what());
  }
}

}  // namespace salvo::gltf
