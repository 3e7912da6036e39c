// Which names are so alike that one was probably meant for the other.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace salvo {

/// Without case, spacing, and the suffixes that editors give to copies: ".001" and " (Instance)".
[[nodiscard]] std::string name_stem(std::string_view name);

/// From least to most alike.
enum class Likeness : uint8_t {
  kUnlike,
  kRhyme,  ///< Short names with one other letter, which are often two real words: glass and grass.
  kTypo,   ///< One letter more, fewer or other, two swapped, or a number added.
  kSameStem,
};

/// Compares two stems in linear time.
[[nodiscard]] Likeness likeness_of(std::string_view found, std::string_view listed);

}  // namespace salvo
