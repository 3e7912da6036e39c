#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "host/backends/dispatch/backend_events.h"

namespace salvo {

/// No GPU is left, and none will come back in this process.
class GpusLost : public BackendError {
 public:
  using BackendError::BackendError;
};

/// One or more GPUs as one backend. Each batch goes to the least busy. After a failure a GPU reruns
/// the self-check, and if that fails too it is marked lost and never used again.
class GpuPool final : public Backend {
 public:
  /// Whether failed work is retried here, or left to a caller that can fail over to the CPU.
  enum class Retry : bool { kNo, kYes };

  /// `gpus` is indexed by device number, with null for any that must not be used.
  GpuPool(std::vector<std::unique_ptr<Backend>> gpus, Retry retry, BackendEvents events);

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override;
  [[nodiscard]] bool is_offloaded() const override { return true; }
  void prepare(const SharedMesh& mesh) override;
  void run(const Batch& batch) override;

 private:
  struct Gpu {
    std::unique_ptr<Backend> backend;
    size_t number = 0;
    std::atomic<uint32_t> batches_in_flight = 0;
    std::atomic<bool> is_lost = false;
    std::mutex examining;
  };

  [[nodiscard]] Gpu& least_busy();

  /// False if the GPU is lost. Throws if the work failed on a healthy one.
  [[nodiscard]] bool try_on(Gpu& gpu, const std::function<void()>& work);
  void examine(Gpu& gpu, const BackendError& error);

  std::deque<Gpu> gpus_;
  Retry retry_;
  BackendEvents events_;
  std::atomic<uint32_t> sound_gpus_ = 0;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace salvo
