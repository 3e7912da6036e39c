#include "host/formats/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

namespace salvo {

template <class Real>
std::optional<Real> parse_real(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* begin = text.data();
  const char* end = begin + text.size();
  Real value = 0;
  const std::from_chars_result result = std::from_chars(begin, end, value);
  if (result.ptr != end || text.empty()) return std::nullopt;
  if (result.ec == std::errc()) return value;

  // Out of range. A wider type tells underflow from overflow.
  long double wide = 0;
  if (std::from_chars(begin, end, wide).ec != std::errc()) return std::nullopt;
  value = std::abs(wide) < 1 ? 0 : std::numeric_limits<Real>::infinity();
  return wide < 0 ? -value : value;
}

template std::optional<float> parse_real(std::string_view);
template std::optional<double> parse_real(std::string_view);

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (size_t size_before = 0; size_before != text.size();) {
    size_before = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string excerpt(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown = "\"";
  for (const char c : text.substr(0, length)) {
    shown += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  }
  return shown + (length < text.size() ? "...\"" : "\"");
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string digits(text.substr(0, text.find_last_not_of('=') + 1));
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  // Abseil would skip blanks, and take dots for padding.
  const auto is_digit = [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '/'; };
  std::string bytes;
  if (!std::ranges::all_of(digits, is_digit) || !absl::Base64Unescape(digits, &bytes))
    return std::nullopt;
  return bytes;
}

}  // namespace salvo
