#include "service/engine/near_names.h"

#include <algorithm>

namespace salvo {
namespace {

constexpr std::string_view kDigits = "0123456789";
/// In shorter names, any typo makes another word.
constexpr size_t kLeastTypoBytes = 4;
constexpr size_t kMostRhymeBytes = 6;

bool has_digit(std::string_view text) {
  return text.find_first_of(kDigits) != std::string_view::npos;
}

std::string_view without_last_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of(kDigits) + 1);
}

}  // namespace

std::string name_stem(std::string_view name) {
  constexpr std::string_view kInstance = " (Instance)";
  while (name.ends_with(kInstance)) name.remove_suffix(kInstance.size());
  if (const std::string_view head = without_last_number(name); head.ends_with('.')) name = head;
  std::string stem;
  for (const char byte : name) {
    if (static_cast<uint8_t>(byte) <= ' ' || byte == '_' || byte == '-' || byte == '.') continue;
    stem += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
  }
  return stem;
}

Likeness likeness_of(std::string_view found, std::string_view listed) {
  if (found == listed) return Likeness::kSameStem;
  if (!listed.empty() && without_last_number(found) == listed) return Likeness::kTypo;
  const size_t longest = std::max(found.size(), listed.size());
  if (longest < kLeastTypoBytes) return Likeness::kUnlike;

  const auto same_start = std::ranges::mismatch(found, listed).in1 - found.begin();
  found.remove_prefix(same_start);
  listed.remove_prefix(same_start);
  while (!found.empty() && !listed.empty() && found.back() == listed.back()) {
    found.remove_suffix(1);
    listed.remove_suffix(1);
  }
  // Numbers tell variants apart on purpose: brick1 and brick2.
  if (found.size() > 2 || listed.size() > 2 || has_digit(found) || has_digit(listed))
    return Likeness::kUnlike;
  if (found.size() == 1 && listed.size() == 1)
    return longest > kMostRhymeBytes ? Likeness::kTypo : Likeness::kRhyme;
  const bool is_swap =
      found.size() == 2 && listed.size() == 2 && found[0] == listed[1] && found[1] == listed[0];
  return is_swap || found.size() + listed.size() == 1 ? Likeness::kTypo : Likeness::kUnlike;
}

}  // namespace salvo
