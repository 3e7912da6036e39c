#include "service/ops/log.h"

#include <fmt/chrono.h>
#include <poll.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cmath>
#include <csignal>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "service/ops/library_logs.h"

namespace salvo {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLinesPerWindow = 10;
constexpr std::chrono::seconds kLogWindow{10};

constexpr size_t kQueuedLines = 4096;

/// Counts what it has written, since an asynchronous logger cannot say when a flush is done.
class CountingSink final : public spdlog::sinks::stderr_sink_st {
 public:
  std::atomic<size_t> written = 0;

  void log(const spdlog::details::log_msg& line) override {
    spdlog::sinks::stderr_sink_st::log(line);
    ++written;
  }
};

/// It is never destroyed: gRPC's threads may log during exit, and its own may be blocked.
struct LogQueue {
  std::shared_ptr<CountingSink> sink = std::make_shared<CountingSink>();
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  std::shared_ptr<spdlog::async_logger> logger = std::make_shared<spdlog::async_logger>(
      "serve", sink, writer, spdlog::async_overflow_policy::overrun_oldest);
  std::atomic<size_t> posted = 0;
};

LogQueue* log_queue = nullptr;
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
  log_queue = new LogQueue;
  log_queue->logger->set_pattern("%v");
  // The line that says why a library aborts is still in the queue.
  (void)std::signal(SIGABRT, [](int /*signal*/) { (void)poll(nullptr, 0, 200); });
  take_over_library_logs();
}

bool flush_log(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const size_t posted = log_queue->posted;
  while (log_queue->sink->written + dropped_log_lines() < posted) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

size_t dropped_log_lines() {
  return log_queue != nullptr ? log_queue->writer->overrun_counter() : 0;
}

bool is_logged(LogLevel level) { return log_queue != nullptr && level >= least_log_level; }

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
  log_queue->logger->log(spdlog::level::info, line_of(kLogLevelNames[static_cast<size_t>(level)],
                                                      event, message, fields));
  ++log_queue->posted;
}

}  // namespace salvo
