#include "host/scene/mesh.h"

#include <algorithm>

namespace salvo {

MaterialKey material_key_of(std::string_view name) {
  if (name.empty()) return kNoMaterial;
  uint64_t hash = 0xcbf29ce484222325U;  // FNV-1a.
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
  return hash == kNoMaterial ? 1 : hash;
}

Aabb bounds_of(const MeshData& data) {
  Aabb bounds = data.indices.empty() ? Aabb{} : empty_aabb();
  for (const uint32_t index : data.indices) bounds = merged(bounds, data.positions[index]);
  return bounds;
}

Mesh::Mesh(MeshData data) : data_(std::move(data)), bounds_(bounds_of(data_)) {
  for (const std::string& name : data_.materials) material_keys_.push_back(material_key_of(name));
  sorted_keys_ = material_keys_;
  std::ranges::sort(sorted_keys_);
  std::vector<bool> is_used(data_.materials.size());
  for (const uint32_t index : data_.material_indices) is_used[index] = true;
  for (uint32_t index = 0; index < is_used.size(); ++index) {
    if (is_used[index] && !data_.materials[index].empty()) used_materials_.push_back(index);
  }

  view_.positions = data_.positions.data();
  view_.indices = data_.indices.data();
  view_.material_indices = data_.material_indices.empty() ? nullptr : data_.material_indices.data();
  view_.material_keys = material_keys_.data();
  view_.triangle_count = static_cast<uint32_t>(data_.indices.size() / 3);
  view_.reach = max_abs(reach_from(bounds_, {}));
  bvh_ = build_wide_bvh(view_);
  view_.wide_nodes = bvh_.nodes.data();
  view_.wide_leaves = bvh_.leaves.data();
}

std::string_view material_name(const MeshData& data, uint32_t triangle) {
  if (data.material_indices.empty()) return {};
  return data.materials[data.material_indices[triangle]];
}

bool Mesh::has_material(MaterialKey key) const {
  return std::ranges::binary_search(sorted_keys_, key);
}

PatchesView Mesh::patches() const {
  const std::lock_guard lock(patching_);
  if (!patches_) patches_.emplace(view_);
  return patches_->view();
}

size_t Mesh::bytes() const {
  const auto bytes_of = [](const auto& items) { return items.capacity() * sizeof(items[0]); };
  size_t total = sizeof(Mesh) + bytes_of(data_.positions) + bytes_of(data_.indices) +
                 bytes_of(data_.material_indices) + bytes_of(data_.materials) +
                 bytes_of(material_keys_) + bytes_of(sorted_keys_) + bytes_of(used_materials_) +
                 bytes_of(bvh_.nodes) + bytes_of(bvh_.leaves) +
                 Patches::kMostBytesPerTriangle * view_.triangle_count;
  for (const std::string& name : data_.materials) total += name.size();
  return total;
}

}  // namespace salvo
