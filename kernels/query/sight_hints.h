// What decided each pair of a stream's last sight query. A backend may try that first, and tests it
// anew each time, so a hint changes the cost and never the answer.
#pragma once

#include "kernels/math/portable.h"

namespace salvo {

struct SightHint {
  static constexpr uint16_t kUnseen = 0xffff;

  uint32_t patch = kNone;    ///< One that hid the whole target. All of its materials occlude.
  uint16_t point = kUnseen;  ///< One that was seen,
  uint8_t eye = 0;           ///< and from where.
  uint8_t search_delay = 0;  ///< Queries to go until a patch is looked for again.
};

/// Occluding triangles of the level that hid a target between them. Few pairs need these.
struct alignas(64) HintedTriangles {
  static constexpr uint32_t kCapacity = 15;

  uint32_t triangles[kCapacity];
  uint32_t count = 0;
};

/// Both have an entry for each pair, or are null.
struct SightHints {
  SightHint* pairs = nullptr;
  HintedTriangles* triangles = nullptr;

  [[nodiscard]] SALVO_HD SightHints from(uint64_t pair) const {
    return pairs != nullptr ? SightHints{pairs + pair, triangles + pair} : *this;
  }
};

}  // namespace salvo
