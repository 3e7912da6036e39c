#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace salvo {

/// A file that cannot be used. The message names the file, the line if any, and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  FileError(std::string_view file_name, std::string_view cause);
  FileError(std::string_view file_name, size_t line, std::string_view cause);
};

/// What messages call the file.
[[nodiscard]] std::string display_name(const std::filesystem::path& path);

/// The whole file as it is; "-" is standard input.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path);

/// UTF-8 with "\n" line ends, from UTF-8 or UTF-16 with or without a byte order mark. "-" is
/// standard input.
[[nodiscard]] std::string read_text(const std::filesystem::path& path);

/// What becomes of a line, comment or quoted string that is not UTF-8.
enum class LegacyText { kRefuse, kReadAsWindows1252 };

/// As `read_text`, for bytes that are already in memory.
[[nodiscard]] std::string decode_text(std::string bytes, std::string_view file_name,
                                      LegacyText legacy);

[[nodiscard]] bool is_utf8(std::string_view text);

/// The line that holds a byte, counted from 1.
[[nodiscard]] size_t line_at(std::string_view text, size_t offset);

}  // namespace salvo
