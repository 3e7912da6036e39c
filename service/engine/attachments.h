#pragma once

#include <map>

#include "salvo/v1/weapon.pb.h"
#include "service/engine/field.h"

namespace salvo {

/// A weapon's modifiers, by field path. Every number of the weapon is read through `number`, so any
/// of them can be modified, and no list of paths has to be maintained.
class Attachments {
 public:
  Attachments(const v1::Weapon& weapon, const Field& at);

  /// The value with its modifiers applied, which must then be in range.
  [[nodiscard]] float number(float value, const Range& range, const Field& at);

  /// The same, rounded to the nearest whole number.
  [[nodiscard]] uint32_t count(uint32_t value, const Range& range, const Field& at);

  /// The same as `number`, for an entry of the weapon's map `name`. Its path is "name.key".
  [[nodiscard]] float entry(float value, const Range& range, const char* name,
                            const std::string& key, const Field& weapon);

  /// Accepts "list[*].member" however short the list is. A null member is the entry itself.
  void allow_wildcards(const char* list, std::initializer_list<const char*> members,
                       const Field& at);

  /// Refuses a modifier whose path was never read.
  void check_all_used() const;

 private:
  struct Changes {
    std::vector<double> adds;
    std::vector<double> multiplies;
    std::string first_named_at;
    bool used = false;
  };

  /// Its own path, and that with `[*]` if it is in a list. None if the weapon has no modifiers.
  [[nodiscard]] std::vector<std::string> paths_of(const Field& at) const;
  [[nodiscard]] double modified(double value, const Range& range, bool whole,
                                const std::vector<std::string>& paths, const Field& at);

  size_t prefix_length_ = 0;
  std::map<std::string, Changes> changes_;
};

}  // namespace salvo
