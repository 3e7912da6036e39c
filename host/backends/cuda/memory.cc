#include "host/backends/cuda/memory.h"

#include <algorithm>

namespace salvo {

MemoryArena::Place MemoryArena::take_bytes(size_t bytes) {
  size_t capacity = bytes;
  if (least_block_bytes_ != kBlockForEachArray) {
    // Large arrays start on a cache line. Small ones, of which a scene has thousands, pack closely.
    const size_t alignment = bytes >= 4096 ? kBlockAlignment : 16;
    size_t total = 0;
    for (size_t index = 0; index < blocks_.size(); ++index) {
      Block& block = blocks_[index];
      const size_t offset = (block.used + alignment - 1) & ~(alignment - 1);
      if (offset + bytes <= block.capacity) {
        block.used = offset + bytes;
        return {index, offset};
      }
      total += block.capacity;
    }
    capacity = std::max({bytes, least_block_bytes_, total / 2});
  }
  blocks_.push_back({device_->allocate(kind_, capacity), capacity, bytes});
  return {blocks_.size() - 1, 0};
}

void MemoryArena::reset() {
  if (least_block_bytes_ == kBlockForEachArray) blocks_.clear();
  for (Block& block : blocks_) block.used = 0;
}

Upload::Room<std::byte> Upload::reserve_bytes(size_t bytes) {
  const MemoryArena::Place place = destination_.take_bytes(bytes);
  while (staging_.size() <= place.block) {
    const size_t capacity = destination_.blocks()[staging_.size()].capacity;
    staging_.push_back(device_->allocate(MemoryKind::kPinned, capacity));
  }
  return {staging_[place.block].get() + place.offset, destination_.address_of(place)};
}

void Upload::send(DeviceStream& stream) const {
  for (size_t index = 0; index < staging_.size(); ++index) {
    const MemoryArena::Block& block = destination_.blocks()[index];
    if (block.used > 0) stream.upload(block.memory.get(), staging_[index].get(), block.used);
  }
}

void Upload::make_resident() {
  const std::unique_ptr<DeviceStream> stream = device_->make_stream();
  send(*stream);
  stream->wait();
  staging_.clear();
}

void Upload::reset() {
  destination_.reset();
  if (destination_.blocks().empty()) staging_.clear();
}

}  // namespace salvo
