#include "service/rpc/memory_watch.h"

#include <fmt/format.h>
#include <malloc.h>

#include "host/budget/machine_memory.h"

namespace salvo {
namespace {

constexpr size_t kLeastUsableBytes = size_t{16} << 20U;
constexpr size_t kSpareArrivingBytes = size_t{32} << 20U;
/// With TLS.
constexpr size_t kBytesPerConnection = size_t{64} << 10U;

}  // namespace

MemoryShares::MemoryShares(const Limits& limits, size_t resident) {
  if (limits.memory_bytes < resident + kLeastUsableBytes) {
    throw std::runtime_error(
        fmt::format("the limit of {} bytes of memory is too low: the server needs {} to start",
                    limits.memory_bytes, resident + kLeastUsableBytes));
  }
  const size_t usable = limits.memory_bytes - resident;
  arriving_bytes =
      std::min(usable / 4,
               std::max(limits.request_memory_bytes, limits.message_bytes) + kSpareArrivingBytes);
  reserved_bytes = usable - usable / 8 - arriving_bytes;
  unauthenticated_connections = std::max<size_t>(usable / 16 / kBytesPerConnection, 64);
}

void MemoryWatch::check() {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  const size_t resident = resident_bytes();
  least_resident_ = std::min(least_resident_, resident);
  if (now >= next_count_ || resident - least_resident_ > arriving_bytes_ / 16) {
    // The count includes uploads that were given up, so it must be borne out.
    const size_t most = resident > arriving_bytes_ ? arriving_bytes_ : SIZE_MAX;
    for (size_t closed = connections_.limit_arriving_bytes(most); closed > 0; --closed) {
      if (observer_ != nullptr) observer_->connection_closed(Closing::kTooMuchArriving);
    }
    budget_.evict_expired();
    least_resident_ = resident;
    next_count_ = now + 1s;
  }
  // What one thread has freed is of no use to another until the system has it back.
  if (resident > budget_.limit_bytes() / 8 * 5 && now >= next_release_) {
    malloc_trim(0);
    next_release_ = Clock::now() + std::max<Clock::duration>(20 * (Clock::now() - now), 50ms);
  }
}

}  // namespace salvo
