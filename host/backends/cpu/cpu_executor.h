#pragma once

#include "host/backends/cpu/worker.h"
#include "host/pipeline/executor.h"
#include "host/threads/thread_pool.h"

namespace salvo {

/// Runs stages on the calling thread. Threads share a batch by pieces, not by stages, so a piece
/// stays in one core's cache from its first stage to its last.
class CpuExecutor final : public Executor {
 public:
  using MakeWorker = std::function<std::unique_ptr<Worker>()>;

  /// The threads that take some pieces of a large batch.
  struct Helpers {
    Helpers(uint32_t count, Priority priority) : executors(count), pool(count, priority) {}

    std::vector<std::unique_ptr<CpuExecutor>> executors;  ///< Each is made when first needed.
    ThreadPool pool;
  };

  explicit CpuExecutor(MakeWorker make_worker);

  void share_with(Helpers& helpers) { helpers_ = &helpers; }

  void for_each(AnyStage stage, const Count& count) override;
  void exclusive_scan(uint32_t* values, uint32_t count) override;
  void intersect(const Wave& wave, const Count& rays) override;

  void for_each_piece(size_t pieces, size_t total_cost, const PieceRun& run) override;
  [[nodiscard]] WorkSizes sizes() const override;

  [[nodiscard]] bool is_host() const override { return true; }
  [[nodiscard]] Arena& scratch() override { return scratch_; }
  [[nodiscard]] const SceneView* place(const Scene& scene) override;
  [[nodiscard]] Input<std::byte> input_bytes(size_t bytes) override;
  void copy_bytes_out(void* host, const void* from, size_t bytes) override;
  void wait() override {}

  /// Between batches.
  void reset();

 private:
  MakeWorker make_worker_;
  std::unique_ptr<Worker> worker_;
  Helpers* helpers_ = nullptr;
  Arena scratch_;
};

}  // namespace salvo
