#include "host/threads/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace salvo {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t kStandardMode = 0x1f80;  // Round to nearest, with every trap masked.
std::uint64_t read_mode() { return _mm_getcsr(); }
void write_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t kStandardMode = 0;
std::uint64_t read_mode() {
  std::uint64_t mode = 0;
  __asm__ __volatile__("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_mode(std::uint64_t mode) { __asm__ __volatile__("msr fpcr, %0" : : "r"(mode)); }
#else
#error "Salvo knows the floating-point modes of x86-64 and AArch64 only"
#endif

}  // namespace

StandardFloatMode::StandardFloatMode() : saved_(read_mode()) { write_mode(kStandardMode); }

StandardFloatMode::~StandardFloatMode() { write_mode(saved_); }

}  // namespace salvo
