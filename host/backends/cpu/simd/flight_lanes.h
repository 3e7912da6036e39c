// ScoutLegs, with eight flights' motion integrated in lanes. Alone, each step would wait for the
// last one's square roots and divisions.
#pragma once

#include "host/backends/cpu/simd/lanes.h"
#include "kernels/pipeline/flight_stages.h"

namespace salvo::SALVO_SIMD {

class FlightLanes {
 public:
  __attribute__((noinline, flatten)) void run(const ScoutLegs& shared, uint32_t count) {
    const ScoutLegs stage = shared;
    for (uint32_t first = 0; first < count; first += kLanes) {
      for (uint32_t lane = 0; lane < kLanes; ++lane)
        load_flight(lane, stage.paths[stage.live[fewer(first + lane, count - 1)]]);
      step_count_ = 0;
      for (uint32_t lane = 0; lane < fewer(kLanes, count - first); ++lane) {
        const FlightPath& path = stage.paths[stage.live[first + lane]];
        if (path.step.contacts > 0) {
          scout_alone(stage, first + lane);
          continue;
        }
        stage.scout(stage.live[first + lane], [&](uint32_t place, const Motion& start, double end) {
          if (place == step_count_) step();
          const Move move{displacements_[place][lane], velocities_[place + 1][lane]};
          return leg_in_the_open(path.weapon(), *path.state, start, move, end);
        });
      }
    }
  }

 private:
  struct alignas(64) Rows {
    double x[kLanes], y[kLanes], z[kLanes];

    SALVO_INLINE Vec3d operator[](size_t lane) const { return {x[lane], y[lane], z[lane]}; }

    SALVO_INLINE void put(size_t lane, Vec3d v) {
      x[lane] = v.x;
      y[lane] = v.y;
      z[lane] = v.z;
    }
  };

  /// For a flight that is within a step.
  __attribute__((noinline, flatten)) static void scout_alone(const ScoutLegs& stage, uint32_t item) {
    stage(item);
  }

  SALVO_INLINE void load_flight(size_t lane, const FlightPath& path) {
    const Projectile& projectile = path.weapon().projectile;
    const Forces forces = forces_on(*path.scene, projectile);
    gravities_.put(lane, forces.gravity);
    winds_.put(lane, forces.wind);
    drags_[lane] = forces.drag;
    linear_drags_[lane] = forces.linear_drag;
    step_seconds_[lane] = projectile.step_seconds;
    lifetimes_[lane] = path.state->lifetime_seconds;
    ages_[lane] = path.state->motion.age_seconds;
    velocities_[0].put(lane, path.state->motion.velocity);
  }

  __attribute__((noinline, flatten)) void step() {
    Rows velocities = velocities_[step_count_];
    Rows displacements;
    SALVO_IN_LANES
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const double end = end_of_step(step_seconds_[lane], lifetimes_[lane], ages_[lane]);
      const Move move = free_move({gravities_[lane], winds_[lane], drags_[lane], linear_drags_[lane]},
                                  velocities[lane], end - ages_[lane]);
      displacements.put(lane, move.displacement);
      velocities.put(lane, move.velocity);
      ages_[lane] = end;
    }
    displacements_[step_count_] = displacements;
    velocities_[++step_count_] = velocities;
  }

  Rows gravities_;
  Rows winds_;
  double drags_[kLanes];
  double linear_drags_[kLanes];
  double step_seconds_[kLanes];
  double lifetimes_[kLanes];
  double ages_[kLanes];
  // For each step so far.
  Rows displacements_[FlightPath::kMaxScouts];
  Rows velocities_[FlightPath::kMaxScouts + 1];  ///< At its start.
  uint32_t step_count_;
};

}  // namespace salvo::SALVO_SIMD
