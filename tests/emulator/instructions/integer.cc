// Moves, logic and integer arithmetic.
#include <algorithm>

#include "tests/emulator/instructions/comparison.h"
#include "tests/emulator/instructions/decode.h"

namespace salvo::emulator {
namespace {

using i128 = __int128;
using u128 = unsigned __int128;

/// Holds every value of T, signed or not.
template <class T>
using Wider = std::conditional_t<sizeof(T) == 8, i128, int64_t>;

template <class T>
constexpr u32 kWidth = 8 * sizeof(T);

/// A plain move, or one that packs or unpacks a vector.
bool decode_move(const Opcode& op, Instruction& decoded) {
  if (lanewise<u64, u64>(decoded, [](u64 a) { return a; })) return true;
  const size_t width = 8 * size_of_type(op.types[0]);
  decoded.run = [width](Warp& warp, const Instruction& ins, Mask lanes) {
    const size_t in = width / ins.src.size();
    const size_t out = width / ins.dst.size();
    for_lanes(lanes, [&](int lane) {
      u64 whole = 0;
      for (size_t i = 0; i < ins.src.size(); ++i) {
        whole |= (warp[ins.src[i]][lane] & low_bits(in)) << i * in;
      }
      for (size_t i = 0; i < ins.dst.size(); ++i) {
        warp[ins.dst[i]][lane] = whole >> i * out & low_bits(out);
      }
    });
  };
  return true;
}

/// add.cc, addc, sub.cc, subc, mad.cc and madc.
bool decode_carry(const Opcode& op, Instruction& decoded) {
  if (op.has("hi") && is_signed_type(op.types[0])) return false;
  const size_t width = 8 * size_of_type(op.types[0]);
  const size_t product_shift = op.has("hi") ? width : 0;
  const bool reads_carry = op.name.ends_with('c');
  const bool writes_carry = op.has("cc");
  const bool subtracts = op.name.starts_with("sub");
  decoded.run = [=](Warp& warp, const Instruction& ins, Mask lanes) {
    for_lanes(lanes, [&](int lane) {
      const auto in = [&](Register index) -> u128 { return warp[index][lane] & low_bits(width); };
      u128 a = in(ins.src[0]);
      if (ins.src.size() == 3) a = a * in(ins.src[1]) >> product_shift & low_bits(width);
      const u128 b = in(ins.src.back()) + (reads_carry ? in(kCarry) : 0);
      const u128 sum = subtracts ? a - b : a + b;
      warp[ins.dst[0]][lane] = to_bits(sum);
      if (writes_carry) warp[kCarry][lane] = to_bits(sum >> width & 1);
    });
  };
  return true;
}

template <class T>
u64 high_product(T a, T b) {
  using Product = std::conditional_t<sizeof(T) == 8, u128, u64>;
  return to_bits(static_cast<Product>(a) * static_cast<Product>(b) >> kWidth<T>);
}

template <class T>
u64 reverse_bits(T a) {
  u64 result = 0;
  for (u32 i = 0; i < kWidth<T>; ++i) result = result << 1 | (to_bits(a) >> i & 1);
  return result;
}

/// The highest bit that differs from the sign, counted from the bottom or the top.
template <class T>
u32 find_top_bit(T a, bool from_top) {
  const u64 bits = std::cmp_less(a, 0) ? ~to_bits(a) : to_bits(a);
  if (bits == 0) return ~0U;
  const u32 position = 63 - std::countl_zero(bits);
  return from_top ? kWidth<T> - 1 - position : position;
}

template <class T>
u64 extract_field(T a, u32 start, u32 count) {
  const u64 field = to_bits(Wider<T>{a} >> std::min(start, kWidth<T>)) & low_bits(count);
  const bool is_negative =
      std::is_signed_v<T> && count != 0 && field >> (std::min(count, 64U) - 1) != 0;
  return is_negative ? field | ~low_bits(count) : field;
}

template <class T>
u64 insert_field(u64 field, u64 into, u32 start, u32 count) {
  if (start >= kWidth<T>) return into;
  return (into & ~(low_bits(count) << start)) | (field & low_bits(count)) << start;
}

template <class T>
bool decode_bit_operation(const Opcode& op, Instruction& ins) {
  using U = std::make_unsigned_t<T>;
  const std::string& name = op.name;
  if (name == "cnot") return lanewise<T, T>(ins, std::logical_not());
  if (name == "popc") return lanewise<u32, U>(ins, [](U a) { return std::popcount(a); });
  if (name == "clz") return lanewise<u32, U>(ins, [](U a) { return std::countl_zero(a); });
  if (name == "brev") return lanewise<U, U>(ins, reverse_bits<U>);
  if (name == "bfe") return lanewise<T, T, uint8_t, uint8_t>(ins, extract_field<T>);
  if (name == "bfi") return lanewise<T, u64, u64, uint8_t, uint8_t>(ins, insert_field<T>);
  if (name == "shl") {
    return lanewise<T, U, u32>(ins, [](u64 a, u32 n) { return n < kWidth<T> ? a << n : 0; });
  }
  if (name == "shr") {
    return lanewise<T, T, u32>(ins, [](Wider<T> a, u32 n) { return a >> std::min(n, kWidth<T>); });
  }
  if (name == "bfind") {
    const bool from_top = op.has("shiftamt");
    return lanewise<u32, T>(ins, [from_top](T a) { return find_top_bit(a, from_top); });
  }
  return decode_word_bits(op, ins);
}

template <class T>
bool decode_integer_arithmetic(const Opcode& op, Instruction& ins) {
  using W = Wider<T>;
  const std::string& name = op.name;
  if (name == "setp" || name == "set") return decode_comparison(op, ins, order_of<T>);
  if (name == "mul" && op.has("hi")) {
    return lanewise<T, T, T>(ins, [](T a, T b) { return high_product(a, b); });
  }
  if (name == "mad" && op.has("hi")) {
    return lanewise<T, T, T, u64>(ins, [](T a, T b, u64 c) { return high_product(a, b) + c; });
  }
  // The whole product serves both .lo and .wide.
  if (name == "mul") return lanewise<u64, T, T>(ins, [](u64 a, u64 b) { return a * b; });
  if (name == "mad") {
    return lanewise<u64, T, T, u64>(ins, [](u64 a, u64 b, u64 c) { return a * b + c; });
  }
  if (name == "div") return lanewise<T, T, T>(ins, [](W a, W b) { return b != 0 ? a / b : -1; });
  if (name == "rem") return lanewise<T, T, T>(ins, [](W a, W b) { return b != 0 ? a % b : -1; });
  if (name == "min") return lanewise<T, T, T>(ins, [](T a, T b) { return std::min(a, b); });
  if (name == "max") return lanewise<T, T, T>(ins, [](T a, T b) { return std::max(a, b); });
  if (name == "abs") return lanewise<T, T>(ins, [](W a) { return a < 0 ? -a : a; });
  if (name == "sad") {
    return lanewise<T, T, T, u64>(
        ins, [](T a, T b, u64 c) { return c + std::max(a, b) - std::min(a, b); });
  }
  return decode_bit_operation<T>(op, ins);
}

template <class Signed>
bool decode_sized(const Opcode& op, Instruction& ins) {
  return is_signed_type(op.types.back())
             ? decode_integer_arithmetic<Signed>(op, ins)
             : decode_integer_arithmetic<std::make_unsigned_t<Signed>>(op, ins);
}

bool decode_integer_conversion(const Opcode& op, Instruction& ins) {
  const bool saturates = op.has("sat");
  if (op.types.size() != 2 || op.modifiers.size() != (saturates ? 1U : 0U)) return false;
  const size_t to = size_of_type(op.types[0]);
  const size_t from = size_of_type(op.types[1]);
  const bool to_signed = is_signed_type(op.types[0]);
  const bool from_signed = is_signed_type(op.types[1]);
  if (!saturates) {
    return lanewise<u64, u64>(
        ins, [=](u64 a) { return extend(extend(a, from, from_signed), to, to_signed); });
  }
  const i128 high = low_bits(8 * to - to_signed);
  const i128 low = to_signed ? -high - 1 : 0;
  return lanewise<u64, u64>(ins, [=](u64 a) {
    const u64 bits = extend(a, from, from_signed);
    return std::clamp(from_signed ? i128{from_bits<int64_t>(bits)} : i128{bits}, low, high);
  });
}

}  // namespace

bool decode_integer(const Opcode& op, Instruction& ins) {
  const std::string& name = op.name;
  if (op.types.empty()) return false;
  if (name == "mov") return decode_move(op, ins);
  if (name == "selp") {
    return lanewise<u64, u64, u64, bool>(ins, [](u64 a, u64 b, bool c) { return c ? a : b; });
  }
  if (is_float_type(op.types.back()) || op.has("relu")) return false;
  if (name == "cvt") return decode_integer_conversion(op, ins);
  if (op.has("sat")) return false;
  if (op.has("cc") || name == "addc" || name == "subc" || name == "madc") {
    return decode_carry(op, ins);
  }

  // A register's bits above its type's width are never read, so these need no type.
  if (name == "add") return lanewise<u64, u64, u64>(ins, std::plus());
  if (name == "sub") return lanewise<u64, u64, u64>(ins, std::minus());
  if (name == "neg") return lanewise<u64, u64>(ins, std::negate());
  if (name == "and") return lanewise<u64, u64, u64>(ins, std::bit_and());
  if (name == "or") return lanewise<u64, u64, u64>(ins, std::bit_or());
  if (name == "xor") return lanewise<u64, u64, u64>(ins, std::bit_xor());
  if (name == "not") return lanewise<u64, u64>(ins, std::bit_not());

  const size_t size = size_of_type(op.types.back());
  if (size == 2) return decode_sized<int16_t>(op, ins);
  if (size == 4) return decode_sized<int32_t>(op, ins);
  return size == 8 && decode_sized<int64_t>(op, ins);
}

}  // namespace salvo::emulator
