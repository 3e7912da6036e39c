// The runtime's calls against their documentation. It needs --devices 2 --memory 16.
#include <semaphore>
#include <thread>

#include "tests/emulator/selftest/check.h"

namespace salvo::emulator {

__device__ int device_variable = 5;

__global__ void store(int* place, int value) { *place = value; }
__global__ void store_at_exit(int* place, int value) { *place = value; }

/// A kernel can be compiled and run while statics are destroyed.
struct LaunchAtExit {
  ~LaunchAtExit() {
    int* place = device_array<int>(1);
    store_at_exit<<<1, 1>>>(place, 3);
    check(download(place, 1)[0] == 3);
    check_cuda(cudaFree(place));
    report_success();
  }
} launch_at_exit;

cudaStream_t new_stream() {
  cudaStream_t stream;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// Reads without waiting for any other stream.
int peek(const int* place) {
  int value;
  check_cuda(cudaMemcpyAsync(&value, place, sizeof value, cudaMemcpyDeviceToHost, new_stream()));
  return value;
}

void check_that_a_host_function_holds_only_its_stream() {
  static std::binary_semaphore entered(0);
  static std::binary_semaphore may_leave(0);
  const auto hold = [](void*) {
    entered.release();
    may_leave.acquire();
  };
  const cudaStream_t held = new_stream();
  const cudaStream_t other = new_stream();
  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaLaunchHostFunc(held, hold, nullptr);
  cudaEventRecord(event, held);
  entered.acquire();

  int* place = device_array<int>(1);
  store<<<1, 1, 0, other>>>(place, 4);
  while (cudaStreamQuery(other) == cudaErrorNotReady) std::this_thread::yield();
  check(peek(place) == 4);
  check(cudaStreamQuery(held) == cudaErrorNotReady && cudaEventQuery(event) == cudaErrorNotReady);
  check_cuda(cudaGetLastError());

  may_leave.release();
  check_cuda(cudaEventSynchronize(event));
  float ms;
  check(cudaEventElapsedTime(&ms, event, event) == cudaErrorInvalidResourceHandle);
  cudaEventDestroy(event);
}

void check_which_copies_wait() {
  int* uploaded = upload(std::vector{1});
  int* copied = device_array<int>(1);
  check(peek(uploaded) != 1);
  cudaMemcpy(copied, uploaded, sizeof(int), cudaMemcpyDeviceToDevice);
  check(peek(copied) != 1 && download(copied, 1)[0] == 1);

  int* pinned;
  check(cudaMallocHost(&pinned, SIZE_MAX) == cudaErrorMemoryAllocation);
  check_cuda(cudaMallocHost(&pinned, 2 * sizeof(int)));
  cudaMemset(pinned, 0, sizeof(int));
  check(pinned[0] == 0);
  cudaMemcpyAsync(pinned + 1, pinned, sizeof(int), cudaMemcpyHostToHost, new_stream());
  check(pinned[1] == 0);
}

void check_that_memory_freed_on_a_stream_is_reused() {
  for (int mebibytes = 0; mebibytes < 40; ++mebibytes) {
    void* block;
    check_cuda(cudaMallocAsync(&block, 1 << 20, nullptr));
    check_cuda(cudaFreeAsync(block, nullptr));
  }
}

void check_that_devices_are_separate() {
  int value = 6;
  int* place = device_array<int>(1);
  cudaEvent_t event;
  cudaEventCreate(&event);
  check_cuda(cudaMemcpyToSymbol(device_variable, &value, sizeof value));
  store<<<1, 1>>>(place, 1);

  check_cuda(cudaSetDevice(1));
  check_cuda(cudaFree(place));
  check_cuda(cudaMemcpyFromSymbolAsync(&value, device_variable, sizeof value, 0,
                                       cudaMemcpyDeviceToHost, new_stream()));
  check(value == 5 && cudaEventRecord(event) == cudaErrorInvalidResourceHandle);

  cudaSetDevice(0);
  cudaEventDestroy(event);
  check_cuda(cudaDeviceSynchronize());
}

}  // namespace salvo::emulator

int main() {
  using namespace salvo::emulator;
  check_that_a_host_function_holds_only_its_stream();
  check_which_copies_wait();
  check_that_memory_freed_on_a_stream_is_reused();
  check_that_devices_are_separate();
}
