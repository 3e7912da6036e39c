#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "host/bvh/wide_builder.h"
#include "host/scene/device_copies.h"
#include "host/scene/mesh_data.h"
#include "host/scene/patches.h"

namespace salvo {

[[nodiscard]] MaterialKey material_key_of(std::string_view name);

/// Of the triangles; a point at zero if there are none.
[[nodiscard]] Aabb bounds_of(const MeshData& data);

/// Empty if the triangle has none.
[[nodiscard]] std::string_view material_name(const MeshData& data, uint32_t triangle);

/// Triangles and their BVH. It never changes, so any number of matches may share one.
class Mesh {
 public:
  /// Builds the BVH. `data` must be valid: indices in range, and coordinates within
  /// kMaxCoordinate. It may have no triangles.
  explicit Mesh(MeshData data);
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  [[nodiscard]] const MeshView& view() const { return view_; }
  [[nodiscard]] const MeshData& data() const { return data_; }
  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  /// The indices of the named materials that some triangle has, in order.
  [[nodiscard]] const std::vector<uint32_t>& used_materials() const { return used_materials_; }
  [[nodiscard]] bool has_material(MaterialKey key) const;
  /// They are built when they are first asked for, since only a level needs them.
  [[nodiscard]] PatchesView patches() const;
  /// With room for its patches.
  [[nodiscard]] size_t bytes() const;

  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }
  /// Held while a device's BVH is built, so that it is built once.
  [[nodiscard]] std::mutex& copying() const { return copying_; }

 private:
  DeviceCopies device_copies_;
  mutable std::mutex copying_;
  MeshData data_;
  std::vector<MaterialKey> material_keys_;
  std::vector<MaterialKey> sorted_keys_;
  std::vector<uint32_t> used_materials_;
  WideBvh bvh_;
  Aabb bounds_;
  MeshView view_{};
  mutable std::mutex patching_;
  mutable std::optional<Patches> patches_;
};

using SharedMesh = std::shared_ptr<const Mesh>;

}  // namespace salvo
