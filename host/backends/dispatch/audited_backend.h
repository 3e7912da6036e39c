#pragma once

#include <atomic>

#include "host/backends/dispatch/wrapped_backend.h"
#include "host/backends/reference/reference_backend.h"

namespace salvo {

/// Also runs a fraction of the batches on the reference before it returns. If the two differ, the
/// reference's outputs are used.
class AuditedBackend final : public WrappedBackend {
 public:
  using Report = decltype(BackendEvents::audited);

  AuditedBackend(std::unique_ptr<Backend> inner, double fraction, Report report)
      : WrappedBackend(std::move(inner)), fraction_(fraction), report_(std::move(report)) {}

  void run(const Batch& batch) override;

 private:
  [[nodiscard]] bool is_due();
  [[nodiscard]] bool agrees(const FireTask& task);
  [[nodiscard]] bool agrees(const CastTask& task);
  [[nodiscard]] bool agrees(const SightTask& task);
  [[nodiscard]] bool agrees(const FlightTask& task);
  [[nodiscard]] bool agrees(const BlastTask& task);
  [[nodiscard]] std::optional<std::string> first_difference(const Batch& batch);

  double fraction_;
  Report report_;
  ReferenceBackend reference_;
  std::atomic<uint64_t> batches_ = 0;
};

}  // namespace salvo
