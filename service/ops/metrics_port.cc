#include "service/ops/metrics_port.h"

#include <prometheus/metric_family.h>

#include "host/budget/machine_memory.h"
#include "service/ops/log.h"

namespace salvo {
namespace {

prometheus::MetricFamily one_number(const char* name, const char* help, double value,
                                    prometheus::MetricType type = prometheus::MetricType::Gauge) {
  prometheus::ClientMetric metric;
  metric.gauge.value = metric.counter.value = value;
  return {name, help, type, {metric}};
}

prometheus::MetricFamily one_count(const char* name, const char* help, size_t count) {
  return one_number(name, help, static_cast<double>(count), prometheus::MetricType::Counter);
}

prometheus::MetricFamily memory_by_use(const MemoryBudget::Usage& usage) {
  prometheus::MetricFamily family{"salvo_memory_bytes", "Reserved under the limit on memory.",
                                  prometheus::MetricType::Gauge};
  for (size_t use = 0; use < kMemoryUseNames.size(); ++use) {
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = {{"use", kMemoryUseNames[use]}};
    metric.gauge.value = static_cast<double>(usage.bytes[use]);
  }
  return family;
}

class PresentState final : public prometheus::Collectable {
 public:
  PresentState(const Server& server, const Health& health) : server_(server), health_(health) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    const ServerLoad load = server_.load();
    return {one_number("salvo_ready", "1 unless the server is draining or has lost its backend.",
                       health_.state() == Health::State::kServing ? 1 : 0),
            one_number("salvo_streams", "Open Play streams.", static_cast<double>(load.streams)),
            one_number("salvo_calls_in_hand", "One-shot calls that wait, run or are being sent.",
                       static_cast<double>(load.calls)),
            one_number("salvo_request_memory_bytes", "Reserved for the requests in flight.",
                       static_cast<double>(load.memory.request_bytes())),
            memory_by_use(load.memory),
            one_count("salvo_trimmed_histories_total", "Times a stream was cut short for memory.",
                      load.memory.trims),
            one_count("salvo_evictions_total", "Streams and calls ended for the memory they held.",
                      load.memory.evictions),
            one_count("salvo_dropped_log_lines_total",
                      "Lines that the log's reader was too slow for.", dropped_log_lines()),
            one_number("process_resident_memory_bytes", "Resident memory.",
                       static_cast<double>(resident_bytes())),
            one_number("process_cpu_seconds_total", "User and system CPU time.",
                       static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
                       prometheus::MetricType::Counter)};
  }

 private:
  const Server& server_;
  const Health& health_;
};

/// The web server would treat letters after the port, and commas, as options.
bool is_host_and_port(const std::string& address) {
  const size_t colon = address.rfind(':');
  return colon != std::string::npos && colon > 0 && colon + 1 < address.size() &&
         address.find_first_not_of("0123456789", colon + 1) == std::string::npos &&
         address.find(',') == std::string::npos;
}

}  // namespace

MetricsPort::MetricsPort(const std::string& address, const Monitor& monitor, const Server& server,
                         const Health& health)
    : state_(std::make_shared<PresentState>(server, health)) {
  try {
    if (!is_host_and_port(address)) throw std::invalid_argument(address);
    // As for gRPC, "[::]" is IPv4 too.
    const std::string ports = address.starts_with("[::]:") ? "+" + address.substr(5) : address;
    exposer_ = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", ports, "num_threads", "4", "request_timeout_ms", "2000"});
  } catch (const std::exception&) {
    throw std::runtime_error("cannot serve metrics on " + address +
                             ": is it in use, or not HOST:PORT?");
  }
  exposer_->RegisterCollectable(monitor.registry());
  exposer_->RegisterCollectable(state_);
  address_ = address.substr(0, address.rfind(':') + 1) +
             std::to_string(exposer_->GetListeningPorts().front());
}

}  // namespace salvo
