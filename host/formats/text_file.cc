#include "host/formats/text_file.h"

#include <fmt/format.h>
#include <iconv.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

namespace salvo {
namespace {

/// The largest GLB. It also bounds reading from an endless pipe.
constexpr uint64_t kMaxFileBytes = uint64_t{1} << 32U;

size_t valid_utf8_bytes(std::string_view text) {
  struct Discard {
    void Put(char /*byte*/) {}
  } discard;
  rapidjson::MemoryStream stream(text.data(), text.size());
  size_t valid = 0;
  while (valid < text.size() && rapidjson::UTF8<>::Validate(stream, discard)) valid = stream.Tell();
  return valid;
}

/// Converts from one encoding to UTF-8.
class Decoder {
 public:
  explicit Decoder(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(handle_) == -1)
      throw std::system_error(errno, std::generic_category(), std::string("iconv ") + encoding);
  }
  ~Decoder() { iconv_close(handle_); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Appends to `text` up to the first malformed or incomplete character, and returns the rest.
  std::string_view append(std::string_view bytes, std::string& text) {
    char* in = const_cast<char*>(bytes.data());
    size_t in_left = bytes.size();
    std::array<char, 16384> block;
    for (bool has_more = true; has_more;) {
      char* out = block.data();
      size_t out_left = block.size();
      has_more = iconv(handle_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == E2BIG;
      text.append(block.data(), out);
    }
    return {in, in_left};
  }

 private:
  iconv_t handle_;
};

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view file_name) {
  std::string text;
  const std::string_view rest = Decoder(big_endian ? "UTF-16BE" : "UTF-16LE").append(bytes, text);
  if (rest.empty()) return text;
  constexpr size_t kSurrogatePairBytes = 4;
  throw FileError(file_name, line_at(text, text.size()),
                  rest.size() < kSurrogatePairBytes ? "the UTF-16 text is cut short"
                                                    : "this is not valid UTF-16");
}

/// Decodes only the passages that are not UTF-8, so that a stray byte in a comment or in one string
/// leaves the names elsewhere as they are.
std::string with_windows_1252(std::string_view bytes) {
  constexpr std::string_view kPassageEnds = "\n\"#";
  Decoder windows("WINDOWS-1252");
  Decoder latin("ISO-8859-1");
  std::string text;
  while (!bytes.empty()) {
    std::string_view passage = bytes.substr(0, bytes.find_first_of(kPassageEnds, 1));
    bytes.remove_prefix(passage.size());
    if (is_utf8(passage)) {
      text += passage;
      continue;
    }
    // iconv stops at five unassigned bytes, which Windows itself reads as in ISO 8859-1.
    for (; !(passage = windows.append(passage, text)).empty(); passage.remove_prefix(1))
      latin.append(passage.substr(0, 1), text);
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
  if (legacy == LegacyText::kReadAsWindows1252) return with_windows_1252(text);
  throw FileError(file_name, line_at(text, valid_bytes),
                  "this is not valid UTF-8; save the file as UTF-8");
}

bool is_utf8(std::string_view text) { return valid_utf8_bytes(text) == text.size(); }

size_t line_at(std::string_view text, size_t offset) {
  text = text.substr(0, offset);
  return 1 + static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
}

}  // namespace salvo
