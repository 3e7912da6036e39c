// A device made of the host's memory and loops, so that sanitizers can watch the whole pipeline.
#pragma once

#include <array>
#include <atomic>
#include <thread>

#include "host/backends/cuda/device.h"

namespace salvo {

/// What a host device was asked to do.
struct DeviceLedger {
  std::atomic<size_t> allocations = 0;
  std::atomic<size_t> live_bytes = 0;
  std::atomic<size_t> uploaded_bytes = 0;
  std::atomic<size_t> downloaded_bytes = 0;
  std::array<std::atomic<size_t>, AllStages::kSize> launches{};

  std::atomic<size_t> waits = 0;
  std::atomic<size_t> urgent_launches = 0;
  std::atomic<size_t> frees = 0;
  std::atomic<size_t> frees_by_creator = 0;  ///< On the thread that made the ledger.
  std::thread::id creator = std::this_thread::get_id();
  std::atomic<size_t> calls = 0;
  size_t failing_call = 0;              ///< This call throws, counting from 1.
  size_t most_filled_bytes = SIZE_MAX;  ///< How much of a new block is filled with garbage.

  [[nodiscard]] size_t all_launches() const {
    size_t total = 0;
    for (const std::atomic<size_t>& count : launches) total += count;
    return total;
  }

  template <class Stage>
  [[nodiscard]] size_t launches_of() const {
    return launches[AllStages::kIndexOf<Stage>];
  }
};

/// Like a GPU, it puts work off until it is waited for, leaves new memory dirty, and runs indices
/// out of order. The ledger must outlive it.
[[nodiscard]] std::unique_ptr<Device> make_host_device(DeviceLedger& ledger);

}  // namespace salvo
