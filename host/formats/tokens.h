#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace salvo {

/// All of `text` as the nearest float or double, in any locale. A number that is too large gives
/// infinity, and "nan" and "inf" are read, so callers check what they get.
template <class Real>
[[nodiscard]] std::optional<Real> parse_real(std::string_view text);

/// Without the blanks at its ends, no-break spaces included.
[[nodiscard]] std::string_view trim(std::string_view text);

/// Lowers ASCII letters only.
[[nodiscard]] std::string to_lower(std::string_view text);

/// A file's text for a message: quoted, shortened and without control characters.
[[nodiscard]] std::string excerpt(std::string_view text);

/// Quoted and escaped as JSON.
[[nodiscard]] std::string json_string(std::string_view text);

/// Decodes either base64 alphabet, padded or not.
[[nodiscard]] std::optional<std::string> decode_base64(std::string_view text);

}  // namespace salvo
