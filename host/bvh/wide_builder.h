#pragma once

#include <vector>

#include "host/bvh/huge_page_allocator.h"
#include "kernels/bvh/wide_bvh.h"

namespace salvo {

struct WideBvh {
  /// Never empty: a mesh without triangles has a childless root.
  std::vector<WideNode, HugePageAllocator<WideNode>> nodes;
  std::vector<WideLeaf, HugePageAllocator<WideLeaf>> leaves;
};

/// Reads only the mesh's positions and indices.
[[nodiscard]] WideBvh build_wide_bvh(const MeshView& mesh);

}  // namespace salvo
