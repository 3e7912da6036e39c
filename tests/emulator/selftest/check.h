// Helpers for the programs that test the emulator. GoogleTest would double their time in nvcc.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <source_location>
#include <vector>

namespace salvo::emulator {

inline void check(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: the check failed\n", where.file_name(), where.line());
  std::_Exit(1);
}

inline void check_cuda(cudaError_t status,
                       std::source_location where = std::source_location::current()) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorName(status));
  check(status == cudaSuccess, where);
}

inline void report_success() { std::puts("all checks passed"); }

template <class T>
std::vector<T> random_values(size_t count, uint64_t mask = ~uint64_t{0}) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() & mask);
  return values;
}

/// It lives until the process ends.
template <class T>
T* device_array(size_t count) {
  T* array = nullptr;
  check_cuda(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

template <class T>
T* upload(const std::vector<T>& host) {
  T* array = device_array<T>(host.size());
  check_cuda(cudaMemcpy(array, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

template <class T>
std::vector<T> download(const T* array, size_t count) {
  std::vector<T> host(count);
  check_cuda(cudaMemcpy(host.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

}  // namespace salvo::emulator
