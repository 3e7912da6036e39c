#include "host/backends/cpu/cpu_executor.h"

#include <numeric>

#include "host/budget/work_meter.h"

namespace salvo {
namespace {

/// A piece takes about a tenth of a millisecond. The size is a multiple of 8, 9 and 20, so that it
/// seldom separates rays that share an origin.
constexpr uint32_t kPieceCost = 1080;

/// Less than this is done before a sleeping thread could be of use.
constexpr size_t kLeastSharedCost = 2 * kPieceCost;

// Pages that no queue reaches are never touched, so these cost address space and little memory.
constexpr size_t kScratchBlockBytes = size_t{4} << 20U;
constexpr size_t kMaxKeptScratchBytes = size_t{8} << 20U;

MemoryBlock allocate_on_host(size_t bytes) {
  if (bytes > kScratchBlockBytes) WorkMeter::take_bytes(bytes);
  constexpr std::align_val_t kAlignment{kBlockAlignment};
  return {static_cast<std::byte*>(::operator new(bytes, kAlignment)),
          [](std::byte* block) { ::operator delete(block, kAlignment); }};
}

}  // namespace

CpuExecutor::CpuExecutor(MakeWorker make_worker)
    : make_worker_(std::move(make_worker)),
      worker_(make_worker_()),
      scratch_(allocate_on_host, kScratchBlockBytes) {}

void CpuExecutor::for_each(AnyStage stage, const Count& count) {
  const uint32_t size = count.get();
  if (size > 0) worker_->for_each(stage, size);
  count_steps(size);
}

void CpuExecutor::exclusive_scan(uint32_t* values, uint32_t count) {
  std::exclusive_scan(values, values + count, values, 0U);
}

void CpuExecutor::intersect(const Wave& wave, const Count& rays) {
  const uint32_t count = rays.get();
  if (count > 0 && !worker_->intersect(wave, count)) Executor::intersect(wave, rays);
}

void CpuExecutor::for_each_piece(size_t pieces, size_t total_cost, const PieceRun& run) {
  if (total_cost < kLeastSharedCost || helpers_ == nullptr || helpers_->executors.empty()) {
    return Executor::for_each_piece(pieces, total_cost, run);
  }
  const WorkTerms terms = WorkMeter::current_terms();
  helpers_->pool.for_each(pieces, [&](size_t piece, uint32_t thread) {
    if (thread == 0) return run(piece, *this);
    const WorkMeter meter(terms);
    // One that is stopped in the middle of a traversal is not used again.
    std::unique_ptr<CpuExecutor> helper = std::move(helpers_->executors[thread - 1]);
    if (!helper) helper = std::make_unique<CpuExecutor>(make_worker_);
    run(piece, *helper);
    helper->reset();
    helpers_->executors[thread - 1] = std::move(helper);
  });
}

WorkSizes CpuExecutor::sizes() const {
  return {.piece_cost = kPieceCost,
          .mixes_tasks = false,
          .wave_rays = 2 * kPieceCost,
          .searches = 64,
          .glances = 720};
}

const SceneView* CpuExecutor::place(const Scene& scene) {
  return new (scratch_.take<SceneView>(1)) SceneView(scene.view());
}

Executor::Input<std::byte> CpuExecutor::input_bytes(size_t bytes) {
  std::byte* const room = scratch_.take<std::byte>(bytes);
  return {room, room};
}

void CpuExecutor::copy_bytes_out(void* host, const void* from, size_t bytes) {
  std::memcpy(host, from, bytes);
}

void CpuExecutor::reset() { scratch_.reset(kMaxKeptScratchBytes); }

}  // namespace salvo
