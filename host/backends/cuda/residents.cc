#include "host/backends/cuda/residents.h"

#include "host/backends/cuda/compact_builder.h"
#include "host/backends/cuda/scene_packer.h"

namespace salvo {

Upload Residents::make_upload(size_t expected_bytes) const {
  return {*device_, block_for_each_array_ ? kBlockForEachArray : expected_bytes};
}

const ResidentMesh& Residents::mesh(const SharedMesh& mesh) {
  return meshes_.find(mesh, [&] {
    const MeshData& data = mesh->data();
    const CompactBvh bvh = build_compact_bvh(mesh->view());
    const Span<const MaterialKey> keys{mesh->view().material_keys,
                                       static_cast<uint32_t>(data.materials.size())};
    const auto bytes_of = [](const auto&... arrays) {
      return ((arrays.size() * sizeof(arrays[0]) + kBlockAlignment) + ...);
    };
    Upload memory = make_upload(
        bytes_of(data.positions, data.indices, data.material_indices, bvh.nodes, bvh.triangles) +
        keys.size * sizeof(MaterialKey) + sizeof(MeshView) + 2 * kBlockAlignment);
    const auto put = [&](const auto& array) { return memory.put(array.data(), array.size()); };

    MeshView view{};
    view.compact_nodes = put(bvh.nodes);
    view.compact_triangles = put(bvh.triangles);
    view.positions = put(data.positions);
    view.indices = put(data.indices);
    view.material_indices = put(data.material_indices);
    view.material_keys = memory.put(keys).data;
    view.triangle_count = mesh->view().triangle_count;
    const MeshView* on_device = memory.put_one(view);
    memory.make_resident();
    return ResidentMesh{std::move(memory), on_device, {view.compact_nodes, view.compact_triangles}};
  });
}

const ResidentEntitySet* Residents::still_set(const std::shared_ptr<const EntitySet>& set) {
  const size_t count = set->members().size();
  if (count < kLeastResidentEntities || !still_sets_.meet(set)) return nullptr;
  return &still_sets_.find(set, [&] {
    constexpr size_t kUsualEntityBytes = 256;
    Upload memory = make_upload(count * kUsualEntityBytes);
    const EntitySetView view = ScenePacker(memory, *this).pack(*set);
    memory.make_resident();
    return ResidentEntitySet{std::move(memory), view};
  });
}

void Residents::drop_expired() {
  still_sets_.drop_expired();
  meshes_.drop_expired();
}

}  // namespace salvo
