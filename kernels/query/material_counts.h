#pragma once

#include "kernels/geometry/mesh.h"

namespace salvo {

/// A short list of materials, each some number of times. Adding fails when it is full.
template <uint32_t kCapacity>
class MaterialCounts {
 public:
  struct Run {
    MaterialKey material;
    uint32_t count;
  };

  [[nodiscard]] SALVO_HD Span<const Run> runs() const { return {runs_, size_}; }
  [[nodiscard]] SALVO_HD uint32_t total() const { return total_; }

  [[nodiscard]] SALVO_HD bool add(MaterialKey material, uint32_t count) {
    if (size_ == 0 || runs_[size_ - 1].material != material) {
      if (size_ == kCapacity) return false;
      runs_[size_++] = {material, 0};
    }
    runs_[size_ - 1].count += count;
    total_ += count;
    return true;
  }

  [[nodiscard]] SALVO_HD bool has(MaterialKey material) const { return last_of(material) != kNone; }

  /// Takes out the last of this material, or else the last of all. There must be one.
  SALVO_HD void remove(MaterialKey material) {
    SALVO_ASSERT(total_ > 0);
    const uint32_t own = last_of(material);
    uint32_t at = own != kNone ? own : size_ - 1;
    --total_;
    if (--runs_[at].count > 0) return;
    for (--size_; at < size_; ++at) runs_[at] = runs_[at + 1];
  }

 private:
  [[nodiscard]] SALVO_HD uint32_t last_of(MaterialKey material) const {
    uint32_t at = size_;
    while (at > 0 && runs_[at - 1].material != material) --at;
    return at - 1;
  }

  Run runs_[kCapacity];
  uint32_t size_ = 0;
  uint32_t total_ = 0;
};

}  // namespace salvo
