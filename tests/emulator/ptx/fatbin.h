#pragma once

#include <optional>
#include <string>

namespace salvo::emulator {

/// The compute_75 PTX in a fat binary that nvcc embedded, if it has any.
[[nodiscard]] std::optional<std::string> extract_ptx(const void* wrapper);

}  // namespace salvo::emulator
