// The runtime's calls that allocate, copy and fill.
#include <algorithm>
#include <cstring>
#include <vector>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/output.h"
#include "tests/emulator/runtime/device.h"
#include "tests/emulator/runtime/queues.h"
#include "tests/emulator/settings.h"

namespace salvo::emulator {
namespace {

/// Whether the bytes are device memory or pinned, rather than pageable or freed.
bool is_mapped(const void* ptr, size_t size) {
  return find_memory(to_address(ptr), size, kAnyDevice) != nullptr;
}

/// Called when an operation runs, so that memory which was freed too early is caught.
char* mapped_bytes(const void* ptr, size_t size) {
  char* bytes = find_memory(to_address(ptr), size, kAnyDevice);
  if (bytes == nullptr) fatal("a copy or fill runs after its memory was freed");
  return bytes;
}

size_t free_bytes() { return settings().device_bytes - bytes_in_use(current_device()); }

bool is_on_other_device(const void* ptr) {
  const int device = device_of_address(to_address(ptr));
  return device != kAnyDevice && device != current_device();
}

void wait_for_all_devices() {
  for (int device = 0; device < settings().devices; ++device) wait_for_device(device);
}

bool is_valid_copy(const void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice && (is_device(src) || !is_mapped(dst, count))) return false;
  if (kind == cudaMemcpyDeviceToHost && (is_device(dst) || !is_mapped(src, count))) return false;
  return (!is_device(dst) || is_mapped(dst, count)) && (!is_device(src) || is_mapped(src, count));
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** ptr, size_t size) {
  *ptr = nullptr;
  if (size > free_bytes()) wait_for_device(current_device());  // For any cudaFreeAsync.
  if (should_fail("malloc") || size > free_bytes()) return report(cudaErrorMemoryAllocation);
  write_traffic("allocation", size);
  if (size != 0 && !is_lost(current_device())) *ptr = to_pointer(allocate(size, current_device()));
  return report();
}

cudaError_t cudaMallocAsync(void** ptr, size_t size, cudaStream_t /*stream*/) {
  return cudaMalloc(ptr, size);
}

cudaError_t cudaFreeHost(void* ptr) {
  if (ptr == nullptr) return report();
  wait_for_all_devices();
  if (!unpin(ptr)) return report(cudaErrorInvalidValue);
  std::free(ptr);
  return report();
}

cudaError_t cudaFree(void* ptr) {
  if (!is_device(ptr)) return cudaFreeHost(ptr);
  wait_for_device(device_of_address(to_address(ptr)));
  return report(release(to_address(ptr)) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaFreeAsync(void* ptr, cudaStream_t stream) {
  const auto free_now = [ptr] {
    if (!release(to_address(ptr))) fatal("cudaFreeAsync of memory that is not allocated");
  };
  if (ptr != nullptr) enqueue(stream, {free_now});
  return report();
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  constexpr size_t kAlignment = 256;
  *ptr = nullptr;
  if (const cudaError_t status = report()) return status;
  if (size < kSlotSize) *ptr = std::aligned_alloc(kAlignment, (size / kAlignment + 1) * kAlignment);
  if (*ptr == nullptr) return report(cudaErrorMemoryAllocation);
  std::memset(*ptr, kPoison, size);
  pin(*ptr, size);
  return report();
}

cudaError_t cudaHostAlloc(void** host, size_t size, unsigned /*flags*/) {
  return cudaMallocHost(host, size);
}

cudaError_t cudaMallocManaged(void** ptr, size_t size, unsigned /*flags*/) {
  return cudaMallocHost(ptr, size);
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned /*flags*/) {
  pin(ptr, size);
  return report();
}

cudaError_t cudaHostUnregister(void* ptr) {
  wait_for_all_devices();
  return report(unpin(ptr) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
  *device = host;
  return report();
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = free_bytes();
  *total = settings().device_bytes;
  return report();
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  *pool = nullptr;
  return report();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return report();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  *attributes = {};
  attributes->device = std::max(device_of_address(to_address(ptr)), 0);
  if (is_mapped(ptr, 1)) attributes->devicePointer = const_cast<void*>(ptr);
  if (is_device(ptr)) {
    attributes->type = cudaMemoryTypeDevice;
  } else {
    attributes->type = is_mapped(ptr, 1) ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered;
    attributes->hostPointer = const_cast<void*>(ptr);
  }
  return report();
}

// As in CUDA, a pageable source is read at once. A pageable destination, or host memory on both
// sides, makes the call wait.
cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (count == 0) return report();
  if (!is_valid_copy(dst, src, count, kind)) return report(cudaErrorInvalidValue);
  if (is_device(dst) != is_device(src))
    write_traffic(is_device(dst) ? "upload" : "download", count);
  const bool to_pageable = !is_mapped(dst, count);
  std::vector<char> staged;
  if (!is_mapped(src, count)) {
    staged.assign(static_cast<const char*>(src), static_cast<const char*>(src) + count);
  }
  auto copy = [=, staged = std::move(staged)] {
    std::memmove(to_pageable ? dst : mapped_bytes(dst, count),
                 staged.empty() ? mapped_bytes(src, count) : staged.data(), count);
  };
  const Mark done = enqueue(stream, {std::move(copy)});
  if (to_pageable || (!is_device(dst) && !is_device(src))) wait_for(done);
  return report();
}

// As in CUDA, a copy to the device from device or pageable memory may not be done on return.
cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  const bool crosses_devices = is_on_other_device(dst) || is_on_other_device(src);
  const bool from_pageable = !is_mapped(src, count);
  if (crosses_devices) wait_for_all_devices();
  if (from_pageable) cudaStreamSynchronize(nullptr);
  const cudaError_t status = cudaMemcpyAsync(dst, src, count, kind, nullptr);
  const bool returns_early =
      !crosses_devices && is_device(dst) && (is_device(src) || from_pageable);
  return status != cudaSuccess || returns_early ? status : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemsetAsync(void* ptr, int value, size_t count, cudaStream_t stream) {
  if (count == 0) return report();
  if (!is_mapped(ptr, count)) return report(cudaErrorInvalidValue);
  enqueue(stream, {[=] { std::memset(mapped_bytes(ptr, count), value, count); }});
  return report();
}

cudaError_t cudaMemset(void* ptr, int value, size_t count) {
  const cudaError_t status = cudaMemsetAsync(ptr, value, count, nullptr);
  return status != cudaSuccess || is_device(ptr) ? status : cudaStreamSynchronize(nullptr);
}

}  // extern "C"
}  // namespace salvo::emulator
