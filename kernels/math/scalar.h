// The only floating-point operations that kernels may use besides + - * /. Each rounds one way on
// every CPU. The cpu backend overloads the same names for SIMD lanes, so a formula that is a
// template over `F` serves both.
#pragma once

#include <cmath>

#include "kernels/math/portable.h"

namespace salvo {

inline constexpr float kInfinity = HUGE_VALF;

/// No coordinate or size that reaches a kernel is larger. Products of three stay finite.
inline constexpr float kMaxCoordinate = 1e8F;

/// Longer than any line between two such points: the length of a ray that has no end.
inline constexpr float kMaxDistance = 1e9F;

[[nodiscard]] SALVO_HD inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
[[nodiscard]] SALVO_HD inline float square_root(float x) { return sqrtf(x); }
[[nodiscard]] SALVO_HD inline float abs(float x) { return fabsf(x); }

// Written as comparisons, because the CPUs' own minimum instructions disagree about zeros.
[[nodiscard]] SALVO_HD inline float min(float a, float b) { return a < b ? a : b; }
[[nodiscard]] SALVO_HD inline float max(float a, float b) { return a > b ? a : b; }
/// For culling tests, where the sign of a zero does not matter. On a GPU each is one instruction.
template <class F>
[[nodiscard]] SALVO_HD inline F fast_min(F a, F b) {
#if defined(__CUDA_ARCH__)
  return fminf(a, b);
#else
  return min(a, b);
#endif
}

template <class F>
[[nodiscard]] SALVO_HD inline F fast_max(F a, F b) {
#if defined(__CUDA_ARCH__)
  return fmaxf(a, b);
#else
  return max(a, b);
#endif
}

[[nodiscard]] SALVO_HD inline float clamp(float x, float low, float high) {
  return min(max(x, low), high);
}

[[nodiscard]] SALVO_HD inline float choose(bool first, float a, float b) { return first ? a : b; }
[[nodiscard]] SALVO_HD inline bool both(bool a, bool b) { return a && b; }
[[nodiscard]] SALVO_HD inline bool either(bool a, bool b) { return a || b; }

/// Whether it holds in any lane.
[[nodiscard]] SALVO_HD inline bool is_any(bool holds) { return holds; }

[[nodiscard]] SALVO_HD inline float lerp(float from, float to, float fraction) {
  return from + (to - from) * fraction;
}

// The same in double precision. They are templates, so that a float with an integer stays a float.
template <class D>
concept Double = std::is_same_v<D, double>;

template <Double D>
[[nodiscard]] SALVO_HD inline D square_root(D x) {
  return sqrt(x);
}
template <Double D>
[[nodiscard]] SALVO_HD inline D abs(D x) {
  return fabs(x);
}
template <Double D>
[[nodiscard]] SALVO_HD inline D min(D a, D b) {
  return a < b ? a : b;
}
template <Double D>
[[nodiscard]] SALVO_HD inline D max(D a, D b) {
  return a > b ? a : b;
}

/// Turns -0 into 0 and leaves all else alone.
template <class F>
[[nodiscard]] SALVO_HD inline F without_negative_zero(F x) {
  return x + F(0.0F);
}

[[nodiscard]] SALVO_HD inline float float_from_bits(uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

[[nodiscard]] SALVO_HD inline uint32_t bits_of_float(float x) {
#if defined(__CUDA_ARCH__)
  return __float_as_uint(x);
#else
  return __builtin_bit_cast(uint32_t, x);
#endif
}

}  // namespace salvo
