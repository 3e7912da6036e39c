#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "host/backends/cuda/cuda_check.h"

namespace salvo {

/// One GPU's streams that have passed their deadline. A kernel cannot be stopped, and may still
/// touch the memory of its batch, so until they end the GPU must be given nothing new.
class OverdueStreams {
 public:
  /// It takes over the stream.
  void add(cudaStream_t stream) {
    const std::lock_guard lock(mutex_);
    has_any_ = true;
    streams_.push_back(stream);
  }

  /// Whether any is still running. It never waits.
  [[nodiscard]] bool any_runs() {
    if (!has_any_) return false;
    const std::lock_guard lock(mutex_);
    std::erase_if(streams_, [](cudaStream_t stream) {
      if (cudaStreamQuery(stream) == cudaErrorNotReady) return false;
      (void)cudaStreamDestroy(stream);
      return true;
    });
    (void)cudaGetLastError();
    return has_any_ = !streams_.empty();
  }

  void check() {
    if (any_runs()) throw GpuOverdue("an earlier batch has passed its deadline, and still runs");
  }

 private:
  std::atomic<bool> has_any_ = false;
  std::mutex mutex_;
  std::vector<cudaStream_t> streams_;
};

}  // namespace salvo
