#include "service/engine/recoil_memory.h"

namespace salvo {

RecoilState RecoilMemory::find(uint32_t shooter, const std::string& weapon) const {
  const auto found = entries_.find({shooter, weapon});
  return found != entries_.end() ? found->second.state : RecoilState{};
}

void RecoilMemory::keep(uint32_t shooter, const std::string& weapon, const RecoilState& state,
                        double rest_time) {
  entries_[{shooter, weapon}] = {state, rest_time};
}

void RecoilMemory::forget(double time, size_t max_count) {
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.rest_time < time; });
  if (entries_.size() <= max_count) return;
  std::multimap<double, decltype(entries_)::iterator> by_rest_time;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry)
    by_rest_time.emplace(entry->second.rest_time, entry);
  for (auto soonest = by_rest_time.begin(); entries_.size() > max_count; ++soonest)
    entries_.erase(soonest->second);
}

}  // namespace salvo
