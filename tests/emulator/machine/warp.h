// A running warp.
#pragma once

#include <bit>

#include "tests/emulator/machine/kernel.h"
#include "tests/emulator/output.h"

namespace salvo::emulator {

struct Launch {
  const Kernel* kernel;
  std::array<unsigned, 3> grid, block;
  size_t dynamic_shared_bytes;
  std::vector<char> parameters;
  int device;
};

struct Warp {
  /// Lanes at one place in the code.
  struct Group {
    uint32_t pc;
    Mask lanes;
  };

  Launch& launch;
  Counters& counters;
  std::vector<char>& shared;
  std::vector<Lanes> registers;
  std::vector<char> local;
  std::vector<Group> groups;  ///< In order of pc.
  Mask alive = 0;

  Lanes& operator[](Register index) { return registers[index]; }

  /// The bytes at a generic address. It is a fault if the lane may not use them.
  [[nodiscard]] char* access(const Instruction& ins, int lane, uint64_t address, size_t size);

  [[noreturn]] void fault(const Instruction& ins, int lane, const std::string& what);
};

[[nodiscard]] inline bool has_lane(Mask lanes, int lane) { return (lanes >> lane & 1) != 0; }
[[nodiscard]] inline int first_lane(Mask lanes) { return std::countr_zero(lanes); }

template <class Visit>
void for_lanes(Mask lanes, Visit visit) {
  if (lanes == ~0U) {  // This loop vectorizes.
    for (int lane = 0; lane < kWarpSize; ++lane) visit(lane);
  } else {
    for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
  }
}

}  // namespace salvo::emulator
