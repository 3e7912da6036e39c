#include "service/ops/log.h"

#include <fmt/chrono.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include <cmath>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

namespace salvo {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLinesPerWindow = 10;
constexpr std::chrono::seconds kLogWindow{10};

LogFormat log_format = LogFormat::kText;
LogLevel least_log_level = LogLevel::kInfo;

class Throttle {
 public:
  /// Returns how many lines were dropped before this one, or nothing if this one must be dropped
  /// too.
  [[nodiscard]] std::optional<size_t> admit(std::string_view event) {
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    Window& window = windows_[std::string(event)];
    if (now >= window.end) window = {now + kLogWindow, 0, window.dropped};
    if (++window.lines <= kLinesPerWindow) return std::exchange(window.dropped, 0);
    ++window.dropped;
    return std::nullopt;
  }

 private:
  struct Window {
    std::chrono::steady_clock::time_point end;
    size_t lines = 0;
    size_t dropped = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Window> windows_;
};

std::string time_in_utc() {
  using namespace std::chrono;
  const auto now = system_clock::now();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(now)),
                     duration_cast<milliseconds>(now.time_since_epoch()).count() % 1000);
}

std::string dumped(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const LogField& field) {
  if (const auto* text = std::get_if<std::string>(&field.value)) return *text;
  const double number = std::get<double>(field.value);
  return number == std::floor(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

std::string json_line(const std::string& level, std::string_view event, std::string_view message,
                      const std::vector<LogField>& fields) {
  Json line{{"time", time_in_utc()}, {"level", level}, {"event", event}, {"message", message}};
  for (const LogField& field : fields) line[field.name] = json_of(field);
  return dumped(line);
}

std::string text_line(const std::string& level, std::string_view event, std::string_view message,
                      const std::vector<LogField>& fields) {
  std::string line = fmt::format("{} {:<5} {}: ", time_in_utc(), level, event);
  for (const char letter : message) {
    const auto code = static_cast<unsigned char>(letter);
    line += code < ' ' || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  for (const LogField& field : fields)
    line += fmt::format(" {}={}", field.name, dumped(json_of(field)));
  return line;
}

}  // namespace

void start_log(LogFormat format, LogLevel least) {
  log_format = format;
  least_log_level = least;
  gpr_set_log_function([](gpr_log_func_args* entry) {
    log_event(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarn : LogLevel::kDebug,
              "grpc", entry->message);
  });
  namespace pb = google::protobuf;
  pb::SetLogHandler([](pb::LogLevel level, const char*, int, const std::string& message) {
    // Protobuf's non-fatal messages are about bad requests, and the client gets those errors
    // anyway.
    log_event(level == pb::LOGLEVEL_FATAL ? LogLevel::kError : LogLevel::kDebug, "protobuf",
              message);
  });
}

bool is_logged(LogLevel level) { return level >= least_log_level; }

void log_event(LogLevel level, std::string_view event, std::string_view message,
               std::vector<LogField> fields) {
  if (!is_logged(level)) return;
  if (level >= LogLevel::kWarn) {
    static Throttle& throttle = *new Throttle;  // gRPC's threads may log during exit.
    const std::optional<size_t> dropped = throttle.admit(event);
    if (!dropped) return;
    if (*dropped > 0) fields.push_back({"dropped_lines", static_cast<double>(*dropped)});
  }
  const auto line_of = log_format == LogFormat::kJson ? json_line : text_line;
  const std::string line =
      line_of(kLogLevelNames[static_cast<size_t>(level)], event, message, fields) + '\n';
  (void)std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace salvo
