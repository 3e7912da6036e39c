// `sample_ball` for many rays. Half of all draws fail, so the rays that must draw again are packed
// together after each attempt, and no lane idles.
#pragma once

#include "host/backends/cpu/simd/ray_block.h"
#include "kernels/aim/spread.h"

namespace salvo::SALVO_SIMD {

class BallSampler {
 public:
  /// `ray` is its place in a block.
  SALVO_INLINE void ask(uint32_t ray, const RngCounter& rng) {
    counters_[ray] = philox_counter(rng, Purpose::kSpread, 0);
    waiting_[waiting_count_++] = ray;
  }

  __attribute__((flatten)) void draw(uint64_t seed) {
    for (uint32_t attempt = 0; attempt < kMaxBallAttempts && waiting_count_ != 0; ++attempt) {
      const uint32_t count = waiting_count_;
      store(Uints(RayBlock::kRoom - 1), waiting_ + count);
      for (uint32_t at = 0; at < count; at += kLanes)
        failed_[at / kLanes] = try_once(at, attempt, seed);
      waiting_count_ = 0;
      for (uint32_t at = 0; at < count; at += kLanes) {
        const uint32_t bits = failed_[at / kLanes] & lanes_below(count - at);
        waiting_count_ = append(waiting_, waiting_count_, load(waiting_ + at), bits);
      }
    }
    for (; waiting_count_ != 0; --waiting_count_) points_[waiting_[waiting_count_ - 1]] = {};
  }

  [[nodiscard]] SALVO_INLINE Vec3s points_from(uint32_t first) const {
    const Words<Floats> point = load_records([&](uint32_t lane) { return &points_[first + lane]; });
    return {point.a, point.b, point.c};
  }

 private:
  /// Returns a bit for each lane that fell outside the ball.
  SALVO_INLINE uint32_t try_once(uint32_t at, uint32_t attempt, uint64_t seed) {
    const uint32_t* rays = waiting_ + at;
    const Words<Floats> first = load_records([&](uint32_t lane) { return &counters_[rays[lane]]; });
    const Words<uint32_t> step = philox_counter({}, Purpose::kSpread, attempt);
    const Words<Uints> words =
        philox(Words<Uints>{as<uint32_t>(first.a), as<uint32_t>(first.b), as<uint32_t>(first.c),
                            as<uint32_t>(first.d) | Uints(step.d)},
               seed);
    const Vec3s point = ball_candidate(uniform(words.a), uniform(words.b), uniform(words.c));
    store_records({point.x, point.y, point.z, point.z},
                  [&](uint32_t lane) { return &points_[rays[lane]]; });
    return ~bits_of(is_in_ball(point));
  }

  Words<uint32_t> counters_[RayBlock::kRoom];
  Words<float> points_[RayBlock::kRoom];
  uint32_t waiting_[RayBlock::kRoom];
  uint32_t failed_[RayBlock::kRoom / kLanes];
  uint32_t waiting_count_ = 0;
};

}  // namespace salvo::SALVO_SIMD
