#include "host/pipeline/arena.h"

#include <algorithm>

namespace salvo {

Arena::Place Arena::take_bytes(size_t bytes) {
  // Large arrays start on a GPU's cache line. Small ones, of which a scene has hundreds, pack
  // closely.
  const size_t alignment = bytes >= 4096 ? kBlockAlignment : 16;
  Place place{top_.block, (top_.offset + alignment - 1) & ~(alignment - 1)};
  while (place.block < blocks_.size() && place.offset + bytes > blocks_[place.block].capacity) {
    place = {place.block + 1, 0};
  }
  if (place.block == blocks_.size()) {
    const size_t capacity = least_block_bytes_ == kBlockForEachArray
                                ? bytes
                                : std::max({bytes, least_block_bytes_, total_bytes_ / 2});
    blocks_.push_back({allocate_(capacity), capacity});
    total_bytes_ += capacity;
  }
  top_ = {place.block, place.offset + bytes};
  return place;
}

bool Arena::in_one_block(const std::byte* first, const std::byte* last) const {
  return std::ranges::any_of(blocks_, [&](const Block& block) {
    const std::less_equal<> is_no_later;
    return is_no_later(block.memory.get(), first) &&
           is_no_later(last, block.memory.get() + block.capacity - 1);
  });
}

void Arena::rewind(Place top) {
  if (least_block_bytes_ != kBlockForEachArray) top_ = top;
}

void Arena::reset(size_t max_kept_bytes) {
  top_ = {};
  if (least_block_bytes_ != kBlockForEachArray && total_bytes_ <= max_kept_bytes) return;
  blocks_.clear();
  total_bytes_ = 0;
}

}  // namespace salvo
