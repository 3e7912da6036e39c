#include "service/rpc/memory_budget.h"

#include <fmt/core.h>

#include "service/engine/request_error.h"

namespace salvo {
namespace {

constexpr size_t kUsualTickMemoryBytes = size_t{8} << 20U;

[[noreturn]] void refuse_as_busy(size_t limit_bytes) {
  throw RequestError(Code::kResourceExhausted,
                     fmt::format("the requests in hand leave no room for this one in the limit of "
                                 "{} bytes of request memory: try again, or on another server",
                                 limit_bytes));
}

}  // namespace

void Reservation::grow_to(size_t bytes) {
  if (bytes <= bytes_) return;
  const size_t limit = budget_.limit_bytes_;
  const size_t ceiling = is_tick_ && bytes <= kUsualTickMemoryBytes ? limit : limit - limit / 8;
  if (bytes > ceiling) {
    throw RequestError(Code::kResourceExhausted,
                       fmt::format("the request would take about {} bytes, and the limit of {} "
                                   "bytes of request memory lets it have {}: split it",
                                   bytes, limit, ceiling));
  }
  const size_t more = bytes - bytes_;
  size_t used = budget_.used_bytes_;
  do {
    if (used + more > ceiling) refuse_as_busy(limit);
  } while (!budget_.used_bytes_.compare_exchange_weak(used, used + more));
  bytes_ = bytes;
}

void Reservation::join_queue(size_t bytes) {
  const bool is_usual_tick = is_tick_ && bytes <= kUsualTickMemoryBytes / 4;
  if (!is_usual_tick && budget_.used_bytes_ > budget_.limit_bytes_ / 2)
    refuse_as_busy(budget_.limit_bytes_);
  grow_to(bytes);
}

void Reservation::settle(size_t bytes) {
  budget_.used_bytes_ +=
      bytes - bytes_;  // Unsigned wraparound makes this a subtraction when shrinking.
  bytes_ = bytes;
}

}  // namespace salvo
