#include "host/backends/cuda/upload.h"

#include <utility>

#include "host/span.h"

namespace salvo {

Upload::Upload(Device& device, size_t least_block_bytes)
    : device_(device),
      destination_([&device](size_t bytes) { return device.allocate(MemoryKind::kDevice, bytes); },
                   least_block_bytes) {}

Executor::Input<std::byte> Upload::reserve(size_t bytes) {
  const Arena::Place place = destination_.take_bytes(bytes);
  while (staging_.size() <= place.block) {
    const size_t capacity = destination_.blocks()[staging_.size()].capacity;
    staging_.push_back({device_.allocate(MemoryKind::kPinned, capacity)});
  }
  Staging& staging = staging_[place.block];
  staging.used = place.offset + bytes;
  return {staging.memory.get() + place.offset, destination_.address_of(place)};
}

std::byte* Upload::reserve_for(std::byte* destination, size_t bytes) {
  SALVO_ASSERT(bytes > 0 && bytes % sizeof(Chunk) == 0);
  const Executor::Input<std::byte> room = reserve(bytes);
  placements_.push_back({reinterpret_cast<Chunk*>(destination),
                         reinterpret_cast<const Chunk*>(room.for_stages), placed_chunks_});
  placed_chunks_ += static_cast<uint32_t>(bytes / sizeof(Chunk));
  return room.on_host;
}

void Upload::send(DeviceStream& stream) {
  const PlaceUploads place{put(span_of(placements_))};
  for (size_t index = 0; index < staging_.size(); ++index) {
    Staging& staging = staging_[index];
    if (staging.used == staging.sent) continue;
    stream.upload(destination_.address_of({index, staging.sent}),
                  staging.memory.get() + staging.sent, staging.used - staging.sent);
    staging.sent = staging.used;
  }
  if (placements_.empty()) return;
  placements_.clear();
  stream.launch(AnyStage::of(place), {std::exchange(placed_chunks_, 0)});
}

void Upload::reset() {
  destination_.reset();
  if (destination_.blocks().empty()) staging_.clear();
  for (Staging& staging : staging_) staging.sent = staging.used = 0;
  placements_.clear();
  placed_chunks_ = 0;
}

}  // namespace salvo
