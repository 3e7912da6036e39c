// Intrinsics, warp operations and cooperative groups against answers worked by hand.
#undef NDEBUG
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cassert>
#include <cuda/atomic>

#include "tests/emulator/selftest/check.h"

namespace salvo::emulator {

namespace cg = cooperative_groups;

struct __attribute__((packed)) Packed {
  char tag;
  const int* pointer;
};

__device__ const int kTable[3] = {7, 8, 9};
__device__ Packed packed = {1, kTable + 1};
__constant__ uint32_t kPrimes[4] = {2, 3, 5, 7};

/// a = 0x80f17f36 and b = 0x7f0281f5 are arguments, so that the compiler cannot work these out.
__global__ void check_scalars(uint32_t a, uint32_t b, const int* global) {
  assert(__fns(a, 0, 3) == 4 && __fns(a, 30, -2) == 22 && __fns(a, 1, 0) == 1);
  assert(__fns(a, 0, 0) == ~0U && __fns(a, 24, 2) == ~0U);
  assert(__vabsdiffu4(a, b) == 0x01ef02bf && __vabsdiffs4(a, b) == 0xff11fe41);
  assert(__vsadu4(a, b) == 0x01 + 0xef + 0x02 + 0xbf && __vsadu2(a, b) == 0x01ef + 0x02bf);
  assert(__vmaxu4(a, b) == 0x80f181f5 && __vmaxs4(a, b) == 0x7f027f36);
  assert(__usad(a, b, 1) == a - b + 1 && __sad(a, b, 1) == b - a + 1);
  assert(__dp4a(a, b, 1U) == 0x80 * 0x7f + 0xf1 * 0x02 + 0x7f * 0x81 + 0x36 * 0xf5 + 1);
  assert(__dp2a_hi(static_cast<int>(a), static_cast<int>(b), 1) ==
         0x7f36 * 0x02 + static_cast<int16_t>(0x80f1) * 0x7f + 1);
  assert(__byte_perm(a, b, 0x7405) == 0x7ff53681 && __brev(a) == 0x6cfe8f01);
  assert(__popc(a) == 17 && __clz(a) == 0 && __clz(b) == 1 && __ffs(a) == 2);
  assert(__fadd_rd(1, 1e-20F * b / a) == 1 && __fadd_ru(1, 1e-20F * b / a) == 1 + 0x1p-23F);
  assert(*packed.pointer == 8 && __isGlobal(global) && !__isGridConstant(global));
}

/// For a block of 16 x 4 threads.
__global__ void check_block(int* total) {
  extern __shared__ uint32_t staged[];
  const uint32_t i = threadIdx.x + threadIdx.y * blockDim.x;
  const uint32_t lane = i % 32;
  staged[i] = i * kPrimes[i % 4];
  assert(__syncthreads_count(i % 2) == 32);
  assert(staged[63 - i] == (63 - i) * (0x2357 >> 4 * (i % 4) & 15));
  assert(__ballot_sync(~0U, lane % 3 == 0) == 0x49249249);
  assert(__shfl_xor_sync(~0U, i, 5) == (i ^ 5));
  assert(__shfl_down_sync(~0U, i, 3, 8) == (i % 8 < 5 ? i + 3 : i));
  assert(__match_any_sync(~0U, lane / 4) == 15U << lane / 4 * 4);
  for (uint32_t n = 0; n < lane; ++n) atomicAdd(total, 1);
  assert(__activemask() == ~0U);  // The lanes have reconverged.
}

__global__ void check_groups(int* results) {
  using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const int i = threadIdx.x;
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  assert(cg::reduce(tile, i, cg::plus<int>()) == i / 8 * 64 + 28);
  if (i % 3 == 0) {
    const auto group = cg::coalesced_threads();
    assert(group.size() == 11 && group.shfl(i, 2) == 6);
  }
  if (i % 2 == 1) {  // The two arms shuffle and vote with each other.
    Atomic(results[0]).fetch_add(1);
    assert(__shfl_sync(~0U, 2 * i, 4) == 104 && __ballot_sync(~0U, i < 3) == 6);
  } else {
    assert(__shfl_sync(~0U, i + 100, 3) == 6 && __ballot_sync(~0U, i == 2) == 6);
    Atomic(results[1]).fetch_max(i);
  }
}

__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ __noinline__ int square(int x) { return x * x; }

/// Under -G, Thrust and cuda::atomic_ref call through pointers like this.
__global__ void check_function_pointers() {
  const bool is_odd = threadIdx.x % 2 == 1;
  int (*volatile function)(int) = is_odd ? twice : square;
  assert(function(5) == (is_odd ? 10 : 25));
}

__global__ void check_local_addresses() {
  uint64_t own = 0;
  uint64_t converted = 0;
  asm volatile(
      "{ .local .b32 word; mov.u64 %0, word; cvta.local.u64 %1, %0; cvta.to.local.u64 %1, %1; }"
      : "=l"(own), "=l"(converted));
  assert(own == converted);
}

__global__ void read_unwritten(int* out, int index) {
  volatile int stack[8];
  out[blockIdx.x] = stack[index];
  stack[index] = 1;
}

}  // namespace salvo::emulator

int main() {
  using namespace salvo::emulator;
  int* results = upload(std::vector{0, 0, 0});
  check_scalars<<<1, 1>>>(0x80f17f36, 0x7f0281f5, results);
  check_groups<<<1, 32>>>(results);
  check_block<<<1, dim3(16, 4), 64 * sizeof(uint32_t)>>>(results + 2);
  check_function_pointers<<<1, 32>>>();
  check_local_addresses<<<1, 1>>>();
  check_cuda(cudaGetLastError());
  check(download(results, 3) == std::vector{16, 30, 31 * 32});
  read_unwritten<<<2, 1>>>(results, 3);
  check(download(results, 2) == std::vector<int>(2, 0xa5a5a5a5));
  report_success();
}
