// SpawnRays, with the pellets of a ball spread in lanes.
#pragma once

#include "host/backends/cpu/simd/ball_sampler.h"
#include "kernels/pipeline/fire_stages.h"

namespace salvo::SALVO_SIMD {

class Spawner {
 public:
  void run(const SpawnRays& stage) {
    const Paths& paths = stage.paths;
    for (uint32_t shot = 0; shot < paths.shots.size; ++shot) {
      const uint32_t end = paths.first_rays[shot + 1];
      for (uint32_t ray = paths.first_rays[shot]; ray < end; ray += RayBlock::kCapacity) {
        add_volley(stage, {shot, ray, fewer(RayBlock::kCapacity, end - ray)});
      }
    }
    spawn_volleys(stage);
  }

 private:
  /// Some of one shot's rays.
  struct Volley {
    uint32_t shot;
    uint32_t first_ray;
    uint32_t count;
    uint32_t first_sample;  ///< kNone unless they share a ball. Tilt would give each its own.
  };

  void add_volley(const SpawnRays& stage, Volley volley) {
    if (ray_count_ + volley.count > RayBlock::kCapacity) spawn_volleys(stage);
    const auto [scene, shot, outcome, detail] = stage.paths.shots[volley.shot];
    const Spread& spread = weapon_of(*scene, *shot).spread;
    const bool shares_ball = spread.kind == SpreadKind::kBall && outcome->max_tilt_degrees == 0 &&
                             scatters(spread, spread_scale_of(*shot, *outcome));
    volley.first_sample = shares_ball ? ray_count_ : kNone;
    const uint32_t first_pellet = volley.first_ray - stage.paths.first_rays[volley.shot];
    for (uint32_t n = 0; n < volley.count && shares_ball; ++n) {
      sampler_.ask(ray_count_ + n, rng_of(*scene, *shot, first_pellet + n));
    }
    volleys_[volley_count_++] = volley;
    ray_count_ += volley.count;
  }

  void spawn_volleys(const SpawnRays& stage) {
    sampler_.draw(stage.paths.shots[0].scene->rules.seed);
    for (const Volley& volley : Span<const Volley>{volleys_, volley_count_}) {
      if (volley.first_sample != kNone) {
        spawn_from_ball(stage.paths, volley);
      } else {
        for (uint32_t n = 0; n < volley.count; ++n) stage.spawn(volley.shot, volley.first_ray + n);
      }
    }
    ray_count_ = volley_count_ = 0;
  }

  /// What it writes past the volley, the next one overwrites.
  __attribute__((flatten)) void spawn_from_ball(const Paths& paths, const Volley& volley) {
    const auto [scene, shot, outcome, detail] = paths.shots[volley.shot];
    const BallAxes axes =
        ball_axes(scene->rules.space, outcome->direction, weapon_of(*scene, *shot).spread,
                  spread_scale_of(*shot, *outcome));
    for (uint32_t n = 0; n < volley.count; n += kLanes) {
      const Vec3s direction = ball_direction(axes, sampler_.points_from(volley.first_sample + n));
      store_rays({widen(outcome->origin), Floats(shot->min_distance),
                  without_negative_zero(direction), Floats(shot->length)},
                 paths.rays.rays + volley.first_ray + n);
      store(Uints(volley.shot), paths.rays.filter_indices + volley.first_ray + n);
    }
  }

  BallSampler sampler_;
  Volley volleys_[RayBlock::kCapacity];
  uint32_t volley_count_;
  uint32_t ray_count_;
};

}  // namespace salvo::SALVO_SIMD
