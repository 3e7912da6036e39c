#include "service/ops/library_logs.h"

#include <google/protobuf/stubs/common.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/version_info.h>

#include "service/ops/log.h"

// Each library moved to Abseil's logging in a release of its own.
#define SALVO_PROTOBUF_LOGS_ITSELF (GOOGLE_PROTOBUF_VERSION < 4022000)
#define SALVO_GRPC_LOGS_ITSELF (GRPC_CPP_VERSION_MINOR < 65)

#if SALVO_PROTOBUF_LOGS_ITSELF
#include <google/protobuf/stubs/logging.h>
#else
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink_registry.h>
#endif

namespace salvo {

void take_over_library_logs() {
#if SALVO_GRPC_LOGS_ITSELF
  gpr_set_log_function([](gpr_log_func_args* entry) {
    log_event(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarn : LogLevel::kDebug,
              "grpc", entry->message);
  });
#endif
  // Protobuf's non-fatal messages are about bad requests, and the client gets those errors anyway.
#if SALVO_PROTOBUF_LOGS_ITSELF
  namespace pb = google::protobuf;
  pb::SetLogHandler([](pb::LogLevel level, const char*, int, const std::string& message) {
    log_event(level == pb::LOGLEVEL_FATAL ? LogLevel::kError : LogLevel::kDebug, "protobuf",
              message);
  });
#else
  class Sink final : public absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      const bool is_protobuf = entry.source_filename().find("protobuf/") != std::string_view::npos;
      const bool is_error = entry.log_severity() == absl::LogSeverity::kError && !is_protobuf;
      log_event(entry.log_severity() == absl::LogSeverity::kFatal ? LogLevel::kError
                : is_error                                        ? LogLevel::kWarn
                                                                  : LogLevel::kDebug,
                is_protobuf ? "protobuf" : "grpc", entry.text_message());
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  absl::AddLogSink(new Sink);  // gRPC's threads may log during exit.
#endif
}

}  // namespace salvo
