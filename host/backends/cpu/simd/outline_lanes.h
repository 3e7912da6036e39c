// ProbeOutlines, with eight points drawn into their circles at once.
#pragma once

#include "host/backends/cpu/simd/shuffles.h"
#include "kernels/pipeline/probe_stages.h"

namespace salvo::SALVO_SIMD {

class OutlineLanes {
 public:
  __attribute__((noinline, flatten)) void run(const ProbeOutlines& shared, uint32_t count) {
    const ProbeOutlines stage = shared;
    for (uint32_t first = 0; first < count; first += kLanes) {
      ProbeOutlines::Way ways[kLanes];
      bool is_any_outside = false;
      for (uint32_t lane = 0; lane < kLanes; ++lane) {
        const auto& [circle, line, from, to] = ways[lane] =
            stage.way_to(fewer(first + lane, count - 1));
        circles_.put(lane, Vec3{circle.slope, circle.effective_range, circle.falloff_range});
        origins_.put(lane, line.origin);
        directions_.put(lane, line.direction);
        froms_.put(lane, from);
        points_.put(lane, to);
        is_any_outside = is_any_outside || !circle.touches(approach_to_point(to, line));
      }
      if (is_any_outside) draw_in();
      for (uint32_t lane = 0; lane < fewer(kLanes, count - first); ++lane)
        stage.probe(first + lane, ways[lane], points_[lane]);
    }
  }

 private:
  __attribute__((noinline, flatten)) void draw_in() {
    SALVO_IN_LANES
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const auto [slope, effective_range, falloff_range] = circles_[lane];
      points_.put(lane,
                  last_within({slope, effective_range, falloff_range},
                              {origins_[lane], 0, directions_[lane]}, froms_[lane], points_[lane]));
    }
  }

  Vec3Rows<kLanes> circles_;
  Vec3Rows<kLanes> origins_;
  Vec3Rows<kLanes> directions_;
  Vec3Rows<kLanes> froms_;
  Vec3Rows<kLanes> points_;
};

}  // namespace salvo::SALVO_SIMD
