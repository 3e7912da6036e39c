// ScoutLegs, with eight flights' motion integrated in lanes. Alone, each step would wait for the
// last one's square roots and divisions. A flight whose corridor is empty needs no scouts at all.
#pragma once

#include "host/backends/cpu/simd/lanes.h"
#include "kernels/bvh/wide_bvh.h"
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
        const uint32_t index = stage.live[first + lane];
        FlightPath& path = stage.paths[index];
        if (path.step.contacts > 0 || path.is_enclosed()) {
          scout_alone(stage, first + lane);
        } else if (!skip_empty_corridor(path, lane, fewer(path.scouts, stage.most_scouts))) {
          stage.scout(index, [&](uint32_t place, const Motion& start, double end) {
            const Motions& after = motions_after(place + 1);
            const Move move{after.displacements[lane], after.velocities[lane]};
            return leg_in_the_open(path.weapon(), *path.state, start, move, end);
          });
        }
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

  /// After some steps.
  struct Motions {
    Rows displacements;  ///< Of the last one.
    Rows velocities;
    Rows positions;
    double ages[kLanes];
    double travelled[kLanes];
    /// 1 where the weapon's range or the world ended within the last one, or else 0.
    double is_cut_short[kLanes];

    SALVO_INLINE Motion operator[](size_t lane) const {
      return {positions[lane], velocities[lane], ages[lane], travelled[lane]};
    }
  };

  /// Whether a corridor may reach a leaf of the level's BVH.
  [[nodiscard]] static SALVO_INLINE bool may_meet(const MeshView& level, const Corridor& corridor,
                                                  float radius) {
    const auto is_near = corridor.aabb_test(radius + entity_slack(level.reach));
    uint32_t stack[kWideStackSize];
    stack[0] = 0;
    for (uint32_t height = 1; height > 0;) {
      count_steps(kLanes);
      const WideNode& node = level.wide_nodes[stack[--height]];
      uint32_t slots = 0;
      SALVO_IN_LANES
      for (uint32_t slot = 0; slot < kBvhWidth; ++slot) {
        const Aabb box = child_aabb(node, slot);
        slots |= (static_cast<uint32_t>(!is_empty(box)) & static_cast<uint32_t>(is_near(box)))
                 << slot;
      }
      for (; slots != 0; slots &= slots - 1) {
        const uint32_t child = stack[height++] = node.children[lowest_bit(slots)];
        if ((child & kLeafBit) != 0) return true;
      }
    }
    return false;
  }

  /// Returns false, and changes nothing, unless the flight's next legs are surely clear.
  [[nodiscard]] SALVO_INLINE bool skip_empty_corridor(FlightPath& path, size_t lane,
                                                      uint32_t most_legs) {
    const FlightState& flight = *path.state;
    if (!suits_corridor(path.weapon(), flight)) return false;
    uint32_t legs = 0;
    do {
      if (motions_after(++legs).is_cut_short[lane] != 0) return false;
    } while (legs < most_legs && motions_[legs].ages[lane] < flight.lifetime_seconds &&
             path.limit.allows(flight, motions_after(legs + 1).ages[lane]));

    Corridor corridor(flight.motion.position, motions_[legs].positions[lane], legs);
    for (uint32_t leg = 1; leg < legs; ++leg) corridor.add(leg, motions_[leg].positions[lane]);
    const MeshView* const level = path.scene->level;
    const double last_middle = 0.5 * (motions_[legs - 1].ages[lane] + motions_[legs].ages[lane]);
    if ((level != nullptr && may_meet(*level, corridor, path.weapon().thickness.radius)) ||
        corridor.may_meet_entities(*path.scene, flight, path.step.middle_seconds, last_middle))
      return false;

    path.blocked = FlightPath::kAllClear;
    path.scouted_end = motions_[legs][lane];
    path.ends_out_of_range = false;
    return true;
  }

  [[nodiscard]] SALVO_INLINE const Motions& motions_after(uint32_t steps) {
    if (steps > step_count_) step();
    return motions_[steps];
  }

  __attribute__((noinline, flatten)) static void scout_alone(const ScoutLegs& stage,
                                                             uint32_t item) {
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
    ranges_[lane] = path.weapon().range;
    const Motion& motion = path.state->motion;
    motions_[0].positions.put(lane, motion.position);
    motions_[0].velocities.put(lane, motion.velocity);
    motions_[0].ages[lane] = motion.age_seconds;
    motions_[0].travelled[lane] = motion.travelled;
  }

  __attribute__((noinline, flatten)) void step() {
    step_from(motions_[step_count_], motions_[step_count_ + 1]);
    ++step_count_;
  }

  SALVO_INLINE void step_from(const Motions& before, Motions& result) const {
    Motions after;
    SALVO_IN_LANES
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Motion from = before[lane];
      const double end = end_of_step(step_seconds_[lane], lifetimes_[lane], from.age_seconds);
      const Move move =
          free_move({gravities_[lane], winds_[lane], drags_[lane], linear_drags_[lane]},
                    from.velocity, end - from.age_seconds);
      const Leg leg = leg_to(ranges_[lane], from, move, end);
      after.displacements.put(lane, move.displacement);
      after.velocities.put(lane, move.velocity);
      after.positions.put(lane, leg.end.position);
      after.ages[lane] = end;
      after.travelled[lane] = leg.end.travelled;
      after.is_cut_short[lane] = leg.is_out_of_range ? 1 : 0;
    }
    result = after;
  }

  Rows gravities_;
  Rows winds_;
  double drags_[kLanes];
  double linear_drags_[kLanes];
  double step_seconds_[kLanes];
  double lifetimes_[kLanes];
  float ranges_[kLanes];
  Motions motions_[FlightPath::kMaxScouts + 1];  ///< After no step, one, and so on.
  uint32_t step_count_;
};

}  // namespace salvo::SALVO_SIMD
