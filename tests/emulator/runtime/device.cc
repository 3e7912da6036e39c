// The runtime's calls about devices and errors.
#include "tests/emulator/runtime/device.h"

#include <atomic>
#include <cstring>
#include <utility>

#include "tests/emulator/machine/kernel.h"
#include "tests/emulator/settings.h"

namespace salvo::emulator {
namespace {

std::atomic<bool> lost_devices[kMaxDevices];
thread_local int chosen_device = 0;
thread_local cudaError_t last_error = cudaSuccess;

cudaError_t keep_error(cudaError_t status) {
  if (status != cudaSuccess) last_error = status;
  return status;
}

cudaError_t check_device(int device) {
  if (settings().driver_version / 1000 < CUDART_VERSION / 1000) {
    return keep_error(cudaErrorInsufficientDriver);
  }
  if (settings().devices == 0) return keep_error(cudaErrorNoDevice);
  const bool exists = device >= 0 && device < settings().devices;
  return keep_error(exists ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaDeviceProp device_properties() {
  constexpr int k64Ki = 65536;
  cudaDeviceProp p{};
  std::strcpy(p.name, "PTX emulator");
  p.major = 7;
  p.minor = 5;
  p.warpSize = kWarpSize;
  p.multiProcessorCount = settings().multiprocessors;
  p.totalGlobalMem = settings().device_bytes;
  p.totalConstMem = p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = k64Ki;
  p.regsPerBlock = p.regsPerMultiprocessor = k64Ki;
  p.sharedMemPerBlock = kBlockSharedBytes;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = kMaxBlockThreads;
  p.maxThreadsDim[2] = kMaxBlockDepth;
  p.maxGridSize[0] = INT32_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = kMaxGridSide;
  p.maxThreadsPerMultiProcessor = kMultiprocessorThreads;
  p.maxBlocksPerMultiProcessor = kMultiprocessorBlocks;
  p.l2CacheSize = 4 << 20;
  p.memoryBusWidth = 256;
  p.asyncEngineCount = 2;
  p.unifiedAddressing = p.canMapHostMemory = p.concurrentKernels = 1;
  p.memoryPoolsSupported = p.managedMemory = 1;
  return p;
}

/// 0 for one that the emulator does not model.
int device_attribute(cudaDeviceAttr attribute) {
  const cudaDeviceProp p = device_properties();
  const std::map<cudaDeviceAttr, size_t> values = {
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
      {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrUnifiedAddressing, p.unifiedAddressing},
      {cudaDevAttrCanMapHostMemory, p.canMapHostMemory},
      {cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported},
      {cudaDevAttrManagedMemory, p.managedMemory},
      {cudaDevAttrConcurrentKernels, p.concurrentKernels},
      {cudaDevAttrAsyncEngineCount, p.asyncEngineCount}};
  return values.contains(attribute) ? static_cast<int>(values.at(attribute)) : 0;
}

}  // namespace

int current_device() { return chosen_device; }
void lose_device(int device) { lost_devices[device] = true; }
bool is_lost(int device) { return lost_devices[device]; }

cudaError_t report(cudaError_t status) {
  if (settings().devices == 0) return keep_error(cudaErrorNoDevice);
  return keep_error(is_lost(chosen_device) ? cudaErrorLaunchFailure : status);
}

// With C linkage, these define the functions of cuda_runtime_api.h from within our namespace.
extern "C" {

cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t error) {
  static constexpr std::pair<cudaError_t, const char*> kNames[] = {
      {cudaSuccess, "cudaSuccess"},
      {cudaErrorInsufficientDriver, "cudaErrorInsufficientDriver"},
      {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration"},
      {cudaErrorInvalidDevice, "cudaErrorInvalidDevice"},
      {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction"},
      {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle"},
      {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol"},
      {cudaErrorInvalidValue, "cudaErrorInvalidValue"},
      {cudaErrorLaunchFailure, "cudaErrorLaunchFailure"},
      {cudaErrorLaunchOutOfResources, "cudaErrorLaunchOutOfResources"},
      {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation"},
      {cudaErrorNoDevice, "cudaErrorNoDevice"},
      {cudaErrorNotReady, "cudaErrorNotReady"}};
  for (const auto& [known, name] : kNames) {
    if (known == error) return name;
  }
  return "cudaErrorUnknown";
}

const char* cudaGetErrorString(cudaError_t error) { return cudaGetErrorName(error); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = settings().devices;
  return check_device(0);
}

cudaError_t cudaGetDevice(int* device) {
  *device = chosen_device;
  return check_device(0);
}

cudaError_t cudaSetDevice(int device) {
  const cudaError_t status = check_device(device);
  if (status == cudaSuccess) chosen_device = device;
  return status;
}

cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return report(); }
cudaError_t cudaDeviceSetLimit(cudaLimit /*limit*/, size_t /*value*/) { return report(); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*config*/) { return report(); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = settings().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = device_properties();
  return check_device(device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  *value = device_attribute(attribute);
  return check_device(device);
}

}  // extern "C"
}  // namespace salvo::emulator
