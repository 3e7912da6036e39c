#pragma once

#include "host/pipeline/backend.h"
#include "host/pipeline/wavefront.h"

namespace salvo {

/// Shots that go through the stages together. They are all trials, or none is.
struct FirePiece {
  /// Consecutive shots of one task.
  struct Part {
    const FireTask* task;
    IndexRange shots;
    FireSlice slice;
  };

  std::vector<Part> parts;
  Span<const FireSlice> slices;  ///< The parts', where stages can read them.

  struct Survey {
    SceneTraits traits;
    size_t cost = 0;
    uint32_t shots = 0;
    uint32_t trials = 0;
    // Upper bounds.
    uint32_t rays = 0;
    uint32_t shot_aims = 0;
    uint32_t ray_aims = 0;
    uint32_t touch_checks = 0;
    uint32_t eyes = 0;
    bool has_recoil = false;
    bool has_thick_rays = false;
    Detail detail = Detail::kDamage;  ///< The most that any task asks for.
  } survey;

  // Its results, until all pieces are done and their places in the tasks' outputs are known.
  std::vector<uint32_t> firsts;  ///< For each shot, its place among the hits.
  std::vector<Damage> damage;
  std::vector<Hit> hits;
  std::vector<RayOutcome> rays;
};

/// Runs Fire tasks, and the trials of estimates.
class FireDriver {
 public:
  void run(Executor& executor, Headroom& headroom, const std::vector<FireTask>& tasks);

 private:
  void plan(Executor& executor, const FireTask& task);
  [[nodiscard]] FirePiece& piece_for(const WorkSizes& sizes, const FireTask& task);
  void write_outputs();

  std::vector<FirePiece> pieces_;  ///< Those past `piece_count_` only keep their buffers.
  size_t piece_count_ = 0;
};

}  // namespace salvo
