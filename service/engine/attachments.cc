#include "service/engine/attachments.h"

#include <numeric>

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

std::string Attachments::path_of(const Field& at) const {
  return changes_.empty() ? std::string() : at.path().substr(prefix_length_);
}

double Attachments::modified(double value, const Range& range, bool whole, const std::string& path,
                             const Field& at) {
  const auto found = changes_.find(path);
  if (found == changes_.end()) return checked(value, range, at);

  // Sorted, so that rounding does not depend on the order of the attachments.
  Changes& changes = found->second;
  changes.used = true;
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
  return static_cast<float>(modified(value, range, false, path_of(at), at));
}

uint32_t Attachments::count(uint32_t value, const Range& range, const Field& at) {
  return static_cast<uint32_t>(modified(value, range, true, path_of(at), at));
}

float Attachments::entry(float value, const Range& range, const char* name, const std::string& key,
                         const Field& weapon) {
  const std::string path = changes_.empty() ? std::string() : name + ('.' + key);
  return static_cast<float>(modified(value, range, false, path, weapon.entry(name, key)));
}

void Attachments::check_all_used() const {
  for (const auto& [path, changes] : changes_) {
    if (changes.used) continue;
    throw RequestError(Code::kInvalidArgument, changes.first_named_at + " is " + in_quotes(path) +
                                                   ", which is not a number that this weapon has");
  }
}

}  // namespace salvo
