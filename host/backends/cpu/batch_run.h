// One batch's way through the cpu backend: cut into pieces, worked on, and put together.
#pragma once

#include "host/backends/cpu/worker.h"
#include "host/pipeline/backend.h"
#include "host/threads/thread_pool.h"

namespace salvo {

/// A piece's hits and damage, kept until all pieces are done and their places are known.
class PieceHits final : public HitSink {
 public:
  void reset(const FireTask& task);
  void add(Span<const Hit> hits) override;
  void finish(ShotOutcome& outcome) override;
  void append_to(FireOutput& output) const;
  [[nodiscard]] size_t bytes() const;

 private:
  const FireTask* task_ = nullptr;
  size_t finished_hits_ = 0;
  std::vector<Hit> hits_;
  std::vector<Damage> damage_;
};

/// What a calling thread needs. It is kept from batch to batch, so that a batch allocates nothing
/// unless it is larger than those before it.
class BatchRun {
 public:
  /// `helpers` has a worker for each of the pool's threads.
  BatchRun(std::unique_ptr<Worker> own, ThreadPool& pool,
           std::span<const std::unique_ptr<Worker>> helpers)
      : own_(std::move(own)), pool_(pool), helpers_(helpers) {}

  void run(const Batch& batch);

 private:
  void plan_fire(const FireTask& task);
  void plan_cast(const CastTask& task);
  void plan_sight(const SightTask& task);
  void start_shots();
  void collect_hits();

  /// Calls `body(index, worker)`, with the pool's help if the batch is large enough.
  template <class Body>
  void for_each(size_t count, const Body& body);

  std::unique_ptr<Worker> own_;
  ThreadPool& pool_;
  std::span<const std::unique_ptr<Worker>> helpers_;

  uint64_t rays_ = 0;  ///< About how many the batch has.
  std::vector<SceneView> scenes_;
  std::vector<FirePiece> fires_;
  std::vector<const FireTask*> fire_tasks_;  ///< For each of `fires_`.
  std::vector<PieceHits> fire_hits_;         ///< At least one for each of `fires_`.
  std::vector<CastPiece> casts_;
  std::vector<SightPiece> sights_;
};

}  // namespace salvo
