// The runtime's calls about kernels and device variables.
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "tests/emulator/machine/execute.h"
#include "tests/emulator/runtime/device.h"
#include "tests/emulator/runtime/queues.h"
#include "tests/emulator/runtime/symbols.h"
#include "tests/emulator/settings.h"

namespace salvo::emulator {
namespace {

/// What is between <<< and >>>.
struct Configuration {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;
};

// A stack, because a launch's arguments may launch. A vector would be destroyed too early.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configuration_count = 0;

bool fits_device(const Kernel& kernel, dim3 grid, dim3 block) {
  const auto is_within = [](uint64_t count, uint64_t most) { return count >= 1 && count <= most; };
  return is_within(uint64_t{block.x} * block.y * block.z, kernel.max_threads) &&
         is_within(block.z, kMaxBlockDepth) && is_within(grid.x, INT32_MAX) &&
         is_within(grid.y, kMaxGridSide) && is_within(grid.z, kMaxGridSide);
}

std::vector<char> pack_parameters(const Kernel& kernel, void** args) {
  std::vector<char> bytes(kernel.parameter_bytes);
  for (const auto [offset, size] : kernel.parameters) {
    std::memcpy(bytes.data() + offset, *args++, size);
  }
  return bytes;
}

[[noreturn]] void hang() {
  while (true) pause();
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** args,
                             size_t shared, cudaStream_t stream) {
  const Kernel& kernel = kernel_of(function);
  const int device = current_device();
  if (!fits_device(kernel, grid, block) || shared > dynamic_shared_limit(function)) {
    return report(cudaErrorInvalidValue);
  }
  if (device_of_stream(stream) != device) return report(cudaErrorInvalidResourceHandle);
  if (should_fail("launch")) return report(cudaErrorLaunchOutOfResources);
  if (should_fail("lost")) {
    enqueue(stream, {[device] { lose_device(device); }});
  } else if (should_fail("hang")) {
    enqueue(stream, {.run = hang, .may_block = true});
  } else {
    write_traffic("launch");
    Launch launch{.kernel = &kernel,
                  .grid = {grid.x, grid.y, grid.z},
                  .block = {block.x, block.y, block.z},
                  .dynamic_shared_bytes = shared,
                  .parameters = pack_parameters(kernel, args),
                  .device = device};
    enqueue(stream, {[launch]() mutable { write_counters(launch.kernel->name, execute(launch)); }});
  }
  return report();
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** args) {
  return cudaLaunchKernel(function, config->gridDim, config->blockDim, args,
                          config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  const Kernel& kernel = kernel_of(function);
  *attributes = {};
  attributes->ptxVersion = attributes->binaryVersion = 75;
  attributes->maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
  attributes->sharedSizeBytes = kernel.shared_bytes;
  attributes->localSizeBytes = kernel.local_bytes;
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(dynamic_shared_limit(function));
  return report();
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    set_dynamic_shared_limit(function, value);
  }
  return report();
}

cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*config*/) {
  return report();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*function*/,
                                                          int size, size_t /*shared*/) {
  *blocks = std::min(kMultiprocessorBlocks, kMultiprocessorThreads / std::max(size, 1));
  return report();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function, int size,
                                                                   size_t dynamic,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, size, dynamic);
}

cudaError_t cudaGetSymbolAddress(void** ptr, const void* symbol) {
  *ptr = variable_of(symbol);
  return report();
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  return cudaMemcpy(variable_of(symbol) + offset, src, count, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset,
                                 cudaMemcpyKind kind) {
  return cudaMemcpy(dst, variable_of(symbol) + offset, count, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyAsync(variable_of(symbol) + offset, src, count, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyAsync(dst, variable_of(symbol) + offset, count, kind, stream);
}

// What nvcc generates for <<< and >>>.

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configurations.at(configuration_count++) = {grid, block, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  const Configuration& top = configurations.at(--configuration_count);
  *grid = top.grid;
  *block = top.block;
  *shared = top.shared;
  *stream = top.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** args,
                               size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, args, shared, stream);
}

}  // extern "C"
}  // namespace salvo::emulator
