// What runs stages on one thread of the cpu backend. There is a kind of worker for each instruction
// set, compiled with that set's flags.
#pragma once

#include "kernels/pipeline/stages.h"

namespace salvo {

/// Holds its own working memory, so it serves one thread at a time. All rays that it is given at
/// once are in one scene.
class Worker {
 public:
  virtual ~Worker();

  /// For one ray at a time.
  [[nodiscard]] virtual MeshSearch search() const = 0;

  virtual void for_each(AnyStage stage, uint32_t count) = 0;

  /// Round 0 of a wave. Returns false if this worker has no faster way than the stages.
  [[nodiscard]] virtual bool intersect(const Wave& wave, uint32_t count) = 0;
};

/// Runs a stage one index at a time, with `search(mesh, query)` to traverse.
template <class Stage, class Search>
SALVO_HD void run_in_order(const Stage& shared, uint32_t count, Search search) {
  const Stage stage = shared;  // No write through a pointer can change a copy.
  for (uint32_t index = 0; index < count; ++index) {
    count_steps(kStepsPerItem);
    if constexpr (TracingStage<Stage>) {
      trace_one(stage, index, search);
    } else {
      stage(index);
    }
  }
}

// Each exists only in builds for its architecture. The caller owns the result.
// clang-format off
namespace scalar { [[nodiscard]] Worker* new_worker(); }
namespace neon { [[nodiscard]] Worker* new_worker(); }
namespace avx2 { [[nodiscard]] Worker* new_worker(); }
namespace avx512 { [[nodiscard]] Worker* new_worker(); }
// clang-format on

}  // namespace salvo
