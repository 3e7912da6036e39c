#include "host/formats/level_file.h"

#include <new>
#include <unordered_map>

#include "host/formats/gltf/scene.h"
#include "host/formats/obj_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

constexpr uint32_t kUnused = UINT32_MAX;

void drop_unused_vertices(MeshData& mesh) {
  std::vector<uint32_t> new_index(mesh.positions.size(), kUnused);
  for (const uint32_t index : mesh.indices) new_index[index] = 0;
  uint32_t kept = 0;
  for (size_t vertex = 0; vertex < new_index.size(); ++vertex) {
    if (new_index[vertex] == kUnused) continue;
    mesh.positions[kept] = mesh.positions[vertex];
    new_index[vertex] = kept++;
  }
  mesh.positions.resize(kept);
  for (uint32_t& index : mesh.indices) index = new_index[index];
}

/// Leaves each name once, in the order of first use.
void drop_unused_materials(MeshData& mesh) {
  std::vector<std::string> used;
  std::unordered_map<std::string_view, uint32_t> index_of_name;
  std::vector<uint32_t> new_index(mesh.materials.size(), kUnused);
  for (uint32_t& index : mesh.material_indices) {
    if (new_index[index] == kUnused) {
      const auto [entry, is_new] =
          index_of_name.try_emplace(mesh.materials[index], static_cast<uint32_t>(used.size()));
      if (is_new) used.push_back(mesh.materials[index]);
      new_index[index] = entry->second;
    }
    index = new_index[index];
  }
  mesh.materials = std::move(used);
  if (mesh.materials.size() == 1 && mesh.materials[0].empty()) {
    mesh.materials.clear();
    mesh.material_indices.clear();
  }
}

LevelScene read_by_extension(const std::filesystem::path& path, const Selection& selection) {
  const std::string extension = to_lower(path.extension().string());
  if (extension == ".obj") return read_obj(read_bytes(path), display_name(path));
  if (extension == ".glb" || extension == ".gltf") {
    using gltf::PhysicsShapes;
    return gltf::read_scene(path, selection.collision ? PhysicsShapes::kRead : PhysicsShapes::kSkip)
        .level;
  }
  throw FileError(display_name(path),
                  std::string("a level must be a .glb, .gltf or .obj file") +
                      (needs_import(path) ? "; salvo convert makes a .obj of this one" : ""));
}

}  // namespace

bool needs_import(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().string());
  return extension == ".fbx" || extension == ".dae" || extension == ".stl" || extension == ".ply";
}

MeshData make_level(LevelScene scene, const std::string& file_name, const Selection& selection,
                    const OnWarning& warn) {
  MeshData mesh = select_triangles(std::move(scene), selection, file_name, warn);
  if (mesh.indices.empty()) throw FileError(file_name, "the level has no triangles");
  drop_unused_vertices(mesh);
  drop_unused_materials(mesh);
  return mesh;
}

MeshData read_level(const std::filesystem::path& path, const Selection& selection,
                    const OnWarning& warn) {
  try {
    return make_level(read_by_extension(path, selection), display_name(path), selection, warn);
  } catch (const std::bad_alloc&) {
    throw FileError(display_name(path), "the level does not fit in memory");
  }
}

}  // namespace salvo
