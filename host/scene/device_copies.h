#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace salvo {

/// The copies that GPUs hold of an object that never changes. They live as long as the object, so
/// nothing has to look for the expired ones. Any thread may use it.
class DeviceCopies {
 public:
  /// A backend derives from this, and frees the device's memory in its destructor.
  struct Copy {
    virtual ~Copy() = default;
    std::uint64_t device = 0;
    Copy* next = nullptr;
  };

  DeviceCopies() = default;
  DeviceCopies(const DeviceCopies&) = delete;
  DeviceCopies& operator=(const DeviceCopies&) = delete;

  ~DeviceCopies() {
    for (Copy* copy = first_.load(); copy != nullptr;) {
      const std::unique_ptr<Copy> owned(copy);
      copy = copy->next;
    }
  }

  /// Null if that device has none.
  [[nodiscard]] const Copy* find(std::uint64_t device) const {
    const Copy* copy = first_.load();
    while (copy != nullptr && copy->device != device) copy = copy->next;
    return copy;
  }

  /// Two threads may each add one for the same device. Both are kept, since other copies may point
  /// to either.
  void add(std::unique_ptr<Copy> copy) const noexcept {
    Copy* const added = copy.release();
    added->next = first_.load();
    while (!first_.compare_exchange_weak(added->next, added)) continue;
  }

 private:
  mutable std::atomic<Copy*> first_ = nullptr;
};

}  // namespace salvo
