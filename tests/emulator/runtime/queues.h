// The work on streams. It is put off until something waits for it, so a missing wait shows as
// stale data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

namespace salvo::emulator {

/// A point in a stream: its first `count` operations. With no stream, it is always reached.
struct Mark {
  cudaStream_t stream = nullptr;
  uint64_t count = 0;
};

struct Operation {
  std::function<void()> run;
  bool may_block = false;  ///< If so, other streams go on while it runs.
};

[[nodiscard]] cudaStream_t create_stream(bool is_blocking);
/// False for a default stream.
[[nodiscard]] bool destroy_stream(cudaStream_t stream);
[[nodiscard]] int device_of_stream(cudaStream_t stream);

/// Adds an operation, which also waits for `after`. Returns its end.
Mark enqueue(cudaStream_t stream, Operation operation, Mark after = {});

void wait_for(Mark mark);
void wait_for_device(int device);

/// Says whether the mark is reached. If it is not, a thread starts to work towards it.
bool poll_mark(Mark mark);
/// The same, for all that new work on the stream would wait for.
[[nodiscard]] bool poll_stream(cudaStream_t stream);

}  // namespace salvo::emulator
