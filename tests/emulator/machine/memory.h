// Device memory. Its addresses are not valid on the host, so host code that reads one crashes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace salvo::emulator {

// An address is a slot number and an offset. The first slots are the windows of a running thread.
inline constexpr int kOffsetBits = 36;
inline constexpr uint64_t kSlotSize = uint64_t{1} << kOffsetBits;
inline constexpr uint64_t kSharedWindow = uint64_t{1} << 56;
inline constexpr uint64_t kLocalWindow = kSharedWindow + kSlotSize;
inline constexpr uint64_t kParameterWindow = kLocalWindow + kSlotSize;
inline constexpr uint64_t kFirstAllocation = kParameterWindow + kSlotSize;

inline constexpr int kAnyDevice = -1;

/// Fills memory that nothing has written.
inline constexpr char kPoison = static_cast<char>(0xa5);

[[nodiscard]] inline uint64_t to_address(const void* pointer) {
  return std::bit_cast<uint64_t>(pointer);
}
[[nodiscard]] inline char* to_pointer(uint64_t address) { return std::bit_cast<char*>(address); }
[[nodiscard]] inline bool is_device(const void* pointer) {
  return to_address(pointer) >= kFirstAllocation;
}

[[nodiscard]] uint64_t allocate(size_t size, int device);
/// False unless a live allocation starts there.
[[nodiscard]] bool release(uint64_t address);
[[nodiscard]] size_t bytes_in_use(int device);
[[nodiscard]] int device_of_address(uint64_t address);

/// Lets kernels use a range of host memory.
void pin(void* start, size_t size);
/// False unless a pinned range starts there.
[[nodiscard]] bool unpin(void* start);

/// Null unless all the bytes are within one live allocation or pinned range that `device` may use.
[[nodiscard]] char* find_memory(uint64_t address, size_t size, int device);

}  // namespace salvo::emulator
