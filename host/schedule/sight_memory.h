#pragma once

#include "host/scene/scene.h"
#include "kernels/query/sight.h"
#include "kernels/query/sight_hints.h"

namespace salvo {

/// Keeps a stream's SightHints from tick to tick, as players come and go.
class SightMemory {
 public:
  /// A larger query gets no hints. Each pair takes 72 bytes.
  static constexpr size_t kMaxPairs = size_t{1} << 16U;

  /// For each viewer of each target in turn. They are valid until the next call.
  [[nodiscard]] SightHints hints_for(const Scene& scene, const SightQuery& query);

  [[nodiscard]] size_t bytes() const {
    return pairs_.capacity() * sizeof(SightHint) + triangles_.capacity() * sizeof(HintedTriangles);
  }

 private:
  SharedSetup setup_;  ///< Hints name its level's triangles, and hold for its materials.
  std::vector<uint32_t> viewers_;
  std::vector<uint32_t> targets_;
  std::vector<SightHint> pairs_;
  std::vector<HintedTriangles> triangles_;
};

}  // namespace salvo
