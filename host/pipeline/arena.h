#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace salvo {

/// Every block starts at a multiple of this.
inline constexpr size_t kBlockAlignment = 256;

/// Memory of the host or of a device, which frees itself.
using MemoryBlock = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// For `least_block_bytes`: each array gets a block of its own exact size, which is never reused.
/// That is slow, but lets a sanitizer see an access past an array's end.
inline constexpr size_t kBlockForEachArray = 0;

/// A stack of uninitialised arrays in a few large blocks. It grows by adding a block, so addresses
/// stay valid, and it keeps its blocks, so a batch like the last allocates nothing.
class Arena {
 public:
  using Allocate = std::function<MemoryBlock(size_t bytes)>;

  struct Block {
    MemoryBlock memory;
    size_t capacity;
  };

  struct Place {
    size_t block = 0;
    size_t offset = 0;
  };

  Arena(Allocate allocate, size_t least_block_bytes)
      : allocate_(std::move(allocate)), least_block_bytes_(least_block_bytes) {}

  [[nodiscard]] Place take_bytes(size_t bytes);

  /// Null for no items.
  template <class T>
  [[nodiscard]] T* take(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return count == 0 ? nullptr : reinterpret_cast<T*>(address_of(take_bytes(count * sizeof(T))));
  }

  [[nodiscard]] std::byte* address_of(Place place) const {
    return blocks_[place.block].memory.get() + place.offset;
  }

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] bool in_one_block(const std::byte* first, const std::byte* last) const;

  /// Where the next array will go.
  [[nodiscard]] Place top() const { return top_; }
  /// Takes back all that was handed out since `top` was called.
  void rewind(Place top);
  /// Takes back everything, and frees the blocks if they hold more than `max_kept_bytes`.
  void reset(size_t max_kept_bytes = ~size_t{0});

 private:
  Allocate allocate_;
  size_t least_block_bytes_;
  std::vector<Block> blocks_;
  size_t total_bytes_ = 0;
  Place top_;
};

}  // namespace salvo
