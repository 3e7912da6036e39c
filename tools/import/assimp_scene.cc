#include "tools/import/assimp_scene.h"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <map>

#include "host/formats/gltf/transform.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

using gltf::Transform;

Transform transform_of(const aiMatrix4x4& m) {
  return {{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}}, {m.a4, m.b4, m.c4}};
}

/// A number of an FBX file's global settings, which Assimp stores in several types.
double fbx_setting(const aiScene& scene, const std::string& key, double absent) {
  if (scene.mMetaData == nullptr) return absent;
  if (int32_t whole = 0; scene.mMetaData->Get(key, whole)) return whole;
  if (float single = 0; scene.mMetaData->Get(key, single)) return single;
  double number = absent;
  scene.mMetaData->Get(key, number);
  return number;
}

/// It takes the place of the root's transform, where only some versions of Assimp put the same.
Transform fbx_to_gltf(const aiScene& scene, const std::string& file_name) {
  const double metres_per_unit = fbx_setting(scene, "UnitScaleFactor", 1) / 100;
  Transform transform{.axes = {}};
  size_t to = 0;
  for (const std::string key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    const double from = fbx_setting(scene, key, static_cast<double>(to));
    if (!(from >= 0 && from <= 2 && metres_per_unit > 0) ||
        transform.axes[static_cast<size_t>(from)] != Point{}) {
      throw FileError(file_name, "its GlobalSettings give no three axes and a unit");
    }
    transform.axes[static_cast<size_t>(from)][to++] =
        fbx_setting(scene, key + "Sign", 1) < 0 ? -metres_per_unit : metres_per_unit;
  }
  return transform;
}

/// Assimp's own validation would also refuse a level for a flaw in a texture or an empty mesh.
void check_vertex_indices(const aiMesh& mesh, const std::string& file_name) {
  const auto check = [&](uint32_t vertex) {
    if (vertex < mesh.mNumVertices) return;
    throw FileError(
        file_name, fmt::format("a mesh of {} vertices names vertex {}", mesh.mNumVertices, vertex));
  };
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces))
    std::ranges::for_each(std::span(face.mIndices, face.mNumIndices), check);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones))
    std::ranges::for_each(std::span(bone->mWeights, bone->mNumWeights), check,
                          &aiVertexWeight::mVertexId);
}

class SceneImporter {
 public:
  SceneImporter(const aiScene& source, std::string file_name)
      : source_(source), file_name_(std::move(file_name)) {}

  LevelScene read(const Transform& root_to_world) {
    for (uint32_t n = 0; n < source_.mNumMaterials; ++n) {
      const std::string name = text_of(source_.mMaterials[n]->GetName());
      scene_.mesh.materials.push_back(name == AI_DEFAULT_MATERIAL_NAME ? "" : name);
    }
    scene_.mesh.materials.emplace_back();
    place_nodes(root_to_world);
    for (uint32_t place = 0; place < placed_.size(); ++place) {
      const aiNode& node = *placed_[place].node;
      for (const uint32_t mesh : std::span(node.mMeshes, node.mNumMeshes)) {
        if (mesh >= source_.mNumMeshes) throw FileError(file_name_, "a node names a missing mesh");
        add_mesh(*source_.mMeshes[mesh], place);
      }
      scene_.end_run(place);
    }
    return std::move(scene_);
  }

 private:
  struct Placed {
    const aiNode* node;
    uint32_t parent;
    Transform to_world;
  };

  /// As UTF-8 that fits a line of OBJ.
  [[nodiscard]] std::string text_of(const aiString& name) const {
    std::string text = name.C_Str();
    std::ranges::replace_if(text, [](char byte) { return static_cast<uint8_t>(byte) < ' '; }, ' ');
    // The space keeps a name's first bytes from passing for a byte order mark.
    text = decode_text(" " + text, file_name_, LegacyText::kReadAsWindows1252);
    text.erase(text.find_last_not_of("\\ ") + 1);
    return std::string(trim(text));
  }

  /// Depth first, parents before children.
  void place_nodes(const Transform& root_to_world) {
    std::vector<Placed> waiting{{source_.mRootNode, kNoNode, root_to_world}};
    while (!waiting.empty()) {
      const auto place = static_cast<uint32_t>(placed_.size());
      const auto [node, parent, to_world] = placed_.emplace_back(waiting.back());
      waiting.pop_back();
      std::string name = text_of(node->mName);
      // Assimp makes up nodes for FBX pivots, and names them after the node that they move.
      if (name.find("$AssimpFbx$") != std::string::npos) name.clear();
      scene_.nodes.push_back({.name = std::move(name), .parent = parent});
      place_by_name_.try_emplace(node->mName.C_Str(), place);
      for (uint32_t n = node->mNumChildren; n-- > 0;) {
        const aiNode* child = node->mChildren[n];
        waiting.push_back({child, place, to_world * transform_of(child->mTransformation)});
      }
    }
  }

  /// A skinned vertex follows its bones, and any other its node.
  [[nodiscard]] std::vector<Point> world_points(const aiMesh& mesh, uint32_t place) const {
    const auto local = [&](uint32_t vertex) {
      return Point{mesh.mVertices[vertex].x, mesh.mVertices[vertex].y, mesh.mVertices[vertex].z};
    };
    std::vector<Point> points(mesh.mNumVertices);
    std::vector<double> totals(mesh.mNumVertices);
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
      const auto joint = place_by_name_.find(bone->mName.C_Str());
      if (joint == place_by_name_.end()) continue;
      const Transform skin = placed_[joint->second].to_world * transform_of(bone->mOffsetMatrix);
      for (const auto& [vertex, weight] : std::span(bone->mWeights, bone->mNumWeights)) {
        if (!(weight > 0)) continue;
        points[vertex] = add_scaled(points[vertex], skin.apply(local(vertex)), weight);
        totals[vertex] += weight;
      }
    }
    for (uint32_t vertex = 0; vertex < points.size(); ++vertex) {
      points[vertex] = totals[vertex] > 0 ? add_scaled({}, points[vertex], 1 / totals[vertex])
                                          : placed_[place].to_world.apply(local(vertex));
    }
    return points;
  }

  void add_mesh(const aiMesh& source, uint32_t place) {
    MeshData& mesh = scene_.mesh;
    LevelNode& node = scene_.nodes[place];
    node.aliases.push_back(text_of(source.mName));
    const auto refuse = [&](const std::string& problem) {
      throw FileError(file_name_, fmt::format("node {} {}", excerpt(node.name), problem));
    };
    if (mesh.material_indices.size() + source.mNumFaces > kMaxMeshTriangles)
      refuse(fmt::format("takes the level past {} triangles", kMaxMeshTriangles));
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (const Point& point : world_points(source, place)) {
      if (!is_in_range(point)) refuse("has a vertex that is not finite and within 1e8");
      mesh.positions.push_back(to_vec3(point));
    }
    const size_t swap = placed_[place].to_world.mirrors() ? 1 : 0;
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const size_t corner : {size_t{0}, 1 + swap, 2 - swap})
        mesh.indices.push_back(first + face.mIndices[corner]);
      mesh.material_indices.push_back(std::min(source.mMaterialIndex, source_.mNumMaterials));
    }
  }

  const aiScene& source_;
  std::string file_name_;
  std::vector<Placed> placed_;
  std::map<std::string, uint32_t> place_by_name_;
  LevelScene scene_;
};

}  // namespace

LevelScene import_scene(const std::filesystem::path& path) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
  const aiScene* scene = importer.ReadFile(path.string(), 0);
  if (scene != nullptr) {
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes))
      check_vertex_indices(*mesh, path.string());
    scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
  }
  if (scene == nullptr || scene->mRootNode == nullptr)
    throw FileError(path.string(),
                    "Assimp cannot read it: " + std::string(importer.GetErrorString()));
  const bool is_fbx = to_lower(path.extension().string()) == ".fbx";
  return SceneImporter(*scene, path.string())
      .read(is_fbx ? fbx_to_gltf(*scene, path.string())
                   : transform_of(scene->mRootNode->mTransformation));
}

}  // namespace salvo
