#include "service/engine/field.h"

#include <fmt/format.h>

namespace salvo {

std::string in_quotes(std::string_view text) {
  constexpr size_t kMostBytes = 80;
  size_t length = std::min(text.size(), kMostBytes);
  const auto is_continuation = [](char byte) {
    return (static_cast<uint8_t>(byte) & 0xc0U) == 0x80;
  };
  while (length > 0 && length < text.size() && is_continuation(text[length])) --length;

  std::string result = "\"";
  for (const char byte : text.substr(0, length)) {
    if (static_cast<uint8_t>(byte) < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    } else {
      if (byte == '"' || byte == '\\') result += '\\';
      result += byte;
    }
  }
  return result + (length < text.size() ? "...\"" : "\"");
}

std::string Field::path() const {
  std::string path = parent_ != nullptr ? parent_->path() : "";
  if (!path.empty()) path += '.';
  path += name_;
  if (index_ >= 0) path += fmt::format("[{}]", index_);
  if (key_ != nullptr) path += fmt::format("[{}]", in_quotes(*key_));
  return path;
}

void Field::refuse(const std::string& problem) const {
  throw RequestError(Code::kInvalidArgument, path() + " " + problem);
}

void refuse_number(double value, const Range& range, const Field& at) {
  if (!std::isfinite(value)) at.refuse(fmt::format("must be a finite number, not {}", value));
  if (value > range.high)
    at.refuse(fmt::format("must be at most {:g}, not {:g}", range.high, value));
  at.refuse(fmt::format("must be {} {:g}, not {:g}", range.above_low ? "above" : "at least",
                        range.low, value));
}

void check_count(size_t count, size_t limit, const Field& at) {
  if (count > limit) at.refuse(fmt::format("has {} entries, and the limit is {}", count, limit));
}

void check_enum(bool is_known, int number, const Field& at) {
  if (!is_known) at.refuse(fmt::format("has the unknown value {}", number));
}

void check_name(const std::string& name, const Field& at) {
  if (name.size() > kMaxNameBytes) {
    at.refuse(
        fmt::format("has a name of {} bytes, and the limit is {}", name.size(), kMaxNameBytes));
  }
}

}  // namespace salvo
