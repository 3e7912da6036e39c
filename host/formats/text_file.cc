#include "host/formats/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

namespace salvo {
namespace {

/// A GLB can be no longer, and an endless pipe must end somewhere.
constexpr uint64_t kMaxFileBytes = uint64_t{1} << 32U;

void append_utf8(char32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned tail_bytes = 1U + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>((0xFF80U >> tail_bytes) | (code >> (6 * tail_bytes)));
  for (unsigned tail = tail_bytes; tail-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * tail)) & 0x3FU));
  }
}

/// The length of the UTF-8 character that starts `text`, or 0 if it is malformed.
size_t utf8_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = (code << 6U) | (byte & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

size_t valid_utf8_bytes(std::string_view text) {
  size_t offset = 0;
  while (offset < text.size()) {
    const size_t length = utf8_length(text.substr(offset));
    if (length == 0) break;
    offset += length;
  }
  return offset;
}

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view file_name) {
  std::string text;
  const auto take_unit = [&]() -> char32_t {
    if (bytes.size() < 2) {
      throw FileError(file_name, line_at(text, text.size()), "the UTF-16 text is cut short");
    }
    const auto high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    bytes.remove_prefix(2);
    return high * 256U + low;
  };
  while (!bytes.empty()) {
    char32_t code = take_unit();
    if (code >= 0xD800 && code < 0xE000) {
      const char32_t second = take_unit();
      if (code >= 0xDC00 || second < 0xDC00 || second >= 0xE000) {
        throw FileError(file_name, line_at(text, text.size()), "this is not valid UTF-16");
      }
      code = 0x10000 + ((code - 0xD800) << 10U) + (second - 0xDC00);
    }
    append_utf8(code, text);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  // It differs from Unicode only from 0x80 to 0x9F.
  constexpr std::u16string_view kDiffering = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(kDiffering.size() == 0x20);
  std::string text;
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    append_utf8(code >= 0x80 && code < 0xA0 ? kDiffering[code - 0x80] : code, text);
  }
  return text;
}

void unify_line_ends(std::string& text) {
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

}  // namespace

FileError::FileError(std::string_view file_name, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", file_name, cause)) {}

FileError::FileError(std::string_view file_name, size_t line, std::string_view cause)
    : std::runtime_error(fmt::format("{}, line {}: {}", file_name, line, cause)) {}

std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::string read_bytes(const std::filesystem::path& path) {
  const auto system_failure = [&] {
    const std::string cause = std::generic_category().message(errno);
    return FileError(display_name(path), "cannot be read: " + cause);
  };
  const std::unique_ptr<std::FILE, FileCloser> file(path == "-" ? stdin
                                                                : std::fopen(path.c_str(), "rb"));
  if (!file) throw system_failure();
  std::string bytes;
  std::array<char, 16384> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (bytes.size() + count > kMaxFileBytes) {
      throw FileError(display_name(path), "the file is larger than 4 GiB");
    }
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw system_failure();
  return bytes;
}

std::string read_text(const std::filesystem::path& path) {
  return decode_text(read_bytes(path), display_name(path), LegacyText::kRefuse);
}

std::string decode_text(std::string bytes, std::string_view file_name, LegacyText legacy) {
  std::string text = std::move(bytes);
  if (text.starts_with("PK\x03\x04") || text.starts_with("\x1F\x8B")) {
    throw FileError(file_name, "this is an archive or a workbook; unpack it or save it as text");
  }
  // Without a mark, UTF-16 shows in the zero half of its first character.
  if (text.size() >= 2) {
    const bool big_endian = text.starts_with("\xFE\xFF") || text[0] == '\0';
    if (big_endian || text.starts_with("\xFF\xFE") || text[1] == '\0') {
      text = from_utf16(text, big_endian, file_name);
    }
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  unify_line_ends(text);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    throw FileError(file_name, line_at(text, zero), "this is not text in UTF-8 or UTF-16");
  }
  const size_t valid_bytes = valid_utf8_bytes(text);
  if (valid_bytes == text.size()) return text;
  if (legacy == LegacyText::kReadAsWindows1252) return from_windows_1252(text);
  throw FileError(file_name, line_at(text, valid_bytes),
                  "this is not valid UTF-8; save the file as UTF-8");
}

bool is_utf8(std::string_view text) { return valid_utf8_bytes(text) == text.size(); }

size_t line_at(std::string_view text, size_t offset) {
  text = text.substr(0, offset);
  return 1 + static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
}

}  // namespace salvo
