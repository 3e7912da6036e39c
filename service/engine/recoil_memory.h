#pragma once

#include <map>
#include <string>

#include "kernels/aim/recoil.h"

namespace salvo {

/// Each shooter's recoil with each weapon, for as long as a late shot could still need it.
class RecoilMemory {
 public:
  struct Entry {
    RecoilState state;
    double rest_time;
  };
  /// By shooter and weapon.
  using Entries = std::map<std::pair<uint32_t, std::string>, Entry>;

  [[nodiscard]] RecoilState find(uint32_t shooter, const std::string& weapon) const;
  void keep(uint32_t shooter, const std::string& weapon, const RecoilState& state,
            double rest_time);

  /// Drops the states that were at rest before `time`. Beyond `max_count`, it drops those that come
  /// to rest first.
  void forget(double time, size_t max_count);

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

}  // namespace salvo
