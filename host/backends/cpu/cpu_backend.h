#pragma once

#include "host/pipeline/backend.h"

namespace salvo {

enum class InstructionSet : uint8_t { kScalar, kNeon, kAvx2, kAvx512 };

/// "scalar", "neon", "avx2" or "avx512".
[[nodiscard]] std::string_view name_of(InstructionSet set);

/// Those that this build and this CPU have, with the fastest last. Scalar is always first.
[[nodiscard]] std::vector<InstructionSet> usable_instruction_sets();

/// Those that this process may use, which in a container can be fewer than the machine has.
[[nodiscard]] uint32_t usable_cores();

struct CpuOptions {
  std::optional<InstructionSet> instruction_set;  ///< The fastest, if not given.
  uint32_t threads = 0;                           ///< The caller's included; 0 for one a core.
};

/// Throws BackendError if the instruction set is not usable.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options = {});

}  // namespace salvo
