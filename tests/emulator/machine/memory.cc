#include "tests/emulator/machine/memory.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "tests/emulator/output.h"

namespace salvo::emulator {
namespace {

struct Slot {
  char* bytes;
  size_t size;
  int device;
};

constexpr size_t kSlotCount = 1 << 18;

std::mutex memory_mutex;
Slot slots[kSlotCount];
size_t last_slot = 0;
auto& bytes_by_device = *new std::map<int, size_t>;
auto& pinned_ranges = *new std::map<uint64_t, size_t, std::greater<>>;

Slot* slot_of(uint64_t address) {
  const uint64_t index = (address - kFirstAllocation) >> kOffsetBits;
  return index < kSlotCount && slots[index].bytes != nullptr ? &slots[index] : nullptr;
}

char* find_pinned(uint64_t address, size_t size) {
  const std::lock_guard lock(memory_mutex);
  const auto range = pinned_ranges.lower_bound(address);
  const bool is_inside =
      range != pinned_ranges.end() && address - range->first + size <= range->second;
  return is_inside ? to_pointer(address) : nullptr;
}

}  // namespace

uint64_t allocate(size_t size, int device) {
  auto* bytes = static_cast<char*>(std::malloc(size + 1));
  if (bytes == nullptr) fatal("the host is out of memory");
  std::memset(bytes, kPoison, size);

  // Slots are reused as late as possible, so that a stale pointer is caught.
  const std::lock_guard lock(memory_mutex);
  do {
    last_slot = (last_slot + 1) % kSlotCount;
  } while (slots[last_slot].bytes != nullptr);
  slots[last_slot] = {bytes, size, device};
  bytes_by_device[device] += size;
  return kFirstAllocation + last_slot * kSlotSize;
}

bool release(uint64_t address) {
  const std::lock_guard lock(memory_mutex);
  Slot* slot = slot_of(address);
  if (slot == nullptr || address % kSlotSize != 0) return false;
  bytes_by_device[slot->device] -= slot->size;
  std::free(slot->bytes);
  *slot = {};
  return true;
}

size_t bytes_in_use(int device) {
  const std::lock_guard lock(memory_mutex);
  return bytes_by_device[device];
}

int device_of_address(uint64_t address) {
  const Slot* slot = slot_of(address);
  return slot != nullptr ? slot->device : kAnyDevice;
}

void pin(void* start, size_t size) {
  const std::lock_guard lock(memory_mutex);
  pinned_ranges[to_address(start)] = size;
}

bool unpin(void* start) {
  const std::lock_guard lock(memory_mutex);
  return pinned_ranges.erase(to_address(start)) != 0;
}

char* find_memory(uint64_t address, size_t size, int device) {
  const Slot* slot = slot_of(address);
  if (slot == nullptr) return find_pinned(address, size);
  const bool may_use = slot->device == device || slot->device == kAnyDevice || device == kAnyDevice;
  const uint64_t offset = address % kSlotSize;
  return may_use && offset + size <= slot->size ? slot->bytes + offset : nullptr;
}

}  // namespace salvo::emulator
