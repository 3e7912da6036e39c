#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>

#include "host/pipeline/backend.h"

namespace salvo {

inline constexpr size_t kNeverOffload = std::numeric_limits<size_t>::max();

struct Timing {
  double cost;
  double host_seconds;
  double device_seconds;
};

/// The least batch cost at which the GPU is faster, assuming that time is linear in cost on both
/// sides; or kNeverOffload.
[[nodiscard]] size_t crossover_of(const Timing& small, const Timing& large);

/// The same, from timing both on two batches.
[[nodiscard]] size_t measure_crossover(Backend& host, Backend& device);

/// Sends each batch to whichever backend is faster at its size. Both give the same bytes, so a
/// batch that fails on the device is simply run again on the host.
class AutoBackend final : public Backend {
 public:
  /// Called whenever work fails over to the CPU.
  using Warn = std::function<void(const std::string&)>;

  AutoBackend(std::unique_ptr<Backend> host, std::unique_ptr<Backend> device, size_t crossover_cost,
              Warn warn, std::chrono::steady_clock::duration rest = std::chrono::seconds(30));

  [[nodiscard]] std::string name() const override { return "auto"; }
  [[nodiscard]] std::string device() const override;
  [[nodiscard]] bool is_offloaded() const override;
  [[nodiscard]] bool stays_on_host(size_t cost) const override;
  void prepare(const SharedMesh& mesh) override;
  void run(const Batch& batch) override;

 private:
  /// After this many consecutive failures the GPU is not used for a while, since a failed batch
  /// takes both the GPU's time and the CPU's.
  static constexpr uint32_t kMaxFailures = 3;

  [[nodiscard]] bool try_device(const std::function<void()>& work);

  std::unique_ptr<Backend> host_;
  std::unique_ptr<Backend> device_;
  size_t crossover_cost_;
  Warn warn_;
  std::chrono::steady_clock::duration rest_;
  std::atomic<uint32_t> failures_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> rests_until_;
};

}  // namespace salvo
