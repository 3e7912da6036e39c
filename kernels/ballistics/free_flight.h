// A projectile's motion in the air. It is in double precision, because a step may be far smaller
// than a float's last place in a large world.
#pragma once

#include "kernels/scene/frame.h"

namespace salvo {

struct Motion {
  Vec3d position;
  Vec3d velocity;
  double age_seconds;
  double travelled;
};

[[nodiscard]] SALVO_HD inline Motion launch_motion(Vec3 origin, Vec3 direction, float speed,
                                                   float speed_scale, Vec3 inherited_velocity) {
  return {to_double(origin),
          to_double(direction) * (double{speed} * speed_scale) + to_double(inherited_velocity), 0,
          0};
}

/// The age at the end of the step that begins at `age_seconds`.
[[nodiscard]] SALVO_HD inline double end_of_step(double step_seconds, double lifetime_seconds,
                                                 double age_seconds) {
  return min((floor(age_seconds / step_seconds + 1e-6) + 1) * step_seconds, lifetime_seconds);
}

struct Forces {
  Vec3d gravity;
  Vec3d wind;
  double drag;
  double linear_drag;
};

[[nodiscard]] SALVO_HD inline Forces forces_on(Space space, Vec3 wind,
                                               const Projectile& projectile) {
  return {to_double(up_of(space)) * -projectile.gravity, to_double(wind), projectile.drag,
          projectile.linear_drag};
}

struct Move {
  Vec3d displacement;
  Vec3d velocity;  ///< At its end.
};

/// Exact without drag. With it, the rate of drag is held at that of the middle of the move, and the
/// exponential decay at that rate is replaced by 1 / (1 + x + x x / 2). So it is accurate to second
/// order, and neither overshoots nor oscillates at any drag.
[[nodiscard]] SALVO_HD inline Move free_move(const Forces& forces, Vec3d velocity, double seconds) {
  const double half = 0.5 * seconds;
  const Vec3d fall = forces.gravity * seconds;
  if (forces.drag == 0 && forces.linear_drag == 0)
    return {velocity * seconds + fall * half, velocity + fall};

  const Vec3d airspeed = velocity - forces.wind;
  // An implicit half step for the speed, which is a quadratic equation.
  const double undamped = length(airspeed + fall * 0.5);
  const double linear = 1 + forces.linear_drag * half;
  const double middle_speed =
      2 * undamped / (linear + square_root(linear * linear + 4 * forces.drag * half * undamped));
  const double x = (forces.linear_drag + forces.drag * middle_speed) * seconds;
  const double decay = 1 / (1 + x + 0.5 * x * x);
  const double mean_decay = (1 + 0.5 * x) * decay;
  return {(forces.wind + airspeed * mean_decay + fall * (0.5 * (1 + x) * decay)) * seconds,
          forces.wind + airspeed * decay + fall * mean_decay};
}

/// Sets `end` to where a move leads. Returns true if the weapon's range or the world ends on the
/// way, and `end` is then there.
[[nodiscard]] SALVO_HD inline bool move_within(float range, const Motion& from, const Move& move,
                                               double end_seconds, Motion& end) {
  const double distance = length(move.displacement);
  const double range_left = max(range - from.travelled, 0.0);
  end = {from.position + move.displacement, move.velocity, end_seconds, from.travelled + distance};
  double share = distance > range_left ? range_left / distance : 1;
  // The limit on coordinates is a last resort, so the flight simply ends before the step.
  if (max_abs(end.position) > kMaxCoordinate) {
    if (max_abs(from.position + move.displacement * share) > kMaxCoordinate) share = 0;
  }
  if (!(share < 1)) return false;
  end = {from.position + move.displacement * share,
         from.velocity + (move.velocity - from.velocity) * share,
         from.age_seconds + (end_seconds - from.age_seconds) * share,
         from.travelled + distance * share};
  return true;
}

}  // namespace salvo
