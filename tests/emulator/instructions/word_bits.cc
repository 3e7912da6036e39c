// Instructions on the bits and bytes of a 32-bit word.
#include <algorithm>

#include "tests/emulator/instructions/decode.h"
#include "tests/emulator/instructions/lanewise.h"

namespace salvo::emulator {
namespace {

/// The nth set bit from `base`: upwards, or downwards if n is negative.
u32 find_nth_set(u32 mask, u32 base, int32_t n) {
  const auto is_set = [mask](u32 bit) { return (mask >> bit & 1) != 0; };
  if (n == 0) return base < 32 && is_set(base) ? base : ~0U;
  for (const int step = n > 0 ? 1 : -1; base < 32; base += step) {
    if (is_set(base)) n -= step;
    if (n == 0) return base;
  }
  return ~0U;
}

u64 pair_of(u32 high, u32 low) { return u64{high} << 32 | low; }

/// Each nibble of `picks` names a byte of the pair, or with its top bit set, that byte's sign.
u32 permute_bytes(u32 low, u32 high, u32 picks) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, picks >>= 4) {
    u32 byte = from_bits<uint8_t>(pair_of(high, low) >> 8 * (picks & 7));
    if ((picks & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << 8 * i;
  }
  return result;
}

u32 look_up_logic(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row) {
    const auto term = [row](u32 value, int bit) { return (row & bit) != 0 ? value : ~value; };
    if ((table >> row & 1) != 0) result |= term(a, 4) & term(b, 2) & term(c, 1);
  }
  return result;
}

/// dp4a, dp2a, vabsdiff4 and vabsdiff2, on the bytes or halves of a word.
bool decode_packed(const Opcode& op, Instruction& ins) {
  const bool is_dot = op.name.starts_with("dp");
  const bool sums = is_dot || op.has("add");
  const bool a_is_signed = is_signed_type(op.types[op.types.size() - 2]);
  const bool b_is_signed = is_signed_type(op.types.back());
  const int a_size = op.name == "dp4a" || op.name == "vabsdiff4" ? 1 : 2;
  const int b_size = is_dot ? 1 : a_size;
  const int b_start = op.has("hi") ? 16 : 0;
  return lanewise<u32, u32, u32, u32>(ins, [=](u32 a, u32 b, u32 c) {
    u64 result = sums ? c : 0;
    for (int i = 0; i < 4 / a_size; ++i) {
      const int64_t x = extend(a >> 8 * a_size * i, a_size, a_is_signed);
      const int64_t y = extend(b >> (b_start + 8 * b_size * i), b_size, b_is_signed);
      const u64 term = is_dot ? x * y : std::abs(x - y);
      result += sums ? term : extend(term, a_size, false) << 8 * a_size * i;
    }
    return result;
  });
}

}  // namespace

bool decode_word_bits(const Opcode& op, Instruction& ins) {
  const std::string& name = op.name;
  const bool is_signed = is_signed_type(op.types[0]);
  const auto limited = [clamps = op.has("clamp")](u32 count) {
    return clamps ? std::min(count, 32U) : count & 31;
  };
  if (name == "fns") return lanewise<u32, u32, u32, int32_t>(ins, find_nth_set);
  if (name == "lop3") return lanewise<u32, u32, u32, u32, u32>(ins, look_up_logic);
  if (name == "prmt")
    return op.modifiers.empty() && lanewise<u32, u32, u32, u32>(ins, permute_bytes);
  if (name == "dp4a" || name == "dp2a" || name == "vabsdiff4" || name == "vabsdiff2") {
    return decode_packed(op, ins);
  }
  if (name == "shf") {
    return lanewise<u32, u32, u32, u32>(ins, [=, left = op.has("l")](u32 low, u32 high, u32 count) {
      const u64 pair = pair_of(high, low);
      return left ? pair << limited(count) >> 32 : pair >> limited(count);
    });
  }
  if (name == "bmsk") {
    return lanewise<u32, u32, u32>(
        ins, [=](u32 start, u32 count) { return low_bits(limited(count)) << limited(start); });
  }
  if (name == "szext") {
    return lanewise<u32, u32, u32>(ins, [=](u32 a, u32 count) {
      const u64 kept = low_bits(limited(count));
      const u64 sign = kept ^ kept >> 1;
      return is_signed && (a & sign) != 0 ? a | ~kept : a & kept;
    });
  }
  if (name == "mul24" && op.has("lo")) {
    return lanewise<u32, u32, u32>(
        ins, [=](u32 a, u32 b) { return extend(a, 3, is_signed) * extend(b, 3, is_signed); });
  }
  return false;
}

}  // namespace salvo::emulator
