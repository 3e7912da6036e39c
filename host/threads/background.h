#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace salvo {

/// Lets every ordinary thread, and so every tick, go ahead of the calling thread.
inline void become_background_thread() {
  constexpr int kNiceness = 10;
  // On Linux each thread has its own priority. If it cannot be changed, only latency suffers.
  const auto self = static_cast<id_t>(gettid());
  (void)setpriority(PRIO_PROCESS, self, std::max(getpriority(PRIO_PROCESS, self), kNiceness));
}

}  // namespace salvo
