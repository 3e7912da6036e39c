#include "tools/web/json.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <cmath>

namespace salvo {

Json json_of(float number) {
  if (!std::isfinite(number)) return nullptr;
  if (std::abs(number) < 1e9F && number == std::round(number)) return static_cast<int>(number);
  return std::strtod(fmt::to_string(number).c_str(), nullptr);
}

Json json_of(Vec3 vector) { return {json_of(vector.x), json_of(vector.y), json_of(vector.z)}; }

Vec3 vector_in(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

std::string packed(std::span<const std::byte> bytes) {
  return absl::Base64Escape({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace salvo
