#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace salvo::emulator {

/// An opcode such as "cvt.rn.f32.s32", split at its dots.
struct Opcode {
  explicit Opcode(std::string_view text);

  [[nodiscard]] bool has(std::string_view modifier) const;

  std::string name;
  std::vector<std::string> modifiers, types;
};

/// Bytes in a type such as "u32"; 0 if it is not a type.
[[nodiscard]] size_t size_of_type(std::string_view type);

[[nodiscard]] inline bool is_signed_type(std::string_view type) { return type.starts_with('s'); }
[[nodiscard]] inline bool is_float_type(std::string_view type) { return type.starts_with('f'); }

}  // namespace salvo::emulator
