#include "service/ops/monitor.h"

#include <fmt/format.h>
#include <grpcpp/support/status_code_enum.h>

#include "host/pipeline/cost.h"
#include "service/ops/log.h"

namespace salvo {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

const Buckets kSecondsBuckets{25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3, 5e-3, 10e-3,
                              25e-3, 50e-3, 0.1,    0.25,   0.5,    1,    2.5,    10,   60};
const Buckets kBatchBuckets{4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576};

constexpr const char* kCodeNames[] = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

double seconds_of(std::chrono::steady_clock::duration taken) {
  return std::chrono::duration<double>(taken).count();
}

/// Errors that the operator must act on get a higher level than the client's own mistakes.
std::pair<LogLevel, const char*> log_entry_for(int code) {
  if (code == grpc::INTERNAL) return {LogLevel::kError, "request_failed"};
  if (code == grpc::UNAUTHENTICATED) return {LogLevel::kWarn, "unauthenticated"};
  if (code == grpc::RESOURCE_EXHAUSTED) return {LogLevel::kWarn, "request_refused"};
  return {LogLevel::kDebug, "request"};
}

size_t rays_in(const Batch& batch) {
  size_t rays = 0;
  for (const FireTask& task : batch.fires) {
    const SceneView scene = task.scene->view();
    for (const Shot& shot : task.shots) rays += most_rays(scene, shot);
  }
  for (const CastTask& task : batch.casts) rays += task.ray_count;
  return rays;
}

}  // namespace

// Each returns the family that is there already, if there is one.
prometheus::Family<prometheus::Counter>& Monitor::counters(const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(*registry_);
}

prometheus::Family<prometheus::Gauge>& Monitor::gauges(const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(*registry_);
}

prometheus::Family<prometheus::Histogram>& Monitor::histograms(const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_);
}

Monitor::Monitor()
    : requests_(counters("salvo_requests_total", "One-shot calls and ticks, by gRPC status.")),
      refused_connections_(
          counters("salvo_refused_connections_total", "Closed to make room for others.").Add({})),
      slow_ticks_(counters("salvo_slow_jobs_total", "Jobs that left the shared threads.")
                      .Add({{"kind", "tick"}})),
      slow_calls_(counters("salvo_slow_jobs_total", "Jobs that left the shared threads.")
                      .Add({{"kind", "call"}})),
      gpus_(gauges("salvo_gpus", "GPUs that work.").Add({})) {
  auto& seconds = histograms("salvo_request_duration_seconds",
                             "From having a whole request to having its answer.");
  for (size_t rpc = 0; rpc < static_cast<size_t>(Rpc::kOther); ++rpc) {
    // Created at 0, because rate() misses the first error of a series that starts at 1.
    for (const int code : {grpc::RESOURCE_EXHAUSTED, grpc::INTERNAL, grpc::UNAUTHENTICATED})
      requests_.Add({{"method", kRpcNames[rpc]}, {"code", kCodeNames[code]}});
    rpcs_.push_back({&requests_.Add({{"method", kRpcNames[rpc]}, {"code", "OK"}}),
                     &seconds.Add({{"method", kRpcNames[rpc]}}, kSecondsBuckets)});
  }
  auto& waits = histograms("salvo_queue_duration_seconds", "How long work waited for the backend.");
  urgent_waits_ = &waits.Add({{"lane", "urgent"}}, kSecondsBuckets);
  bulk_waits_ = &waits.Add({{"lane", "bulk"}}, kSecondsBuckets);
}

void Monitor::request_ended(Rpc rpc, int code, const std::string& error,
                            std::chrono::steady_clock::duration taken) {
  const auto index = static_cast<size_t>(rpc);
  if (code == grpc::OK) {
    rpcs_[index].answered->Increment();
    rpcs_[index].seconds->Observe(seconds_of(taken));
  } else {
    requests_.Add({{"method", kRpcNames[index]}, {"code", kCodeNames[code]}}).Increment();
  }
  const auto [level, event] = log_entry_for(code);
  if (!is_logged(level)) return;
  log_event(
      level, event, code == grpc::OK ? "answered" : error,
      {{"method", kRpcNames[index]}, {"code", kCodeNames[code]}, {"seconds", seconds_of(taken)}});
}

void Monitor::call_closed(Rpc rpc) {
  if (!is_logged(LogLevel::kTrace)) return;
  log_event(LogLevel::kTrace, "call_closed", "its memory is released",
            {{"method", kRpcNames[static_cast<size_t>(rpc)]}});
}

void Monitor::connection_closed(Closing why) {
  constexpr const char* kCauses[] = {
      "there are too many connections for --max-streams, or for the limit on open files",
      "too many connections have made no authenticated call, so the oldest is closed",
      "requests that are still arriving take too much memory, so the greediest is closed"};
  refused_connections_.Increment();
  log_event(LogLevel::kWarn, "connection_refused", kCauses[static_cast<size_t>(why)]);
}

void Monitor::call_ended(const std::string& cause) {
  log_event(LogLevel::kWarn, "call_ended", cause);
}

void Monitor::job_slowed(bool is_tick) { (is_tick ? slow_ticks_ : slow_calls_).Increment(); }

prometheus::Gauge& Monitor::gpu_unused(const char* reason) {
  return gauges("salvo_gpu_unused", "1 for the reason why no GPU is in use.")
      .Add({{"reason", reason}});
}

void Monitor::job_waited(bool is_urgent, std::chrono::steady_clock::duration waited) {
  (is_urgent ? urgent_waits_ : bulk_waits_)->Observe(seconds_of(waited));
}

BatchMeter Monitor::make_meter(const std::string& backend, std::optional<uint32_t> gpu) {
  prometheus::Labels labels{{"backend", backend}};
  if (gpu) labels["gpu"] = std::to_string(*gpu);
  auto& rays = counters("salvo_rays_total", "Rays of shots, trials and casts.").Add(labels);
  auto& sizes =
      histograms("salvo_batch_size_rays", "The cost of a batch, where a plain ray costs 1.")
          .Add(labels, kBatchBuckets);
  auto& seconds = histograms("salvo_compute_duration_seconds", "How long a batch took.")
                      .Add(labels, kSecondsBuckets);
  return [&rays, &sizes, &seconds, backend](const Batch& batch,
                                            std::chrono::steady_clock::duration taken) {
    const size_t cost = cost_of(batch);
    if (cost == 0) return;
    rays.Increment(static_cast<double>(rays_in(batch)));
    sizes.Observe(static_cast<double>(cost));
    seconds.Observe(seconds_of(taken));
    if (!is_logged(LogLevel::kTrace)) return;
    log_event(LogLevel::kTrace, "batch", "ran on " + backend,
              {{"cost", static_cast<double>(cost)}, {"seconds", seconds_of(taken)}});
  };
}

BackendEvents Monitor::backend_events(Health& health, bool needs_gpu) {
  auto& faults = counters("salvo_gpu_faults_total", "CUDA errors and failed allocations.").Add({});
  auto& failovers =
      counters("salvo_failovers_total", "Times the CPU took over a GPU's work.").Add({});
  auto& audits =
      counters("salvo_audited_batches_total", "Batches run on the reference too.").Add({});
  auto& differences =
      counters("salvo_audit_differences_total", "Audited batches that differed.").Add({});
  BackendEvents events;
  events.gpu_failed = [&faults](const std::string& cause) {
    faults.Increment();
    log_event(LogLevel::kWarn, "gpu_fault", cause);
  };
  events.gpu_lost = [&health, needs_gpu](const std::string& cause, uint32_t left) {
    log_event(LogLevel::kError, "gpu_lost", cause, {{"gpus_left", static_cast<double>(left)}});
    if (left == 0 && needs_gpu) health.worsen_to(Health::State::kBroken);
  };
  events.gpu_returned = [](const std::string& news) {
    log_event(LogLevel::kInfo, "gpu_returned", news);
  };
  events.gpus_changed = [this](uint32_t working) {
    gpus_.Set(working);
    gpu_unused("lost").Set(working == 0 ? 1 : 0);
  };
  events.stuck = [&health](const std::string& cause) {
    log_event(LogLevel::kError, "gpu_stuck", cause);
    health.worsen_to(Health::State::kBroken);
  };
  events.failed_over = [&failovers](const std::string& cause) {
    failovers.Increment();
    log_event(LogLevel::kWarn, "failover", cause);
  };
  events.audited = [&audits, &differences](const std::optional<std::string>& difference) {
    audits.Increment();
    if (!difference) return;
    differences.Increment();
    log_event(LogLevel::kError, "audit_difference",
              "the results of " + *difference + " differed from the reference's, which were sent");
  };
  events.make_meter = std::bind_front(&Monitor::make_meter, this);
  return events;
}

void Monitor::backend_started(const v1::GetInfoResponse& info, uint32_t gpus,
                              const std::optional<NoGpu>& no_gpu) {
  gpus_.Set(gpus);
  if (no_gpu) {
    const char* const reason = NoGpu::kReasonNames[no_gpu->reason];
    gpu_unused(reason).Set(1);
    log_event(LogLevel::kInfo, "gpu_unused", no_gpu->what(), {{"reason", reason}});
  }
  gauges("salvo_info", "Always 1; its labels describe the server.")
      .Add({{"version", info.version()},
            {"results_version", std::to_string(info.results_version())},
            {"backend", info.backend()}})
      .Set(1);
  const google::protobuf::Descriptor& limits = *v1::Limits::descriptor();
  for (int i = 0; i < limits.field_count(); ++i) {
    gauges("salvo_limit", "The limits that GetInfo reports.")
        .Add({{"name", std::string(limits.field(i)->name())}})
        .Set(static_cast<double>(
            v1::Limits::GetReflection()->GetUInt64(info.limits(), limits.field(i))));
  }
  log_event(LogLevel::kInfo, "backend", fmt::format("{} ({})", info.backend(), info.device()),
            {{"version", info.version()},
             {"results_version", static_cast<double>(info.results_version())}});
}

void Monitor::credentials_read(const std::string& kind, bool worked) {
  gauges("salvo_credentials_current", "0 while broken files leave older credentials in use.")
      .Add({{"kind", kind}})
      .Set(worked ? 1 : 0);
}

void Monitor::certificate_expires(time_t expiry) {
  gauges("salvo_certificate_expiry_timestamp_seconds", "When the certificate in use expires.")
      .Add({})
      .Set(static_cast<double>(expiry));
}

std::function<void(const std::string&)> Monitor::storage_warner(const std::string& kind) {
  auto& errors = counters("salvo_storage_errors_total", "Trouble with stored meshes or recordings.")
                     .Add({{"kind", kind}});
  return [&errors, event = kind + "_error"](const std::string& trouble) {
    errors.Increment();
    log_event(LogLevel::kWarn, event, trouble);
  };
}

}  // namespace salvo
