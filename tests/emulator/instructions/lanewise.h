// Helpers for writing an instruction as a function of one lane's operands.
#pragma once

#include <cmath>
#include <cstring>
#include <utility>

#include "tests/emulator/machine/warp.h"
#include "tests/emulator/settings.h"

namespace salvo::emulator {

using u32 = uint32_t;
using u64 = uint64_t;

template <class T>
[[nodiscard]] T from_bits(u64 bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<u32>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
[[nodiscard]] u64 to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    constexpr u32 kGpuNan = 0x7fffffff;  // An x86 makes another.
    return std::isnan(value) ? kGpuNan : std::bit_cast<u32>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<u64>(value);
  } else {
    return static_cast<u64>(value);
  }
}

[[nodiscard]] constexpr u64 low_bits(u64 count) {
  return count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
}

/// Keeps the low `size` bytes, extended by sign or by zero.
[[nodiscard]] inline u64 extend(u64 bits, size_t size, bool is_signed) {
  const size_t spare = 64 - 8 * size;
  return is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

[[nodiscard]] inline u64 read_bits(const char* bytes, size_t size) {
  u64 value = 0;
  // A copy of a constant size is one instruction.
  if (size == 4) {
    std::memcpy(&value, bytes, 4);
  } else if (size == 8) {
    std::memcpy(&value, bytes, 8);
  } else {
    std::memcpy(&value, bytes, size);
  }
  return value;
}

/// Makes the instruction compute `Result function(Sources...)` in each lane. Returns false if it
/// has another number of operands.
template <class Result, class... Sources, class Function>
[[nodiscard]] bool lanewise(Instruction& decoded, Function function) {
  if (decoded.dst.size() != 1 || decoded.src.size() != sizeof...(Sources)) return false;
  decoded.run = [function](Warp& warp, const Instruction& ins, Mask lanes) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      const u64* in[] = {warp[ins.src[kIndex]].data()...};
      u64* out = warp[ins.dst[0]].data();
      for_lanes(lanes, [&](int lane) {
        out[lane] = to_bits(static_cast<Result>(function(from_bits<Sources>(in[kIndex][lane])...)));
      });
    }(std::index_sequence_for<Sources...>{});
  };
  return true;
}

/// Ends the process under --strict-ieee.
inline void note_inexact(const Instruction& ins, const char* why) {
  if (!settings().strict_ieee) return;
  fatal("--strict-ieee: " + ins.opcode + " on PTX line " + std::to_string(ins.line) + ": " + why);
}

}  // namespace salvo::emulator
