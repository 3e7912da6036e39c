// Lets the host meter a kernel's work as it runs, and stop it. On the device it does nothing.
#pragma once

#include "kernels/math/portable.h"

namespace salvo {

/// A step is about a visit to a BVH node, so this is some tens of microseconds.
inline constexpr int32_t kStepsPerCheck = 2048;
/// For a ray, shot or part in a stage, whose own small loops count nothing.
inline constexpr uint32_t kStepsPerItem = 32;

#ifndef __CUDACC__
struct StepCounter {
  int32_t left;
  void (*check)();  ///< Null if nothing meters this thread. It may throw.
};

inline constinit thread_local StepCounter step_counter{kStepsPerCheck, nullptr};
#endif

/// Every loop whose length a client can choose must come through here.
SALVO_HD inline void count_steps([[maybe_unused]] uint32_t steps) {
#ifndef __CUDACC__
  step_counter.left -= static_cast<int32_t>(steps);
  if (step_counter.left >= 0) [[likely]]
    return;
  step_counter.left = kStepsPerCheck;
  if (step_counter.check != nullptr) step_counter.check();
#endif
}

}  // namespace salvo
