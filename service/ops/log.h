// The server's log, on standard error. No seed, token or key may be given to it.
#pragma once

#include <array>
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

/// Call it before any thread logs. It also takes over gRPC's and protobuf's own logs.
void start_log(LogFormat format, LogLevel least);

[[nodiscard]] bool is_logged(LogLevel level);

/// Writes one line, escaping any line breaks. `event` is a fixed name for programs to match.
/// Clients can cause warnings and errors, so those are rate-limited per event, and the next line
/// counts the dropped ones.
void log_event(LogLevel level, std::string_view event, std::string_view message,
               std::vector<LogField> fields = {});

}  // namespace salvo
