#include "host/backends/cuda/resident_mesh.h"

#include "host/backends/cuda/block_writer.h"
#include "host/backends/cuda/compact_builder.h"
#include "host/span.h"

namespace salvo {

const MeshView* resident_mesh(DeviceHeap& heap, const Mesh& mesh) {
  using OnDevice = const MeshView*;
  if (const OnDevice* found = heap.find<OnDevice>(mesh.device_copies())) return *found;
  const std::lock_guard lock(mesh.copying());
  if (const OnDevice* found = heap.find<OnDevice>(mesh.device_copies())) return *found;

  const MeshData& data = mesh.data();
  const CompactBvh bvh = build_compact_bvh(mesh.view());
  const Span<const MaterialKey> keys{mesh.view().material_keys,
                                     static_cast<uint32_t>(data.materials.size())};
  const size_t bytes = BlockWriter::bytes_for_all(span_of(bvh.nodes), span_of(bvh.triangles),
                                                  span_of(data.positions), span_of(data.indices),
                                                  span_of(data.material_indices), keys) +
                       BlockWriter::bytes_for<MeshView>(1);
  auto copy = std::make_unique<DeviceHeap::Resident<OnDevice>>(heap, bytes);

  // Not through a batch's own pinned memory, which would stay this large.
  const MemoryBlock staging = heap.device().allocate(MemoryKind::kPinned, bytes);
  BlockWriter writer(staging.get(), copy->address());
  MeshView view{};
  view.compact_nodes = writer.put(span_of(bvh.nodes)).data;  // First, for their alignment.
  view.compact_triangles = writer.put(span_of(bvh.triangles)).data;
  view.positions = writer.put(span_of(data.positions)).data;
  view.indices = writer.put(span_of(data.indices)).data;
  view.material_indices = writer.put(span_of(data.material_indices)).data;
  view.material_keys = writer.put(keys).data;
  view.triangle_count = mesh.view().triangle_count;
  view.reach = mesh.view().reach;
  const OnDevice on_device = copy->view = writer.put_one(view);

  const std::unique_ptr<DeviceStream> stream = heap.device().make_stream(Urgency::kBulk);
  stream->upload(copy->address(), staging.get(), bytes);
  stream->wait();
  mesh.device_copies().add(std::move(copy));
  return on_device;
}

}  // namespace salvo
