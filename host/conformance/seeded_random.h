#pragma once

#include "kernels/math/quat.h"
#include "kernels/math/random.h"

namespace salvo {

/// Random numbers for made-up scenes, the same from every compiler. Compilers evaluate arguments
/// and operands in different orders, so draw once in an expression, or within braces.
class SeededRandom {
 public:
  explicit SeededRandom(uint64_t seed) : seed_(seed) {}

  [[nodiscard]] uint32_t word() { return philox(Words<uint32_t>{count_++, 0, 0, 0}, seed_).a; }
  [[nodiscard]] uint32_t below(size_t limit) { return static_cast<uint32_t>(word() % limit); }
  [[nodiscard]] float between(float low, float high) { return lerp(low, high, uniform(word())); }
  [[nodiscard]] bool one_in(uint32_t count) { return below(count) == 0; }

  [[nodiscard]] Vec3 within(float half) {
    return {between(-half, half), between(-half, half), between(-half, half)};
  }

  [[nodiscard]] Vec3 direction() {
    const float y = between(-1, 1);
    const SinCos around = sincos_degrees(between(0, 360));
    const float radius = square_root(1 - y * y);
    return {radius * around.cos, y, radius * around.sin};
  }

  [[nodiscard]] Quat rotation(float most_degrees) {
    const Vec3 axis = direction();
    return unit(rotation_about(axis, between(0, most_degrees)));
  }

 private:
  uint64_t seed_;
  uint32_t count_ = 0;
};

}  // namespace salvo
