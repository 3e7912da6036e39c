#pragma once

#include <vector>

#include "host/bvh/huge_page_allocator.h"
#include "kernels/bvh/wide_bvh.h"

namespace salvo {

struct WideTree {
  /// Never empty: a mesh without triangles has a childless root.
  std::vector<WideNode, HugePageAllocator<WideNode>> nodes;
  std::vector<WideLeaf, HugePageAllocator<WideLeaf>> leaves;
};

/// Reads only the mesh's positions and indices.
[[nodiscard]] WideTree build_wide_tree(const MeshView& mesh);

}  // namespace salvo
