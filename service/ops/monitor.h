#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "host/backends/dispatch/select_backend.h"
#include "service/rpc/server.h"

namespace salvo {

/// Turns what happens in a server into metrics and log lines. It must outlive the server and its
/// engine. Any thread may use it.
class Monitor final : public ServerObserver {
 public:
  Monitor();

  [[nodiscard]] const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

  /// `health` breaks if a thread is stuck in the driver, and with `needs_gpu` before the batch that
  /// loses the last GPU fails.
  [[nodiscard]] BackendEvents backend_events(Health& health, bool needs_gpu);
  void backend_started(const v1::GetInfoResponse& info, uint32_t gpus,
                       const std::optional<NoGpu>& no_gpu);

  void job_waited(bool is_urgent, std::chrono::steady_clock::duration waited);
  void job_slowed(bool is_tick);
  void request_ended(Rpc rpc, int code, const std::string& error,
                     std::chrono::steady_clock::duration taken) override;
  void call_closed(Rpc rpc) override;
  void connection_closed(Closing why) override;
  void call_ended(const std::string& cause) override;

  void credentials_read(const std::string& kind, bool worked);
  void certificate_expires(time_t expiry);

  /// A function that logs and counts trouble with the mesh folder or with recordings.
  [[nodiscard]] std::function<void(const std::string&)> storage_warner(const std::string& kind);

 private:
  /// Cached, because a lookup by labels costs more than the update.
  struct RpcSeries {
    prometheus::Counter* answered;
    prometheus::Histogram* seconds;
  };

  [[nodiscard]] prometheus::Family<prometheus::Counter>& counters(const char* name,
                                                                  const char* help);
  [[nodiscard]] prometheus::Family<prometheus::Gauge>& gauges(const char* name, const char* help);
  [[nodiscard]] prometheus::Family<prometheus::Histogram>& histograms(const char* name,
                                                                      const char* help);
  [[nodiscard]] prometheus::Gauge& gpu_unused(const char* reason);
  [[nodiscard]] BatchMeter make_meter(const std::string& backend, std::optional<uint32_t> gpu);

  std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& requests_;
  prometheus::Counter& refused_connections_;
  prometheus::Counter& slow_ticks_;
  prometheus::Counter& slow_calls_;
  prometheus::Gauge& gpus_;
  std::vector<RpcSeries> rpcs_;
  prometheus::Histogram* urgent_waits_;
  prometheus::Histogram* bulk_waits_;
};

}  // namespace salvo
