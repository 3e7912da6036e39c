#pragma once

#include <map>
#include <mutex>

#include "host/backends/cuda/device.h"
#include "host/scene/device_copies.h"

namespace salvo {

/// Device memory for objects that outlast a batch. A match makes and drops a hundred each tick, so
/// small ones share slabs, and cost no call to the device. Any thread may use it.
class DeviceHeap : public std::enable_shared_from_this<DeviceHeap> {
 public:
  /// An object's copy. It may outlive its heap, which then has freed the memory.
  class Copy : public DeviceCopies::Copy {
   public:
    Copy(DeviceHeap& heap, size_t bytes);
    ~Copy() override;
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;

    /// A multiple of 64.
    [[nodiscard]] std::byte* address() const { return address_; }

   private:
    std::weak_ptr<DeviceHeap> heap_;
    std::byte* address_;
  };

  /// A copy, with the object as stages see it.
  template <class View>
  struct Resident : Copy {
    using Copy::Copy;
    View view{};
  };

  /// `slab_bytes` may be kBlockForEachArray.
  DeviceHeap(std::shared_ptr<Device> device, size_t slab_bytes);

  [[nodiscard]] Device& device() const { return *device_; }

  /// Null if the object has no copy here.
  template <class View>
  [[nodiscard]] const View* find(const DeviceCopies& copies) const {
    const DeviceCopies::Copy* copy = copies.find(id_);
    return copy != nullptr ? &static_cast<const Resident<View>*>(copy)->view : nullptr;
  }

 private:
  /// Equal slots. A large object has a slab of one.
  struct Slab {
    MemoryBlock memory;
    size_t slot_bytes;
    size_t slot_count;
    std::vector<uint32_t> free_slots;
  };

  [[nodiscard]] std::byte* allocate(size_t bytes);
  void release(std::byte* address) noexcept;

  std::shared_ptr<Device> device_;
  size_t slab_bytes_;
  uint64_t id_;
  std::mutex mutex_;
  std::map<std::byte*, Slab> slabs_;  ///< By address.
  /// By size, the shared slabs that have room.
  std::map<size_t, std::vector<Slab*>> open_slabs_;
};

}  // namespace salvo
