// The server's log, on standard error. No seed, token or key may be given to it.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace salvo {

enum class LogLevel : uint8_t { kTrace, kDebug, kInfo, kWarn, kError };
enum class LogFormat : uint8_t { kText, kJson };

inline constexpr std::array<const char*, 5> kLogLevelNames{"trace", "debug", "info", "warn",
                                                           "error"};

struct LogField {
  const char* name;
  std::variant<std::string, double> value;
};

/// Call it before any thread logs. It also takes over gRPC's and protobuf's own logs. A thread
/// of its own writes the lines, and the oldest are dropped if too many wait for it.
void start_log(LogFormat format, LogLevel least);

/// Waits for the lines so far to be written. False if nobody reads them in time.
[[nodiscard]] bool flush_log(std::chrono::milliseconds timeout);

/// Since the start, because the log's reader was too slow.
[[nodiscard]] size_t dropped_log_lines();

[[nodiscard]] bool is_logged(LogLevel level);

/// Writes one line, escaping any line breaks. `event` is a fixed name for programs to match.
/// Clients can cause warnings and errors, so those are rate-limited per event, and the next line
/// counts the dropped ones.
void log_event(LogLevel level, std::string_view event, std::string_view message,
               std::vector<LogField> fields = {});

}  // namespace salvo
