// A kernel, decoded and ready to run.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace salvo::emulator {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kMaxBlockThreads = 1024;

using Lanes = std::array<uint64_t, kWarpSize>;  ///< One register, for each lane of a warp.
using Mask = uint32_t;
using Register = uint32_t;

/// Every operand is a register. These come first, and literals get registers of their own.
enum : Register {
  kTid = 0,  // These four have one for each axis.
  kNtid = 3,
  kCtaid = 6,
  kNctaid = 9,
  kLaneId = 12,
  kWarpId,
  kLanesEq,
  kLanesLt,
  kLanesLe,
  kLanesGt,
  kLanesGe,
  kDynamicSharedSize,
  kDynamicSharedStart,
  kCarry,
  kSink,
  kFirstFreeRegister,
  kNoRegister = ~0U,
};

struct Warp;
struct Instruction;
using Handler = std::function<void(Warp&, const Instruction&, Mask)>;

struct Instruction {
  enum Kind { kPlain, kBranch, kExit, kWarpSync, kBlockSync };

  Kind kind = kPlain;
  Register guard = kNoRegister;
  bool guard_negated = false;
  bool counted = true;  ///< False for what the emulator adds.
  bool is_double = false;
  uint32_t target = 0;
  uint64_t offset = 0;  ///< Added to the address in src[0].
  std::vector<Register> dst, src;
  Handler run;
  std::string opcode;
  uint32_t line = 0;
};

struct Kernel {
  struct Parameter {
    size_t offset, size;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<Parameter> parameters;
  std::map<Register, uint64_t> literals;
  Register register_count = kFirstFreeRegister;
  size_t parameter_bytes = 0;
  size_t local_bytes = 0;
  size_t shared_bytes = 0;
  unsigned max_threads = kMaxBlockThreads;
};

}  // namespace salvo::emulator
