// A player's aim, for estimates: late, unsteady, pulling against recoil and leading a projectile.
#pragma once

#include "kernels/aim/recoil.h"
#include "kernels/ballistics/free_flight.h"

namespace salvo {

struct Human {
  float reaction_seconds = 0;
  float aim_error_degrees = 0;
  float recoil_control = 0;
  float lead = 1;
};

/// For x in (0, 1], good to 1e-8. Libraries' logarithms round differently from each other.
[[nodiscard]] SALVO_HD inline double portable_log(double x) {
  constexpr double kLogOfTwo = 0.6931471805599453;
  double halvings = 0;
  while (x < 0.7) {
    x *= 2;
    ++halvings;
  }
  const double t = (x - 1) / (x + 1);
  const double s = t * t;
  return 2 * t * (1 + s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s / 9)))) - halvings * kLogOfTwo;
}

/// Normal on each axis, by Box and Muller's transform.
[[nodiscard]] SALVO_HD inline Offset sample_aim_error(float deviation_degrees,
                                                      const RngCounter& rng) {
  if (deviation_degrees == 0) return {};
  const Words<float> draw = sample_uniform(rng, Purpose::kAimError);
  const SinCos side = sincos_degrees(360 * draw.b);
  const auto size = static_cast<float>(square_root(-2 * portable_log(1 - draw.a)));
  return Offset{side.cos, side.sin} * (size * deviation_degrees);
}

/// The diamond's centroid, which a player learns along with the pattern.
[[nodiscard]] SALVO_HD inline Offset mean_kick(const Recoil& recoil) {
  return {(recoil.left_degrees + recoil.right_degrees) / 3,
          (recoil.top_degrees + recoil.bottom_degrees + recoil.side_degrees) / 3};
}

/// A burst's recoil after some round: as it is, and as the mean kicks would have left it.
struct RecoilBelief {
  RecoilState actual;
  RecoilState learnt;
};

/// What a player takes the recoil to be: the learnt one, and the surprise that has been seen.
[[nodiscard]] SALVO_HD inline Offset believed_recoil(const Recoil& recoil,
                                                     const RecoilBelief& latest, double time,
                                                     const RecoilBelief& seen, double seen_time) {
  return recoil_at(recoil, latest.learnt, time).offset +
         recoil_at(recoil, seen.actual, seen_time).offset +
         recoil_at(recoil, seen.learnt, seen_time).offset * -1;
}

/// A projectile, and a target that moves in a straight line, both from the muzzle.
struct Intercept {
  Forces forces;
  double speed;
  Vec3d inherited_velocity;
  double lifetime_seconds;
  Vec3d target;
  Vec3d target_velocity;
};

/// Along the lower arc that meets the target, or else the nearest miss that was tried. It does what
/// a gunner does: moves the point of aim by the last shot's miss.
[[nodiscard]] SALVO_HD inline Vec3d intercept_direction(const Intercept& problem) {
  constexpr int kAttempts = 48;
  constexpr int kSteps = 16;
  const double tolerance = 1e-5 * length(problem.target);
  Vec3d aim = problem.target;  // Where the projectile would get to with no force on it.
  Vec3d best = aim;
  double least_miss = HUGE_VAL;
  for (int attempt = 0; attempt < kAttempts && least_miss > tolerance; ++attempt) {
    const double reach = length(aim);
    if (!(reach > 0 && problem.speed > 0)) break;
    const double seconds = min(reach / problem.speed, problem.lifetime_seconds);
    Vec3d velocity = aim * (problem.speed / reach) + problem.inherited_velocity;
    Vec3d miss = problem.target + problem.target_velocity * seconds;
    for (int step = 0; step < kSteps; ++step) {
      const Move move = free_move(problem.forces, velocity, seconds / kSteps);
      miss = miss - move.displacement;
      velocity = move.velocity;
    }
    if (length(miss) < least_miss) {
      least_miss = length(miss);
      best = aim;
    }
    aim = aim + miss;
  }
  return best;
}

/// The input that sends a shot along `wanted`, but for the error and the recoil that is left.
[[nodiscard]] SALVO_HD inline Vec3 human_aim(Space space, const Human& human, Vec3 wanted,
                                             Offset reticle, Offset recoil, const RngCounter& rng) {
  const Offset pull = (reticle + recoil * human.recoil_control) * -1;
  return without_negative_zero(
      turn(space, wanted, pull + sample_aim_error(human.aim_error_degrees, rng)));
}

}  // namespace salvo
