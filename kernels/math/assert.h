// SALVO_ASSERT states an invariant. It is checked in Debug and address-sanitized builds, on the
// host and on the device. Input is validated at the service's boundary, and never by this.
#pragma once

#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__)
#define SALVO_ASSERT(condition) static_cast<void>(false && (condition))
#elif defined(__CUDA_ARCH__)
#include <cassert>
#define SALVO_ASSERT(condition) assert(condition)
#else
#include <cstdio>
#include <cstdlib>
#define SALVO_ASSERT(condition)                                                                \
  ((condition) ? static_cast<void>(0)                                                          \
               : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), \
                  std::abort()))
#endif
