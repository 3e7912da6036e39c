// Words and rulers that go over a rendering.
#pragma once

#include "tools/view/camera.h"

namespace salvo::view {

struct PictureSize {
  int width = 1280;
  int height = 720;

  /// For text and marks: whole, so that letters stay sharp.
  [[nodiscard]] float scale() const {
    return static_cast<float>(std::max(std::min((width + 200) / 640, (height + 120) / 360), 1));
  }
};

struct Picture {
  Canvas canvas;
  std::vector<std::string> caption;  ///< The lines under it, whole.
};

/// Three or so significant digits, and no exponent for the sizes that games have.
[[nodiscard]] std::string rounded(double number);

[[nodiscard]] int line_height(float scale);

/// Cuts the line short with "..." if it would pass the right edge.
void draw_caption_line(Canvas& canvas, int top, std::string words, float scale);

/// Words on a plate, centred on `spot` and moved as far as it takes to stay in the canvas.
void draw_label(Canvas& canvas, Spot spot, const std::string& words, Color color, float scale);

/// The words after a legend's mark at `at`. Returns where the next mark goes.
[[nodiscard]] Spot draw_legend_label(Canvas& canvas, Spot at, const std::string& words,
                                     float scale);

/// The same, with a square of colour as the mark.
[[nodiscard]] Spot draw_legend_swatch(Canvas& canvas, Spot at, Color color,
                                      const std::string& words, float scale);

/// The world's axes as the camera sees them, in the bottom left corner.
void draw_axes(Canvas& canvas, const Camera& camera, float scale);

/// A ruler for things at `depth`, in the bottom right corner.
void draw_ruler(Canvas& canvas, const Camera& camera, float depth, float scale);

}  // namespace salvo::view
