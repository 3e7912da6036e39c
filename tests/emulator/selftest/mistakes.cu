// Makes the mistake that its argument names, and prints the statuses of the launch and the wait.
#undef NDEBUG
#include <cassert>
#include <string_view>

#include "tests/emulator/selftest/check.h"

namespace salvo::emulator {

__global__ void store(int* array, int index) { array[index] = 7; }

__global__ void fill_stack(int* array, int count) {
  int stack[8];
  for (int i = 0; i < count; ++i) stack[i] = array[i % 4];
  array[0] = stack[array[1] & 7];
}

__global__ void shuffle_half(int* array) {
  if (threadIdx.x < 16) array[0] = __shfl_sync(~0U, threadIdx.x, 20);
  __syncthreads();
}

__global__ void approximate(float* number) { *number = __sinf(*number); }

/// What nvcc makes of a product without -fmad=false.
__global__ void multiply_fusably(float* number) { asm("mul.f32 %0, %0, %0;" : "+f"(*number)); }

__device__ int twice(int x) { return 2 * x; }
__device__ int (*stored_function)(int) = twice;

__global__ void call_stored_function(int* array) {
  if (stored_function != nullptr) *array = stored_function(*array);
}

__global__ void assert_zero(int x) {
  printf("x is %d, half is %.1f, %s\n", x, x / 2.0, "so");
  assert(x == 0);
}

void use_destroyed_stream(int* array) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamDestroy(stream);
  store<<<1, 1, 0, stream>>>(array, 0);
}

void read_on_other_stream(int* array, bool waits) {
  cudaStream_t producer;
  cudaStream_t consumer;
  cudaEvent_t stored;
  int* pinned;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  cudaEventCreate(&stored);
  cudaMallocHost(&pinned, sizeof(int));
  store<<<1, 1, 0, producer>>>(array, 0);
  cudaEventRecord(stored, producer);
  if (waits) cudaStreamWaitEvent(consumer, stored);
  cudaMemcpyAsync(pinned, array, sizeof(int), cudaMemcpyDeviceToHost, consumer);
  cudaStreamSynchronize(consumer);
  std::puts(*pinned == 7 ? "fresh" : "stale");
}

void make_mistake(std::string_view what) {
  static int on_host;
  int* array = device_array<int>(4);
  if (what == "freed") cudaFree(array);
  if (what == "other-device") cudaSetDevice(1);
  if (what == "none" || what == "freed" || what == "other-device") store<<<1, 1>>>(array, 0);
  if (what == "past-end") store<<<1, 1>>>(array, 4);
  if (what == "before-start") store<<<1, 1>>>(array, -1);
  if (what == "host-pointer") store<<<1, 1>>>(&on_host, 0);
  if (what == "misaligned") {
    store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(array) + 2), 0);
  }
  if (what == "empty-grid") store<<<0, 1>>>(array, 0);
  if (what == "stack") fill_stack<<<1, 1>>>(array, 9);
  if (what == "shuffle") shuffle_half<<<1, 32>>>(array);
  if (what == "approximate") approximate<<<1, 1>>>(reinterpret_cast<float*>(array));
  if (what == "fusable") multiply_fusably<<<1, 1>>>(reinterpret_cast<float*>(array));
  if (what == "assert") assert_zero<<<1, 1>>>(3);
  if (what == "function-pointer") call_stored_function<<<1, 1>>>(array);
  if (what == "destroyed-stream") use_destroyed_stream(array);
  if (what == "no-wait" || what == "wait") read_on_other_stream(array, what == "wait");
}

}  // namespace salvo::emulator

int main(int argc, char** argv) {
  salvo::emulator::check(argc == 2);
  salvo::emulator::make_mistake(argv[1]);
  const cudaError_t launch = cudaGetLastError();
  const cudaError_t wait = cudaDeviceSynchronize();
  std::printf("launch %s, wait %s\n", cudaGetErrorName(launch), cudaGetErrorName(wait));
}
