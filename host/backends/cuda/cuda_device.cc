#include "host/backends/cuda/cuda_device.h"

#include <thread>

#include "host/backends/cuda/overdue_streams.h"
#include "kernels/cuda/scan.h"
#include "kernels/cuda/stages.h"
#include "kernels/cuda/trace.h"

namespace salvo {
namespace {

/// Releasing fails only on a device that is lost, and the next call that can throw reports that.
void ignore_release_error(cudaError_t status) {
  if (status != cudaSuccess) (void)cudaGetLastError();
}

/// The runtime keeps a current GPU for each thread, and any thread may work for any GPU.
void select_gpu(int gpu) { check_cuda(cudaSetDevice(gpu), "to select a device"); }

/// What one GPU's streams share.
struct Gpu {
  int number;
  TraceLauncher trace;
  GpuDeadline deadline;
  uint32_t multiprocessors = 0;
  uint32_t trace_blocks = 0;
  OverdueStreams overdue;

  /// It comes before any work.
  void select() {
    select_gpu(number);
    overdue.check();
  }
};

int priority_of(Urgency urgency) {
  int least = 0;
  int greatest = 0;
  check_cuda(cudaDeviceGetStreamPriorityRange(&least, &greatest), "to read stream priorities");
  return urgency == Urgency::kUrgent ? greatest : least;
}

using Event = std::unique_ptr<CUevent_st, void (*)(cudaEvent_t)>;

/// cudaStreamSynchronize spins, and would take a core from the ticks for as long as a batch runs.
Event make_blocking_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
             "to create an event");
  return {event, [](cudaEvent_t made) { ignore_release_error(cudaEventDestroy(made)); }};
}

class CudaStream final : public DeviceStream {
 public:
  CudaStream(Gpu& gpu, Urgency urgency) : gpu_(gpu), urgency_(urgency) {
    gpu_.select();
    if (urgency == Urgency::kBulk && !gpu_.deadline) done_ = make_blocking_event();
    check_cuda(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority_of(urgency)),
               "to create a stream");
  }

  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  ~CudaStream() override {
    if (stream_ == nullptr) return;
    ignore_release_error(cudaSetDevice(gpu_.number));
    ignore_release_error(gpu_.deadline ? poll() : cudaStreamSynchronize(stream_));
    if (stream_ != nullptr) ignore_release_error(cudaStreamDestroy(stream_));
  }

  void upload(void* device, const void* pinned, size_t bytes) override {
    gpu_.select();
    check_cuda(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream_),
               "to copy to the device");
  }

  void download(void* pinned, const void* device, size_t bytes) override {
    gpu_.select();
    check_cuda(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream_),
               "to copy from the device");
  }

  void launch(AnyStage any, const Count& count) override {
    gpu_.select();
    if (const auto* level = any.get<TraceLevel>()) {
      gpu_.trace(*level, count, stream_);
    } else if (any.is_tracing()) {
      check_cuda(launch_trace(any, count, gpu_.trace_blocks, stream_),
                 "to launch the trace kernel");
    } else {
      check_cuda(launch_stage(any, count, gpu_.multiprocessors, stream_), "to launch a kernel");
    }
  }

  void exclusive_scan(uint32_t* values, uint32_t count, Arena& scratch) override {
    const TakeScratch take = [&](size_t bytes) { return scratch.take<char>(bytes); };
    gpu_.select();
    check_cuda(launch_exclusive_scan(values, count, take, stream_), "to launch a scan");
  }

  void wait() override {
    gpu_.select();
    if (gpu_.deadline) {
      const cudaError_t status = poll();
      if (status == cudaErrorNotReady) throw GpuOverdue("a batch has passed its deadline");
      return check_cuda(status, "during a batch");
    }
    if (!done_) return check_cuda(cudaStreamSynchronize(stream_), "during a batch");
    check_cuda(cudaEventRecord(done_.get(), stream_), "during a batch");
    check_cuda(cudaEventSynchronize(done_.get()), "during a batch");
  }

 private:
  /// CUDA has no wait with a timeout. Past the deadline, this gives the stream up.
  [[nodiscard]] cudaError_t poll() {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (true) {
      const cudaError_t status = cudaStreamQuery(stream_);
      if (status != cudaErrorNotReady) return status;
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > gpu_.deadline || gpu_.overdue.any_runs()) break;
      // An urgent stream spins at first. A sleep adds at most an eighth to a long wait.
      if (urgency_ == Urgency::kBulk || waited > 1ms)
        std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 8, 20us, 10ms));
    }
    gpu_.overdue.add(std::exchange(stream_, nullptr));
    return cudaErrorNotReady;
  }

  Gpu& gpu_;
  Urgency urgency_;
  Event done_{nullptr, nullptr};  ///< For a bulk stream with no deadline.
  cudaStream_t stream_ = nullptr;
};

uint32_t resident_trace_blocks(int gpu) {
  (void)count_cuda_devices();
  select_gpu(gpu);
  uint32_t blocks = 0;
  check_cuda(count_resident_trace_blocks(blocks), "to load the kernels");
  return blocks;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int gpu, TraceLauncher trace, GpuDeadline deadline = {})
      : gpu_{gpu, std::move(trace), deadline} {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, gpu), "to describe the device");
    name_ = properties.name;
    gpu_.multiprocessors = properties.multiProcessorCount;
    gpu_.trace_blocks = resident_trace_blocks(gpu);
  }

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] MemoryBlock allocate(MemoryKind kind, size_t bytes) override {
    const bool is_pinned = kind == MemoryKind::kPinned;
    void* memory = nullptr;
    gpu_.select();
    check_cuda(is_pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes),
               is_pinned ? "to allocate pinned memory" : "to allocate device memory");
    return {static_cast<std::byte*>(memory), [is_pinned, gpu = gpu_.number](std::byte* block) {
              ignore_release_error(cudaSetDevice(gpu));
              ignore_release_error(is_pinned ? cudaFreeHost(block) : cudaFree(block));
            }};
  }

  [[nodiscard]] std::unique_ptr<DeviceStream> make_stream(Urgency urgency) override {
    return std::make_unique<CudaStream>(gpu_, urgency);
  }

  [[nodiscard]] bool is_stuck() override { return gpu_.overdue.any_runs(); }

 private:
  Gpu gpu_;
  std::string name_;
};

/// From a number such as 12080.
std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

[[noreturn]] void refuse_driver() {
  int driver = 0;
  (void)cudaDriverGetVersion(&driver);
  if (driver == 0) throw NoGpu(NoGpu::kNoDriver, "no NVIDIA driver was found (libcuda.so.1)");
  throw NoGpu(NoGpu::kOldDriver,
              "the NVIDIA driver supports CUDA " + cuda_version_text(driver) +
                  ", and this build needs CUDA " + cuda_version_text(CUDART_VERSION) +
                  (CUDART_VERSION / 1000 == 13 ? ": install driver 580 or later" : ""));
}

TraceLauncher trace_launcher_on(int gpu) {
  return [blocks = resident_trace_blocks(gpu)](const TraceLevel& stage, const Count& count,
                                               cudaStream_t stream) {
    check_cuda(launch_trace(AnyStage::of(stage), count, blocks, stream),
               "to launch the trace kernel");
  };
}

}  // namespace

uint32_t count_cuda_devices() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  ignore_release_error(status);
  if (status == cudaErrorInsufficientDriver) refuse_driver();
  if (status == cudaErrorNoDevice || (status == cudaSuccess && devices == 0))
    throw NoGpu(NoGpu::kNoDevice, "CUDA finds no device");
  check_cuda(status, "to find a device");
  return devices;
}

TraceLauncher make_trace_launcher() { return trace_launcher_on(0); }

std::unique_ptr<Device> make_cuda_device(TraceLauncher trace) {
  return std::make_unique<CudaDevice>(0, std::move(trace));
}

std::unique_ptr<Device> make_cuda_device_on(uint32_t gpu, GpuDeadline deadline) {
  const auto index = static_cast<int>(gpu);
  return std::make_unique<CudaDevice>(index, trace_launcher_on(index), deadline);
}

std::unique_ptr<Device> make_cuda_device() { return make_cuda_device_on(0); }

}  // namespace salvo
