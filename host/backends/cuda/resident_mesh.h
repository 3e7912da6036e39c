#pragma once

#include "host/backends/cuda/device_heap.h"
#include "host/scene/mesh.h"

namespace salvo {

/// A mesh on the heap's device, for as long as the mesh lives. The first call builds its BVH and
/// uploads it, and holds up only callers that want the same mesh.
[[nodiscard]] const MeshView* resident_mesh(DeviceHeap& heap, const Mesh& mesh);

}  // namespace salvo
