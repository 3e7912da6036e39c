#include "host/formats/gltf/scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/formats/gltf/accessor.h"
#include "host/formats/gltf/primitive.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo::gltf {
namespace {

/// Parts of the names of the extensions that we read, or that cannot move a triangle.
constexpr auto kHarmlessExtensions = std::to_array<std::string_view>(
    {"KHR_draco_mesh_compression", "KHR_mesh_quantization", "_meshopt_compression",
     "EXT_mesh_gpu_instancing", "KHR_node_", "KHR_interactivity", "_texture", "_material", "_light",
     "_image", "_technique", "_animation", "_audio", "_physics", "_xmp"});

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

std::vector<size_t> node_indices(const Value& list, const Value& nodes) {
  std::vector<size_t> indices(list.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = list.at(i).index_in(nodes);
  return indices;
}

std::vector<size_t> root_nodes(const Document& document) {
  const Value nodes = document["nodes"];
  if (const Value scene = document["scene"]) {
    return node_indices(document.follow(scene, "scenes")["nodes"], nodes);
  }
  if (const Value scene = document["scenes"].at(0)) return node_indices(scene["nodes"], nodes);
  std::vector<bool> is_child(nodes.size());
  for (size_t node = 0; node < is_child.size(); ++node) {
    for (const size_t child : node_indices(nodes.at(node)["children"], nodes)) {
      is_child[child] = true;
    }
  }
  std::vector<size_t> roots;
  for (size_t node = 0; node < is_child.size(); ++node) {
    if (!is_child[node]) roots.push_back(node);
  }
  return roots;
}

struct PlacedNode {
  size_t index;
  Transform filter;
};

/// Depth first, parents before children.
std::vector<PlacedNode> place_nodes(const Document& document) {
  const Value nodes = document["nodes"];
  std::vector<PlacedNode> placed;
  std::vector<PlacedNode> waiting;
  std::vector<bool> reached(nodes.size());
  const auto enqueue = [&](const std::vector<size_t>& siblings, const Transform& parent) {
    for (size_t i = siblings.size(); i-- > 0;) {
      const Value node = nodes.at(siblings[i]);
      if (reached[siblings[i]]) node.fail("is reached twice: it is in a cycle or has two parents");
      reached[siblings[i]] = true;
      waiting.push_back({siblings[i], parent * Transform::from_node(node)});
    }
  };
  enqueue(root_nodes(document), Transform());
  while (!waiting.empty()) {
    placed.push_back(waiting.back());
    waiting.pop_back();
    enqueue(node_indices(nodes.at(placed.back().index)["children"], nodes), placed.back().filter);
  }
  return placed;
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

class SceneReader {
 public:
  explicit SceneReader(const std::filesystem::path& path) : document_(path) {}

  MeshData read() {
    check_readable(document_);
    const Value nodes = document_["nodes"];
    std::vector<PlacedNode> placed = place_nodes(document_);
    std::erase_if(placed, [&](const PlacedNode& node) {
      return !nodes.at(node.index)["mesh"] || shape_of(nodes.at(node.index)).parts.empty();
    });

    // Count first: a few bytes of JSON can ask for billions of triangles.
    uint64_t triangle_count = 0;
    for (const PlacedNode& each : placed) {
      const Value node = nodes.at(each.index);
      triangle_count += shape_of(node).triangle_count * Instances(document_, node).count();
      check_triangle_count(triangle_count, node);
    }
    level_.indices.reserve(3 * triangle_count);

    // The first entry is for primitives without a material.
    level_.materials.emplace_back();
    const Value materials = document_["materials"];
    for (size_t i = 0; i < materials.size(); ++i) {
      level_.materials.emplace_back(materials.at(i)["name"].text());
    }
    for (const PlacedNode& each : placed) add_node(nodes.at(each.index), each.filter);
    return std::move(level_);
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

  Shape& shape_of(const Value& node) {
    const auto [entry, is_new] = shapes_.try_emplace(node["mesh"].whole());
    Shape& shape = entry->second;
    if (!is_new) return shape;
    const Value primitives = document_.follow(node["mesh"], "meshes")["primitives"];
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

  void add_node(const Value& node, const Transform& filter) {
    Shape& shape = shape_of(node);
    const Instances instances(document_, node);
    for (uint64_t instance = 0; instance < instances.count(); ++instance) {
      const Transform transform = filter * instances[instance];
      for (Part& part : shape.parts) {
        if (!part.triangles) part.triangles = read_triangles(document_, part.primitive);
        add_part(part, transform, node);
      }
    }
  }

  void add_part(const Part& part, const Transform& transform, const Value& node) {
    const std::vector<uint32_t>& indices = part.triangles->indices;
    // Draco may hold more than its accessors declare.
    check_triangle_count((level_.indices.size() + indices.size()) / 3, node);
    const auto first = static_cast<uint32_t>(level_.positions.size());
    for (const Point& point : part.triangles->points) {
      const auto [x, y, z] = transform.apply(point);
      if (!(std::abs(x) <= kMaxCoordinate && std::abs(y) <= kMaxCoordinate &&
            std::abs(z) <= kMaxCoordinate)) {
        node.fail(
            fmt::format("has a vertex at ({}, {}, {}); coordinates must be finite and "
                        "within {}",
                        x, y, z, kMaxCoordinate));
      }
      level_.positions.push_back(
          {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
    }
    // Mirroring reverses the winding order, and swapping two corners restores it.
    const size_t swap = transform.mirrors() ? 1 : 0;
    for (size_t i = 0; i < indices.size(); i += 3) {
      level_.indices.insert(
          level_.indices.end(),
          {first + indices[i], first + indices[i + 1 + swap], first + indices[i + 2 - swap]});
    }
    level_.material_indices.resize(level_.indices.size() / 3, part.material);
  }

  Document document_;
  std::map<size_t, Shape> shapes_;
  MeshData level_;
};

}  // namespace

MeshData read_scene(const std::filesystem::path& path) {
  try {
    return SceneReader(path).read();
  } catch (const Error& error) {
    throw FileError(display_name(path), error.what());
  }
}

}  // namespace salvo::gltf
