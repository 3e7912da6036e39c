// Floating-point arithmetic and conversions.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "tests/emulator/instructions/comparison.h"
#include "tests/emulator/instructions/decode.h"

namespace salvo::emulator {
namespace {

/// A number beats NaN, and -0 is less than +0.
template <class T>
T min_or_max(T a, T b, bool is_max) {
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  return a_is_less != is_max ? a : b;
}

template <class T>
bool decode_class_test(const Opcode& op, Instruction& ins) {
  const std::map<std::string, int> classes = {
      {"finite", 1 << FP_ZERO | 1 << FP_SUBNORMAL | 1 << FP_NORMAL},
      {"infinite", 1 << FP_INFINITE},
      {"number", ~(1 << FP_NAN)},
      {"notanumber", 1 << FP_NAN},
      {"normal", 1 << FP_ZERO | 1 << FP_NORMAL},
      {"subnormal", 1 << FP_SUBNORMAL}};
  const int accepted = classes.at(op.modifiers.at(0));
  return lanewise<bool, T>(ins, [accepted](T a) { return accepted >> std::fpclassify(a) & 1; });
}

template <class T>
bool decode_approximation(const Opcode& op, Instruction& ins) {
  const std::map<std::string, double (*)(double)> functions = {
      {"sin", std::sin},   {"cos", std::cos},
      {"ex2", std::exp2},  {"lg2", std::log2},
      {"tanh", std::tanh}, {"rsqrt", [](double a) { return 1 / std::sqrt(a); }}};
  return functions.contains(op.name) && lanewise<T, T>(ins, functions.at(op.name));
}

template <class T>
bool decode_float_arithmetic(const Opcode& op, Instruction& ins) {
  const std::string& name = op.name;
  if (name == "setp" || name == "set") return decode_comparison(op, ins, order_of<T>);
  if (name == "add") return lanewise<T, T, T>(ins, std::plus());
  if (name == "sub") return lanewise<T, T, T>(ins, std::minus());
  if (name == "mul") return lanewise<T, T, T>(ins, std::multiplies());
  if (name == "div") return lanewise<T, T, T>(ins, std::divides());
  if (name == "sqrt") return lanewise<T, T>(ins, [](T a) { return std::sqrt(a); });
  if (name == "rcp") return lanewise<T, T>(ins, [](T a) { return 1 / a; });
  if (name == "neg") return lanewise<T, T>(ins, std::negate());
  if (name == "abs") return lanewise<T, T>(ins, [](T a) { return std::fabs(a); });
  if (name == "testp") return decode_class_test<T>(op, ins);
  if (name == "fma" || name == "mad") {
    return lanewise<T, T, T, T>(ins, [](T a, T b, T c) { return std::fma(a, b, c); });
  }
  if (name == "copysign") {  // On bits, so that a NaN keeps its payload.
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    static constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
    return lanewise<Bits, Bits, Bits>(ins,
                                      [](Bits a, Bits b) { return (a & kSign) | (b & ~kSign); });
  }
  if ((name == "min" || name == "max") && !op.has("NaN") && !op.has("xorsign")) {
    const bool is_max = name == "max";
    return lanewise<T, T, T>(ins, [is_max](T a, T b) { return min_or_max(a, b, is_max); });
  }
  return decode_approximation<T>(op, ins);
}

struct NumberType {
  explicit NumberType(std::string_view name)
      : size(size_of_type(name)), is_float(is_float_type(name)), is_signed(is_signed_type(name)) {}

  size_t size;
  bool is_float, is_signed;
};

/// A long double holds every source value exactly, so a conversion through it rounds once.
long double exact_value(u64 bits, NumberType type) {
  if (type.is_signed) return static_cast<int64_t>(extend(bits, type.size, true));
  if (!type.is_float) return extend(bits, type.size, false);
  if (type.size == 2) return std::bit_cast<_Float16>(from_bits<uint16_t>(bits));
  return type.size == 4 ? from_bits<float>(bits) : from_bits<double>(bits);
}

u64 rounded_to_float(long double value, size_t size) {
  if (size == 2) return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  return size == 4 ? to_bits(static_cast<float>(value)) : to_bits(static_cast<double>(value));
}

bool decode_float_conversion(const Opcode& op, Instruction& ins) {
  if (op.types.size() != 2) return false;
  const NumberType to(op.types[0]);
  const NumberType from(op.types[1]);
  if (!to.is_float && !from.is_float) return false;
  const bool to_whole = op.has("rni") || op.has("rzi") || op.has("rmi") || op.has("rpi");
  const long double high = low_bits(8 * to.size - to.is_signed);
  const long double low = to.is_signed ? -high - 1 : 0;
  const u64 for_nan = from.size == 8 || to.size == 8 ? u64{1} << (8 * to.size - 1) : 0;
  return lanewise<u64, u64>(ins, [=](u64 bits) -> u64 {
    long double value = exact_value(bits, from);
    if (to_whole) value = std::rint(value);
    if (to.is_float) return rounded_to_float(value, to.size);
    if (std::isnan(value)) return for_nan;
    value = std::clamp(value, low, high);
    return to.is_signed ? to_bits(static_cast<int64_t>(value)) : static_cast<u64>(value);
  });
}

int rounding_mode(const Opcode& op) {
  if (op.has("rz") || op.has("rzi")) return FE_TOWARDZERO;
  if (op.has("rm") || op.has("rmi")) return FE_DOWNWARD;
  return op.has("rp") || op.has("rpi") ? FE_UPWARD : FE_TONEAREST;
}

Handler with_rounding(int mode, Handler inner) {
  if (mode == FE_TONEAREST) return inner;
  return [mode, inner](Warp& warp, const Instruction& ins, Mask lanes) {
    std::fesetround(mode);
    inner(warp, ins, lanes);
    std::fesetround(FE_TONEAREST);
  };
}

template <class T>
Handler saturated(Handler inner) {
  return [inner](Warp& warp, const Instruction& ins, Mask lanes) {
    inner(warp, ins, lanes);
    for_lanes(lanes, [&](int lane) {
      u64& bits = warp[ins.dst[0]][lane];
      bits = to_bits(min_or_max<T>(min_or_max<T>(from_bits<T>(bits), 0, true), 1, false));
    });
  };
}

bool decode_float_operation(const Opcode& op, Instruction& ins) {
  if (op.types.empty() || op.name == "mov" || op.name == "selp") return false;
  if (op.name == "cvt") return decode_float_conversion(op, ins);
  if (op.types.back() == "f32") return decode_float_arithmetic<float>(op, ins);
  return op.types.back() == "f64" && decode_float_arithmetic<double>(op, ins);
}

}  // namespace

bool decode_floating(const Opcode& op, Instruction& ins) {
  if (!decode_float_operation(op, ins)) return false;
  ins.run = with_rounding(rounding_mode(op), ins.run);
  if (op.has("sat") && is_float_type(op.types[0])) {
    ins.run = op.types[0] == "f64" ? saturated<double>(ins.run) : saturated<float>(ins.run);
  }
  if (op.has("approx") || op.has("full") || op.has("ftz")) {
    note_inexact(ins, "a GPU approximates it, or flushes tiny values");
  }
  if (op.name == "mul" && !op.has("rn") && rounding_mode(op) == FE_TONEAREST) {
    note_inexact(ins, "a GPU may fuse it with an add; compile with -fmad=false");
  }
  return true;
}

}  // namespace salvo::emulator
