#include "host/backends/cpu/worker_kind.h"

namespace salvo {

std::vector<WorkerKind> usable_worker_kinds() {
  std::vector<WorkerKind> kinds{{InstructionSet::kScalar, "scalar", scalar::new_worker}};
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
    kinds.push_back({InstructionSet::kAvx2, "AVX2", avx2::new_worker});
#ifdef SALVO_HAS_AVX512
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd")) {
      kinds.push_back({InstructionSet::kAvx512, "AVX-512", avx512::new_worker});
    }
#endif
  }
#elif defined(__aarch64__)
  kinds.push_back({InstructionSet::kNeon, "NEON", neon::new_worker});
#endif
  return kinds;
}

}  // namespace salvo
