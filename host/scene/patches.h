#pragma once

#include <vector>

#include "kernels/geometry/patch.h"

namespace salvo {

/// The owner of a PatchesView. It keeps the largest patches that fit its share of memory.
class Patches {
 public:
  static constexpr size_t kMostBytesPerTriangle = 24;

  explicit Patches(const MeshView& mesh);

  [[nodiscard]] PatchesView view() const {
    return {of_triangle_.data(), patches_.data(), edges_.data(), materials_.data(), reach_};
  }

 private:
  class Builder;

  std::vector<uint32_t> of_triangle_;
  std::vector<Patch> patches_;
  std::vector<PatchEdges> edges_;
  std::vector<MaterialKey> materials_;
  float reach_;
};

}  // namespace salvo
