// Pixels, and the few marks that pictures need.
#pragma once

#include <string>
#include <vector>

#include "kernels/math/vec3.h"

namespace salvo::view {

/// Red, green and blue as a screen shows them, each from 0 to 1.
using Color = Vec3;

/// In pixels from the top left corner. The first pixel's centre is at (0.5, 0.5).
struct Spot {
  float x, y;
};

/// Whatever falls outside it is left out.
class Canvas {
 public:
  Canvas(int width, int height, Color color);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] Color at(int x, int y) const { return pixels_[size_t{1} * y * width_ + x]; }

  void blend(int x, int y, Color color, float opacity = 1);
  void fill(Spot low, Spot high, Color color, float opacity = 1);
  void line(Spot from, Spot to, Color color, float thickness);
  void ring(Spot center, float radius, Color color, float thickness);
  void disc(Spot center, float radius, Color color) { ring(center, 0, color, 2 * radius); }
  void paste(const Canvas& other, int left, int top);

  /// One line, `kTextHeight * scale` high. The font has ASCII; any other character shows as "?".
  void text(Spot corner, const std::string& words, Color color, float scale);
  [[nodiscard]] static float text_width(const std::string& words, float scale);
  static constexpr float kTextHeight = 9;

  /// The bytes of a PNG file.
  [[nodiscard]] std::string png() const;

 private:
  /// Blends each pixel between two corners by `coverage(its centre)`.
  template <class Coverage>
  void cover(Spot low, Spot high, Color color, Coverage coverage);

  int width_;
  int height_;
  std::vector<Color> pixels_;
};

}  // namespace salvo::view
