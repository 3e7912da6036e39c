#include "host/backends/cuda/device_heap.h"

#include <atomic>
#include <bit>
#include <numeric>

namespace salvo {
namespace {

/// Sizes go up in steps of a quarter, so a fifth of a slot at most is wasted.
size_t slot_bytes_for(size_t bytes) {
  const size_t step = std::max<size_t>(std::bit_floor(bytes) / 4, 64);
  return (bytes + step - 1) / step * step;
}

uint64_t next_heap_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

DeviceHeap::Copy::Copy(DeviceHeap& heap, size_t bytes)
    : heap_(heap.weak_from_this()), address_(heap.allocate(std::max<size_t>(bytes, 1))) {
  device = heap.id_;
}

DeviceHeap::Copy::~Copy() {
  if (const std::shared_ptr<DeviceHeap> heap = heap_.lock()) heap->release(address_);
}

DeviceHeap::DeviceHeap(std::shared_ptr<Device> device, size_t slab_bytes)
    : device_(std::move(device)), slab_bytes_(slab_bytes), id_(next_heap_id()) {}

std::byte* DeviceHeap::allocate(size_t bytes) {
  const bool is_shared = 16 * bytes <= slab_bytes_;
  const size_t slot_bytes = is_shared ? slot_bytes_for(bytes) : bytes;
  std::unique_lock lock(mutex_);
  if (!is_shared || open_slabs_[slot_bytes].empty()) {
    lock.unlock();
    const size_t count = is_shared ? slab_bytes_ / slot_bytes : 1;
    Slab made{device_->allocate(MemoryKind::kDevice, count * slot_bytes), slot_bytes, count,
              std::vector<uint32_t>(is_shared ? count : 0)};
    std::iota(made.free_slots.rbegin(), made.free_slots.rend(), 0);
    std::byte* const address = made.memory.get();
    lock.lock();
    // With room for every slab, `release` allocates nothing.
    if (is_shared) open_slabs_[slot_bytes].reserve(slabs_.size() + 1);
    Slab& slab = slabs_.emplace(address, std::move(made)).first->second;
    if (!is_shared) return address;
    open_slabs_[slot_bytes].push_back(&slab);
  }

  std::vector<Slab*>& open = open_slabs_[slot_bytes];
  Slab& slab = *open.back();
  const uint32_t slot = slab.free_slots.back();
  slab.free_slots.pop_back();
  if (slab.free_slots.empty()) open.pop_back();
  return slab.memory.get() + slot * slot_bytes;
}

void DeviceHeap::release(std::byte* address) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = std::prev(slabs_.upper_bound(address));
  Slab& slab = found->second;
  if (slab.slot_count > 1) {
    std::vector<Slab*>& open = open_slabs_.find(slab.slot_bytes)->second;
    if (slab.free_slots.empty()) open.push_back(&slab);
    slab.free_slots.push_back(static_cast<uint32_t>((address - found->first) / slab.slot_bytes));
    // One slab of each size is kept, so that a match in its steady state allocates nothing.
    if (slab.free_slots.size() < slab.slot_count || open.size() == 1) return;
    std::erase(open, &slab);
  }
  slabs_.erase(found);
}

}  // namespace salvo
