#include "host/backends/cuda/cuda_backend.h"

#include "host/backends/cuda/cuda_device.h"
#include "host/backends/cuda/device_backend.h"

namespace salvo {

std::unique_ptr<Backend> make_cuda_backend() {
  return std::make_unique<DeviceBackend>(make_cuda_device());
}

std::unique_ptr<Backend> make_cuda_backend_on(uint32_t gpu, GpuDeadline deadline) {
  return std::make_unique<DeviceBackend>(make_cuda_device_on(gpu, deadline));
}

}  // namespace salvo
