// setp and set, for every type.
#pragma once

#include "tests/emulator/instructions/lanewise.h"
#include "tests/emulator/machine/opcode.h"

namespace salvo::emulator {

/// One bit each, so that a comparison is the set of orders that it accepts.
enum Order : int { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class T>
[[nodiscard]] Order order_of(u64 a_bits, u64 b_bits) {
  const T a = from_bits<T>(a_bits);
  const T b = from_bits<T>(b_bits);
  if (a < b) return kLess;
  if (a == b) return kEqual;
  return a > b ? kGreater : kUnordered;
}

[[nodiscard]] bool decode_comparison(const Opcode& op, Instruction& decoded,
                                     Order (*order)(u64, u64));

}  // namespace salvo::emulator
