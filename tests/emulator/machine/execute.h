#pragma once

#include "tests/emulator/machine/warp.h"

namespace salvo::emulator {

/// Runs a launch: blocks in order, a block's warps in turns, and a warp's earliest lanes first.
[[nodiscard]] Counters execute(Launch& launch);

}  // namespace salvo::emulator
