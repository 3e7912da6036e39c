// Eight numbers that behave as one, with the operators and helpers of kernels/math/scalar.h, so
// that the kernels' templates run on them unchanged. On NEON they are two registers.
#pragma once

#include <hwy/highway.h>

#include "kernels/math/random.h"
#include "kernels/math/vec3.h"

#define SALVO_INLINE __attribute__((always_inline)) inline
#define SALVO_INLINE_LAMBDA __attribute__((always_inline))

namespace salvo::SALVO_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64,
              "Highway's MulAdd is fused only on these");

inline constexpr uint32_t kLanes = 8;
inline constexpr uint32_t kRegisters = HWY_ARCH_X86 ? 1 : 2;
inline constexpr uint32_t kRegisterLanes = kLanes / kRegisters;

template <class T>
inline constexpr hn::FixedTag<T, kRegisterLanes> kTag{};

/// Makes a `Result` from what `make` gives for each register's index.
template <class Result, class Make>
SALVO_INLINE Result by_register(Make make) {
  Result result;
  result.registers[0] = make(0);
  if constexpr (kRegisters == 2) result.registers[kRegisters - 1] = make(1);
  return result;
}

/// Evaluates `expression` for each register `r`.
#define SALVO_EACH(Result, expression) \
  by_register<Result>([&]([[maybe_unused]] uint32_t r) SALVO_INLINE_LAMBDA { return expression; })

struct Mask {
  hn::Mask<hn::FixedTag<float, kRegisterLanes>> registers[kRegisters];
};

template <class T>
struct Lanes {
  hn::Vec<hn::FixedTag<T, kRegisterLanes>> registers[kRegisters];

  Lanes() = default;
  SALVO_INLINE explicit Lanes(T value) : Lanes(SALVO_EACH(Lanes, hn::Set(kTag<T>, value))) {}

  SALVO_INLINE auto operator[](uint32_t r) const { return registers[r]; }
};

using Floats = Lanes<float>;
using Ints = Lanes<int32_t>;
using Uints = Lanes<uint32_t>;
using Vec3s = Vector3<Floats>;

template <class T>
SALVO_INLINE Lanes<T> load(const T* from) {
  return SALVO_EACH(Lanes<T>, hn::LoadU(kTag<T>, from + r * kRegisterLanes));
}

template <class T>
SALVO_INLINE void store(Lanes<T> lanes, T* to) {
  hn::StoreU(lanes[0], kTag<T>, to);
  if constexpr (kRegisters == 2) hn::StoreU(lanes[1], kTag<T>, to + kRegisterLanes);
}

/// The same bits as another type.
template <class To, class From>
SALVO_INLINE Lanes<To> as(Lanes<From> lanes) {
  return SALVO_EACH(Lanes<To>, hn::BitCast(kTag<To>, lanes[r]));
}

#define SALVO_LANE_FUNCTION(name, operation)                \
  template <class T>                                        \
  SALVO_INLINE Lanes<T> name(Lanes<T> a, Lanes<T> b) {      \
    return SALVO_EACH(Lanes<T>, hn::operation(a[r], b[r])); \
  }
SALVO_LANE_FUNCTION(operator+, Add)
SALVO_LANE_FUNCTION(operator-, Sub)
SALVO_LANE_FUNCTION(operator*, Mul)
SALVO_LANE_FUNCTION(operator/, Div)
SALVO_LANE_FUNCTION(operator&, And)
SALVO_LANE_FUNCTION(operator|, Or)
SALVO_LANE_FUNCTION(operator^, Xor)
SALVO_LANE_FUNCTION(operator>>, Shr)
// On x86 these are the comparisons of scalar.h, also for zeros and NaN.
SALVO_LANE_FUNCTION(min, Min)
SALVO_LANE_FUNCTION(max, Max)
#undef SALVO_LANE_FUNCTION

#define SALVO_LANE_COMPARISON(name, operation)                                       \
  template <class T>                                                                 \
  SALVO_INLINE Mask name(Lanes<T> a, Lanes<T> b) {                                   \
    return SALVO_EACH(Mask, hn::RebindMask(kTag<float>, hn::operation(a[r], b[r]))); \
  }
SALVO_LANE_COMPARISON(operator<, Lt)
SALVO_LANE_COMPARISON(operator>, Gt)
SALVO_LANE_COMPARISON(operator<=, Le)
SALVO_LANE_COMPARISON(operator>=, Ge)
SALVO_LANE_COMPARISON(operator==, Eq)
#undef SALVO_LANE_COMPARISON

SALVO_INLINE Mask both(Mask a, Mask b) {
  return SALVO_EACH(Mask, hn::And(a.registers[r], b.registers[r]));
}

SALVO_INLINE Mask either(Mask a, Mask b) {
  return SALVO_EACH(Mask, hn::Or(a.registers[r], b.registers[r]));
}

SALVO_INLINE Mask operator!=(Mask a, Mask b) {
  return SALVO_EACH(Mask, hn::Xor(a.registers[r], b.registers[r]));
}

template <class T>
SALVO_INLINE Lanes<T> choose(Mask first, Lanes<T> a, Lanes<T> b) {
  return SALVO_EACH(Lanes<T>,
                    hn::IfThenElse(hn::RebindMask(kTag<T>, first.registers[r]), a[r], b[r]));
}

#if !HWY_ARCH_X86
SALVO_INLINE Floats min(Floats a, Floats b) { return choose(a < b, a, b); }
SALVO_INLINE Floats max(Floats a, Floats b) { return choose(a > b, a, b); }
#endif

/// The compiler's own negation, which it can fold into a fused multiply-add.
SALVO_INLINE Floats operator-(Floats x) { return SALVO_EACH(Floats, decltype(x[r]){-x[r].raw}); }

SALVO_INLINE Floats fma(Floats a, Floats b, Floats c) {
  return SALVO_EACH(Floats, hn::MulAdd(a[r], b[r], c[r]));
}

SALVO_INLINE Floats square_root(Floats x) { return SALVO_EACH(Floats, hn::Sqrt(x[r])); }
SALVO_INLINE Floats abs(Floats x) { return SALVO_EACH(Floats, hn::Abs(x[r])); }

SALVO_INLINE Vec3s widen(Vec3 v) { return {Floats(v.x), Floats(v.y), Floats(v.z)}; }

SALVO_INLINE WideProduct<Uints> wide_product(Uints a, uint32_t b) {
  const auto high_words = [&](auto words) SALVO_INLINE_LAMBDA {
    const hn::Repartition<uint64_t, decltype(kTag<uint32_t>)> pairs;
    const auto factor = hn::Set(kTag<uint32_t>, b);
    const auto odd_words = hn::ShiftRight<32>(hn::BitCast(pairs, words));
    const auto odd = hn::MulEven(hn::BitCast(kTag<uint32_t>, odd_words), factor);
    const auto even = hn::ShiftRight<32>(hn::MulEven(words, factor));
    return hn::OddEven(hn::BitCast(kTag<uint32_t>, odd), hn::BitCast(kTag<uint32_t>, even));
  };
  return {SALVO_EACH(Uints, high_words(a[r])), a * Uints(b)};
}

SALVO_INLINE Floats uniform(Uints words) {
  const Ints top = as<int32_t>(SALVO_EACH(Uints, hn::ShiftRight<8>(words[r])));
  return SALVO_EACH(Floats, hn::ConvertTo(kTag<float>, top[r])) * Floats(0x1p-24F);
}

// Or else the overloads above would hide the scalar ones.
using salvo::choose;
using salvo::max;
using salvo::min;

}  // namespace salvo::SALVO_SIMD
