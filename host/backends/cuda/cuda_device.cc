#include "host/backends/cuda/cuda_device.h"

#include "host/backends/cuda/cuda_check.h"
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

/// What sizes the launches on one GPU.
struct LaunchSizes {
  uint32_t multiprocessors = 0;
  uint32_t trace_blocks = 0;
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
  CudaStream(Device& device, int gpu, Urgency urgency, LaunchSizes sizes,
             const TraceLauncher& trace)
      : scan_scratch_(
            [&device](size_t bytes) { return device.allocate(MemoryKind::kDevice, bytes); },
            kScanScratchBytes),
        gpu_(gpu),
        sizes_(sizes),
        trace_(&trace) {
    select_gpu(gpu_);
    if (urgency == Urgency::kBulk) done_ = make_blocking_event();
    check_cuda(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority_of(urgency)),
               "to create a stream");
  }

  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  ~CudaStream() override {
    ignore_release_error(cudaSetDevice(gpu_));
    ignore_release_error(cudaStreamSynchronize(stream_));
    ignore_release_error(cudaStreamDestroy(stream_));
  }

  void upload(void* device, const void* pinned, size_t bytes) override {
    select_gpu(gpu_);
    check_cuda(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream_),
               "to copy to the device");
  }

  void download(void* pinned, const void* device, size_t bytes) override {
    select_gpu(gpu_);
    check_cuda(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream_),
               "to copy from the device");
  }

  void launch(AnyStage any, const Count& count) override {
    select_gpu(gpu_);
    if (const auto* level = any.get<TraceLevel>()) {
      (*trace_)(*level, count, stream_);
    } else if (any.is_tracing()) {
      check_cuda(launch_trace(any, count, sizes_.trace_blocks, stream_),
                 "to launch the trace kernel");
    } else {
      check_cuda(launch_stage(any, count, sizes_.multiprocessors, stream_), "to launch a kernel");
    }
  }

  void exclusive_scan(uint32_t* values, uint32_t count) override {
    scan_scratch_.reset();  // The stream ends the last scan before it begins this one.
    const TakeScratch take = [this](size_t bytes) { return scan_scratch_.take<char>(bytes); };
    select_gpu(gpu_);
    check_cuda(launch_exclusive_scan(values, count, take, stream_), "to launch a scan");
  }

  void wait() override {
    select_gpu(gpu_);
    if (!done_) return check_cuda(cudaStreamSynchronize(stream_), "during a batch");
    check_cuda(cudaEventRecord(done_.get(), stream_), "during a batch");
    check_cuda(cudaEventSynchronize(done_.get()), "during a batch");
  }

 private:
  static constexpr size_t kScanScratchBytes = 65536;

  Arena scan_scratch_;
  int gpu_;
  LaunchSizes sizes_;
  const TraceLauncher* trace_;
  Event done_{nullptr, nullptr};  ///< Null for an urgent stream.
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
  CudaDevice(int gpu, TraceLauncher trace) : gpu_(gpu), trace_(std::move(trace)) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, gpu), "to describe the device");
    name_ = properties.name;
    sizes_ = {static_cast<uint32_t>(properties.multiProcessorCount), resident_trace_blocks(gpu)};
  }

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] MemoryBlock allocate(MemoryKind kind, size_t bytes) override {
    const bool is_pinned = kind == MemoryKind::kPinned;
    void* memory = nullptr;
    select_gpu(gpu_);
    check_cuda(is_pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes),
               is_pinned ? "to allocate pinned memory" : "to allocate device memory");
    return {static_cast<std::byte*>(memory), [is_pinned, gpu = gpu_](std::byte* block) {
              ignore_release_error(cudaSetDevice(gpu));
              ignore_release_error(is_pinned ? cudaFreeHost(block) : cudaFree(block));
            }};
  }

  [[nodiscard]] std::unique_ptr<DeviceStream> make_stream(Urgency urgency) override {
    return std::make_unique<CudaStream>(*this, gpu_, urgency, sizes_, trace_);
  }

 private:
  int gpu_;
  std::string name_;
  LaunchSizes sizes_;
  TraceLauncher trace_;
};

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
  check_cuda(cudaGetDeviceCount(&devices), "to find a device");
  if (devices == 0) check_cuda(cudaErrorNoDevice, "to find a device");
  return devices;
}

TraceLauncher make_trace_launcher() { return trace_launcher_on(0); }

std::unique_ptr<Device> make_cuda_device(TraceLauncher trace) {
  return std::make_unique<CudaDevice>(0, std::move(trace));
}

std::unique_ptr<Device> make_cuda_device_on(uint32_t gpu) {
  const auto index = static_cast<int>(gpu);
  return std::make_unique<CudaDevice>(index, trace_launcher_on(index));
}

std::unique_ptr<Device> make_cuda_device() { return make_cuda_device_on(0); }

}  // namespace salvo
