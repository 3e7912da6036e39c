#pragma once

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/cpu/worker.h"

namespace salvo {

struct WorkerKind {
  InstructionSet set;
  const char* title;
  Worker* (*new_worker)();

  [[nodiscard]] std::unique_ptr<Worker> make_worker() const {
    return std::unique_ptr<Worker>(new_worker());
  }
};

/// Those that this CPU can run, with the fastest last.
[[nodiscard]] std::vector<WorkerKind> usable_worker_kinds();

}  // namespace salvo
