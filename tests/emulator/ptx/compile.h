#pragma once

#include "tests/emulator/ptx/module.h"

namespace salvo::emulator {

/// Turns a kernel's tokens into instructions, with every call inlined.
[[nodiscard]] Kernel compile(const Module& module, const std::string& mangled_name);

}  // namespace salvo::emulator
