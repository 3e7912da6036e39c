// Thrust and CUB against the standard library. Each algorithm costs seconds in nvcc, so there is
// one for each way in which their threads cooperate.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>

#include "tests/emulator/selftest/check.h"

namespace salvo::emulator {

struct IsOdd {
  __host__ __device__ bool operator()(uint32_t x) const { return x % 2 == 1; }
};

void check_algorithms(int count, cudaStream_t stream) {
  const auto policy = thrust::cuda::par_nosync.on(stream);
  const auto values = random_values<uint32_t>(count);
  const uint32_t* in = upload(values);
  uint32_t* out = device_array<uint32_t>(count);
  std::vector<uint32_t> expected(count);

  check(thrust::reduce(policy, in, in + count) == std::reduce(values.begin(), values.end()));

  thrust::exclusive_scan(policy, in, in + count, out, 5U);
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), 5U);
  check(download(out, count) == expected);

  const uint32_t* end = thrust::copy_if(policy, in, in + count, out, IsOdd{});
  expected.erase(std::ranges::copy_if(values, expected.begin(), IsOdd{}).out, expected.end());
  check(download(out, end - out) == expected);

  size_t bytes = 0;
  check_cuda(cub::DeviceRadixSort::SortKeys(nullptr, bytes, in, out, count, 0, 16));
  check_cuda(
      cub::DeviceRadixSort::SortKeys(device_array<char>(bytes), bytes, in, out, count, 0, 16));
  expected = values;
  std::ranges::stable_sort(expected, {}, [](uint32_t key) { return key & 0xffff; });
  check(download(out, count) == expected);
}

}  // namespace salvo::emulator

int main() {
  using namespace salvo::emulator;
  cudaStream_t stream;
  check_cuda(cudaStreamCreate(&stream));
  for (const int count : {1, 1000, 30001}) check_algorithms(count, stream);
  report_success();
}
