#include "service/engine/attachments.h"

#include <numeric>

#include "kernels/math/steps.h"

namespace salvo {

Attachments::Attachments(const v1::Weapon& weapon, const Field& at) {
  for (int i = 0; i < weapon.attachments_size(); ++i) {
    const Field attachment = at.item("attachments", i);
    for (int j = 0; j < weapon.attachments(i).modifiers_size(); ++j) {
      const v1::Modifier& modifier = weapon.attachments(i).modifiers(j);
      const Field here = attachment.item("modifiers", j);
      Changes& changes = changes_[modifier.field()];
      if (changes.adds.empty()) changes.first_named_at = here.field("field").path();
      changes.adds.push_back(checked(modifier.add(), {-1e9, 1e9}, here.field("add")));
      changes.multiplies.push_back(checked(modifier.has_multiply() ? modifier.multiply() : 1,
                                           {-1e6, 1e6}, here.field("multiply")));
    }
  }
  if (!changes_.empty()) prefix_length_ = at.path().size() + 1;
}

std::vector<std::string> Attachments::paths_of(const Field& at) const {
  if (changes_.empty()) return {};
  const std::string path = at.path().substr(prefix_length_);
  const size_t open = path.find('[');
  if (open == std::string::npos) return {path};
  return {path, path.substr(0, open) + "[*" + path.substr(path.find(']'))};
}

void Attachments::allow_wildcards(const char* list, std::initializer_list<const char*> members,
                                  const Field& at) {
  if (changes_.empty()) return;
  const Field entry = at.item(list, 0);
  for (const char* member : members) {
    const auto found = changes_.find(paths_of(member != nullptr ? entry.field(member) : entry)[1]);
    if (found != changes_.end()) found->second.used = true;
  }
}

double Attachments::modified(double value, const Range& range, bool whole,
                             const std::vector<std::string>& paths, const Field& at) {
  Changes changes;
  for (const std::string& path : paths) {
    const auto found = changes_.find(path);
    if (found == changes_.end()) continue;
    found->second.used = true;
    count_steps(static_cast<uint32_t>(std::min<size_t>(found->second.adds.size(), kStepsPerCheck)));
    std::ranges::copy(found->second.adds, std::back_inserter(changes.adds));
    std::ranges::copy(found->second.multiplies, std::back_inserter(changes.multiplies));
  }
  if (changes.adds.empty()) return checked(value, range, at);

  // Sorted, so that rounding does not depend on the order of the attachments.
  std::sort(changes.adds.begin(), changes.adds.end());
  std::sort(changes.multiplies.begin(), changes.multiplies.end());
  value = std::accumulate(changes.adds.begin(), changes.adds.end(), value);
  value = std::accumulate(changes.multiplies.begin(), changes.multiplies.end(), value,
                          std::multiplies<>());
  if (whole) {
    value = std::round(value);
  } else if (kFinite.holds(value)) {
    value = static_cast<float>(value);
  }
  try {
    return checked(value, range, at);
  } catch (const RequestError& error) {
    throw RequestError(error.code(),
                       std::string(error.what()) + ", once its attachments are applied");
  }
}

float Attachments::number(float value, const Range& range, const Field& at) {
  return static_cast<float>(modified(value, range, false, paths_of(at), at));
}

uint32_t Attachments::count(uint32_t value, const Range& range, const Field& at) {
  return static_cast<uint32_t>(modified(value, range, true, paths_of(at), at));
}

float Attachments::entry(float value, const Range& range, const char* name, const std::string& key,
                         const Field& weapon) {
  std::vector<std::string> paths;
  if (!changes_.empty()) paths.push_back(name + ('.' + key));
  return static_cast<float>(modified(value, range, false, paths, weapon.entry(name, key)));
}

void Attachments::check_all_used() const {
  for (const auto& [path, changes] : changes_) {
    if (changes.used) continue;
    throw RequestError(Code::kInvalidArgument, changes.first_named_at + " is " + in_quotes(path) +
                                                   ", which is not a number that this weapon has");
  }
}

}  // namespace salvo
