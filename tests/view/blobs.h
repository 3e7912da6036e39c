// Finding things in a picture by their colour.
#pragma once

#include <gmock/gmock.h>

#include "host/backends/cpu/cpu_backend.h"
#include "service/engine/engine.h"
#include "tools/view/canvas.h"

namespace salvo::view {

using testing::HasSubstr;

inline Engine& test_engine() {
  static Engine engine(make_cpu_backend());
  return engine;
}

// Each holds for a colour in any light, and for no other in the palette.
inline bool is_red(Color c) { return c.x > 0.4F && c.y < 0.4F * c.x && c.z < 0.4F * c.x; }
inline bool is_blue(Color c) { return c.z > 0.4F && c.x < 0.4F * c.z && c.y < 0.65F * c.z; }
inline bool is_green(Color c) { return c.y > 0.35F && c.x < 0.4F * c.y && c.z < 0.7F * c.y; }
inline bool is_orange(Color c) { return c.z < 0.3F * c.x && c.y > 0.5F * c.x && c.y < 0.7F * c.x; }
inline bool is_yellow(Color c) { return c.x > 0.9F && c.y > 0.8F && c.z < 0.3F; }
inline bool is_magenta(Color c) { return c.x > c.y + 0.25F && c.z > c.y + 0.2F && c.x > c.z; }
inline bool is_purple(Color c) { return c.z > c.y + 0.1F && c.x > c.y + 0.03F && c.z > c.x; }
inline bool is_white(Color c) { return c.x > 0.97F && c.y > 0.97F && c.z > 0.97F; }
inline bool is_black(Color c) { return max_abs(c) < 0.2F; }

struct Region {
  int left, top, width, height;
};

/// All pixels of one colour, in the region's own coordinates.
struct Blob {
  int pixels = 0;
  float left = kInfinity, right = -kInfinity, top = kInfinity, bottom = -kInfinity;

  [[nodiscard]] float x() const { return (left + right) / 2; }
  [[nodiscard]] float y() const { return (top + bottom) / 2; }
  [[nodiscard]] float width() const { return right - left; }
  [[nodiscard]] float height() const { return bottom - top; }
};

inline Blob find_blob(const Canvas& canvas, Region region, bool (*matches)(Color)) {
  Blob blob;
  for (int row = 0; row < region.height; ++row) {
    for (int column = 0; column < region.width; ++column) {
      if (!matches(canvas.at(region.left + column, region.top + row))) continue;
      const auto x = static_cast<float>(column);
      const auto y = static_cast<float>(row);
      blob = {blob.pixels + 1, min(blob.left, x), max(blob.right, x + 1), min(blob.top, y),
              max(blob.bottom, y + 1)};
    }
  }
  return blob;
}

}  // namespace salvo::view
