#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "kernels/math/vec3.h"

namespace salvo {

using Json = nlohmann::ordered_json;

/// With the fewest digits that give the same float, so that 0.1 is written so. Null if not finite.
[[nodiscard]] Json json_of(float number);
[[nodiscard]] Json json_of(Vec3 vector);
[[nodiscard]] Vec3 vector_in(const Json& json);

/// In base64, for a typed array.
[[nodiscard]] std::string packed(std::span<const std::byte> bytes);
template <class Number>
[[nodiscard]] std::string packed(const std::vector<Number>& numbers) {
  return packed(std::as_bytes(std::span(numbers)));
}

/// On one line. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string text_of(const Json& json);

}  // namespace salvo
