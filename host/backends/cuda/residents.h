// What stays on the device from one batch to the next.
#pragma once

#include <map>
#include <mutex>

#include "host/backends/cuda/memory.h"
#include "host/scene/entity_set.h"

namespace salvo {

struct ResidentMesh {
  Upload memory;
  const MeshView* view;
  CompactBvhView bvh;
};

struct ResidentEntitySet {
  Upload memory;
  EntitySetView view;
};

/// Device copies of things that never change, kept until their originals are gone. Any thread may
/// use it, and one that makes a copy holds up only those that want the same one.
template <class Original, class Copy>
class ResidentCopies {
 public:
  /// Calls `make()` if there is no copy yet. The result is valid for as long as the original lives.
  template <class Make>
  [[nodiscard]] const Copy& find(const std::shared_ptr<const Original>& original, Make make) {
    Entry& entry = *enter(original).first;
    const std::lock_guard lock(entry.making);
    if (!entry.copy) entry.copy.emplace(make());
    return *entry.copy;
  }

  /// Whether this or `find` was called for the original before.
  [[nodiscard]] bool meet(const std::shared_ptr<const Original>& original) {
    return !enter(original).second;
  }

  void drop_expired() {
    Entries expired;  // Freed after the lock is released, because freeing may wait for the device.
    const std::lock_guard lock(mutex_);
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->first.expired()) expired.insert(entries_.extract(entry));
    }
  }

 private:
  struct Entry {
    std::mutex making;
    std::optional<Copy> copy;
  };

  // By owner and not by address, which a new original may have in common with a dead one.
  using Entries = std::map<std::weak_ptr<const Original>, Entry, std::owner_less<>>;

  std::pair<Entry*, bool> enter(const std::shared_ptr<const Original>& original) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = entries_.try_emplace(original);
    return {&entry->second, is_new};
  }

  std::mutex mutex_;
  Entries entries_;
};

class Residents {
 public:
  /// A smaller set of still entities is cheaper to send with each batch than to allocate for.
  static constexpr size_t kLeastResidentEntities = 128;

  /// See kBlockForEachArray.
  Residents(Device& device, bool block_for_each_array)
      : device_(&device), block_for_each_array_(block_for_each_array) {}

  /// Builds the mesh's BVH and uploads it, the first time.
  [[nodiscard]] const ResidentMesh& mesh(const SharedMesh& mesh);

  /// Null for a set that is small, or that is seen for the first time and may never be again.
  [[nodiscard]] const ResidentEntitySet* still_set(const std::shared_ptr<const EntitySet>& set);

  void drop_expired();

 private:
  [[nodiscard]] Upload make_upload(size_t expected_bytes) const;

  Device* device_;
  bool block_for_each_array_;
  ResidentCopies<Mesh, ResidentMesh> meshes_;
  ResidentCopies<EntitySet, ResidentEntitySet> still_sets_;
};

}  // namespace salvo
