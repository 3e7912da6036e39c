#include "host/backends/cuda/device_executor.h"

#include <algorithm>

namespace salvo {
namespace {

Arena arena_on(Device& device, MemoryKind kind, size_t least_block_bytes) {
  return {[&device, kind](size_t bytes) { return device.allocate(kind, bytes); },
          least_block_bytes};
}

}  // namespace

DeviceExecutor::DeviceExecutor(DeviceHeap& heap, Urgency urgency, const WorkSizes& sizes,
                               size_t least_block_bytes)
    : sizes_(sizes),
      upload_(heap.device(), least_block_bytes),
      packer_(heap, upload_),
      scratch_(arena_on(heap.device(), MemoryKind::kDevice, least_block_bytes)),
      pinned_(arena_on(heap.device(), MemoryKind::kPinned, least_block_bytes)),
      stream_(heap.device().make_stream(urgency)) {}

void DeviceExecutor::for_each(AnyStage stage, const Count& count) {
  SALVO_ASSERT(count.most > 0 && downloads_.empty());
  upload_.send(*stream_);
  stream_->launch(stage, count);
}

void DeviceExecutor::exclusive_scan(uint32_t* values, uint32_t count) {
  stream_->exclusive_scan(values, count, scratch_);
}

void DeviceExecutor::copy_bytes_out(void* host, const void* from, size_t bytes) {
  downloads_.push_back({host, static_cast<const std::byte*>(from), bytes});
}

/// Arrays that lie side by side come down in one copy, however many tasks they belong to.
void DeviceExecutor::queue_downloads() {
  std::ranges::sort(downloads_, std::less<>(), &Download::from);
  for (auto first = downloads_.begin(), end = first; first != downloads_.end(); first = end) {
    const std::byte* const begin = first->from;
    const auto offset_of = [&](const Download& download) {
      return reinterpret_cast<uintptr_t>(download.from) - reinterpret_cast<uintptr_t>(begin);
    };
    size_t bytes = first->bytes;
    for (++end; end != downloads_.end() && offset_of(*end) < bytes + kBlockAlignment &&
                scratch_.in_one_block(begin, end->from);
         ++end) {
      bytes = offset_of(*end) + end->bytes;
    }
    std::byte* const pinned = pinned_.take<std::byte>(bytes);
    stream_->download(pinned, begin, bytes);
    for (auto download = first; download != end; ++download) {
      download->pinned = pinned + offset_of(*download);
    }
  }
}

void DeviceExecutor::wait() {
  upload_.send(*stream_);
  queue_downloads();
  stream_->wait();
  for (const Download& download : downloads_) {
    std::memcpy(download.host, download.pinned, download.bytes);
  }
  downloads_.clear();
  pinned_.reset();
}

void DeviceExecutor::end_batch() {
  packer_.commit();
  upload_.reset();
  scratch_.reset();
}

}  // namespace salvo
