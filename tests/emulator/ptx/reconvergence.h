#pragma once

#include "tests/emulator/machine/kernel.h"

namespace salvo::emulator {

/// Lays code out in a weak topological order (Bourdoncle 1993): each basic block after those that
/// lead to it, each loop in one piece, and one jump back at a loop's end. If the earliest lanes run
/// first, those that are ahead then wait for the others wherever paths join, much as on a GPU.
[[nodiscard]] std::vector<Instruction> order_for_reconvergence(
    const std::vector<Instruction>& code);

}  // namespace salvo::emulator
