// Device code against the same code on the host.
#include <cmath>
#include <cstring>

#include "tests/emulator/selftest/check.h"

namespace salvo::emulator {

struct Hash {
  __host__ __device__ void add(uint64_t bits) {
    value = (value ^ bits) * 0x9e3779b97f4a7c15ULL;
    value ^= value >> 29;
  }

  template <class... Integers>
  __host__ __device__ void add_integers(Integers... numbers) {
    (add(static_cast<uint64_t>(numbers)), ...);
  }

  /// All NaNs are alike, because a GPU's differ from the host's.
  template <class Float>
  __host__ __device__ void add_float(Float number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof number);
    add(number != number ? 1 : bits);
  }

  template <class... Floats>
  __host__ __device__ void add_floats(Floats... numbers) {
    (add_float(numbers), ...);
  }

  uint64_t value = 0;
};

__host__ __device__ float float_from_bits(uint32_t bits) {
  float number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

__host__ __device__ void add_floating_point(uint64_t seed, Hash& hash) {
  const uint32_t u = seed;
  const float any = float_from_bits(u);  // Subnormals, infinities and NaN too.
  const float other = float_from_bits(seed >> 32);
  const float a = static_cast<int32_t>(u) * 1e-6F;
  const float b = (static_cast<int32_t>(seed >> 32) >> (u & 31)) * 0.37F;
  const double d = static_cast<double>(static_cast<int64_t>(seed)) / 977;
  hash.add_floats(any + other, any * other, any / other, 1 / any, sqrtf(any), fabsf(any));
  hash.add_floats(fmaf(a, b, -(a * b)), a * b + a, copysignf(a, other));
  hash.add_floats(floorf(a), ceilf(a), truncf(a), rintf(a), roundf(a));
  hash.add_floats(static_cast<float>(d), static_cast<float>(u), static_cast<float>(seed));
  hash.add_floats(d * any, d / other, sqrt(fabs(d)), fma(d, d, double{a}), floor(d / 3));
  hash.add_integers(any < other, !(any >= other), std::isfinite(any));
  hash.add_integers(static_cast<int>(a), static_cast<int64_t>(d), static_cast<uint32_t>(fabsf(a)));
}

__host__ __device__ void add_integer_arithmetic(uint64_t seed, Hash& hash) {
  const uint32_t u = seed;
  const uint32_t v = seed >> 32;
  const int32_t s = u;
  const int32_t t = static_cast<int32_t>(v) >> (u & 31);
  hash.add_integers(s / (t | 2), s % (t | 2), u / (v | 1), seed % (u | 1));
  hash.add_integers(static_cast<int64_t>(seed) / 7, s / 7, u % 10);
  hash.add_integers(uint64_t{u} * v, int64_t{s} * t);
  hash.add_integers(static_cast<unsigned __int128>(seed) * ~seed >> 64);
  hash.add_integers(u << (v & 31) | u >> (-v & 31), u >> 8 & 0x7ff);
  hash.add_integers(static_cast<int8_t>(u), static_cast<int16_t>(v) >> 3);
  hash.add_integers(static_cast<int32_t>(u << 7) >> 20, s < t ? s : t, u > v ? u : v);
  hash.add_integers((__int128{seed} * 12345 + (__int128{s} << 70) - t) >> 60);
}

struct Triple {
  float x;
  int16_t y;
  double z;
};

__noinline__ __host__ __device__ Triple pass_by_value(Triple triple, int* calls) {
  ++*calls;
  return {triple.x * 3, static_cast<int16_t>(triple.y / 5), triple.z + triple.x};
}

__host__ __device__ void add_calls(uint64_t seed, Hash& hash) {
  int calls = 0;
  const Triple start{static_cast<float>(seed % 1000), static_cast<int16_t>(seed), seed / 977.0};
  const Triple end = pass_by_value(pass_by_value(start, &calls), &calls);
  hash.add_floats(end.x, end.z);
  hash.add_integers(end.y, calls);
}

/// A BVH traversal's shape: divergent loops over a local stack.
__host__ __device__ void add_control_flow(uint64_t seed, Hash& hash) {
  uint32_t stack[24];
  stack[0] = seed >> 32 & 1023;
  for (uint32_t top = 1; top > 0;) {
    uint32_t node = stack[--top];
    for (; node > 40; node /= 2) {
      if (node % 2 == 1) stack[top++] = node / 3;
    }
    switch (node % 9) {
      case 0:
        hash.add(node * 3);
        break;
      case 1:
        hash.add_float(sqrtf(node));
        break;
      case 2:
        continue;
      case 3:
        hash.value += seed;
        [[fallthrough]];
      case 4:
        hash.add(~node);
        break;
      case 5:
        hash.value ^= seed;
        break;
      case 6:
        if (node == 33) return;
        break;
      default:
        hash.add(top);
    }
  }
}

__host__ __device__ uint64_t hash_of_results(uint64_t seed) {
  Hash hash;
  add_floating_point(seed, hash);
  add_integer_arithmetic(seed, hash);
  add_calls(seed, hash);
  add_control_flow(seed, hash);
  return hash.value;
}

__device__ uint32_t next_seed;

/// Persistent warps, which fetch their work.
__global__ void hash_all(const uint64_t* seeds, uint64_t* hashes, uint32_t count) {
  const uint32_t lane = threadIdx.x % 32;
  while (true) {
    const uint32_t first = __shfl_sync(~0U, lane == 0 ? atomicAdd(&next_seed, 32) : 0, 0);
    if (first >= count) return;
    if (first + lane < count) hashes[first + lane] = hash_of_results(seeds[first + lane]);
  }
}

}  // namespace salvo::emulator

int main() {
  using namespace salvo::emulator;
  constexpr uint32_t kCount = 20001;
  const auto seeds = random_values<uint64_t>(kCount);
  uint64_t* hashes = device_array<uint64_t>(kCount);
  hash_all<<<3, 96>>>(upload(seeds), hashes, kCount);
  const std::vector<uint64_t> got = download(hashes, kCount);
  for (uint32_t i = 0; i < kCount; ++i) check(got[i] == hash_of_results(seeds[i]));
  report_success();
}
