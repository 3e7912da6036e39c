// A program's kernels and device variables, each named by the address of its stub on the host.
#pragma once

#include "tests/emulator/machine/kernel.h"

namespace salvo::emulator {

/// The kernel for the current device. It is compiled on first use.
[[nodiscard]] const Kernel& kernel_of(const void* stub);

/// The variable's address on the current device.
[[nodiscard]] char* variable_of(const void* stub);

[[nodiscard]] size_t dynamic_shared_limit(const void* stub);
void set_dynamic_shared_limit(const void* stub, size_t bytes);

}  // namespace salvo::emulator
