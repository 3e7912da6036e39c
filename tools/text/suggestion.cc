#include "tools/text/suggestion.h"

#include <algorithm>
#include <vector>

#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// Drops what differs between snake_case, camelCase and CONSTANT_CASE.
std::string bare_name(std::string_view name) {
  constexpr size_t kLongestCompared = 100;
  std::string bare = to_lower(name.substr(0, kLongestCompared));
  std::erase_if(bare, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return bare;
}

/// Damerau-Levenshtein distance: an insertion, deletion, replacement or swap of neighbours counts
/// as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::string suggest_among(std::string_view misspelt, const std::vector<std::string_view>& names) {
  const std::string written = bare_name(misspelt);
  const size_t most_edits = written.size() / 3 + (written.size() == 2);
  size_t best_cost = 2 * most_edits + 2;
  std::string_view best;
  std::string all;
  for (const std::string_view name : names) {
    all.append(all.empty() ? "" : ", ").append(name);
    const std::string bare = bare_name(name);
    size_t cost = 2 * edit_distance(written, bare);
    // A missing unit or prefix ranks between one typo and two.
    if (written.size() >= 3 && (bare.starts_with(written) || bare.ends_with(written) ||
                                (bare.size() >= 3 && written.starts_with(bare)))) {
      cost = std::min<size_t>(cost, 3);
    }
    if (cost < best_cost) {
      best_cost = cost;
      best = name;
    }
  }
  if (!best.empty()) return "did you mean " + excerpt(best) + "?";
  return all.empty() ? "it has none" : "it has " + all;
}

}  // namespace

std::string suggest_field(std::string_view misspelt, const google::protobuf::Descriptor& type) {
  std::vector<std::string_view> names(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->name();
  return suggest_among(misspelt, names);
}

std::string suggest_enum_value(std::string_view misspelt,
                               const google::protobuf::EnumDescriptor& type) {
  std::vector<std::string_view> names(type.value_count());
  for (int i = 0; i < type.value_count(); ++i) names[i] = type.value(i)->name();
  return suggest_among(misspelt, names);
}

}  // namespace salvo
