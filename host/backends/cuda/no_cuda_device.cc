#include "host/backends/cuda/cuda_device.h"

namespace salvo {
namespace {

[[noreturn]] void refuse_cuda() {
  throw NoGpu(NoGpu::kNoCudaBuild,
              "this build has no CUDA: nvcc was not found, or SALVO_CUDA was off");
}

}  // namespace

uint32_t count_cuda_devices() { refuse_cuda(); }

std::unique_ptr<Device> make_cuda_device() { refuse_cuda(); }

std::unique_ptr<Device> make_cuda_device_on(uint32_t /*gpu*/, GpuDeadline /*deadline*/) {
  refuse_cuda();
}

}  // namespace salvo
