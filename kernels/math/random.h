// Counted random numbers: a draw is a function of who fired which ray, never of a shared state.
#pragma once

#include "kernels/math/portable.h"

namespace salvo {

/// `U` is a 32-bit word, or SIMD lanes of them.
template <class U>
struct Words {
  U a, b, c, d;
};

template <class U>
struct WideProduct {
  U high, low;
};

[[nodiscard]] SALVO_HD inline WideProduct<uint32_t> wide_product(uint32_t a, uint32_t b) {
  const uint64_t product = uint64_t{a} * b;
  return {static_cast<uint32_t>(product >> 32U), static_cast<uint32_t>(product)};
}

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2,
/// 3" (2011).
template <class U>
[[nodiscard]] SALVO_HD inline Words<U> philox(Words<U> counter, uint64_t seed) {
  auto key_low = static_cast<uint32_t>(seed);
  auto key_high = static_cast<uint32_t>(seed >> 32U);
  for (int round = 0; round < 10; ++round) {
    const WideProduct<U> first = wide_product(counter.a, 0xD2511F53U);
    const WideProduct<U> second = wide_product(counter.c, 0xCD9E8D57U);
    counter = {second.high ^ counter.b ^ U(key_low), second.low,
               first.high ^ counter.d ^ U(key_high), first.low};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return counter;
}

/// Uniform in [0, 1), from the word's top 24 bits.
[[nodiscard]] SALVO_HD inline float uniform(uint32_t word) {
  return static_cast<float>(word >> 8U) * 0x1p-24F;
}

/// Each step counts its draws apart, so turning one on leaves the others alone.
enum class Purpose : uint8_t { kRecoil = 0, kTilt = 1, kSpread = 2, kAimError = 3, kStart = 4 };

/// Names one ray's random numbers.
struct RngCounter {
  uint64_t seed;
  uint64_t shot_id;
  uint32_t shooter;
  uint32_t ray;
};

[[nodiscard]] SALVO_HD inline Words<uint32_t> philox_counter(const RngCounter& rng, Purpose purpose,
                                                             uint32_t attempt) {
  return {static_cast<uint32_t>(rng.shot_id), static_cast<uint32_t>(rng.shot_id >> 32U),
          rng.shooter, rng.ray << 16U | static_cast<uint32_t>(purpose) << 8U | attempt};
}

/// Four numbers, uniform in [0, 1).
[[nodiscard]] SALVO_HD inline Words<float> sample_uniform(const RngCounter& rng, Purpose purpose,
                                                          uint32_t attempt = 0) {
  const Words<uint32_t> words = philox(philox_counter(rng, purpose, attempt), rng.seed);
  return {uniform(words.a), uniform(words.b), uniform(words.c), uniform(words.d)};
}

}  // namespace salvo
