// Gives instructions their meaning, as in NVIDIA's "Parallel Thread Execution ISA".
#pragma once

#include "tests/emulator/machine/kernel.h"
#include "tests/emulator/machine/opcode.h"

namespace salvo::emulator {

// Each sets `run` and `kind`, or returns false if the opcode is not one of its own.
[[nodiscard]] bool decode_memory(const Opcode& op, Instruction& ins);
[[nodiscard]] bool decode_collective(const Opcode& op, Instruction& ins);
[[nodiscard]] bool decode_floating(const Opcode& op, Instruction& ins);
[[nodiscard]] bool decode_integer(const Opcode& op, Instruction& ins);
[[nodiscard]] bool decode_word_bits(const Opcode& op, Instruction& ins);

/// A call that the device's own library would serve. Empty if the emulator lacks it.
[[nodiscard]] Handler library_function(std::string_view name);

}  // namespace salvo::emulator
