#include "tools/view/overlay.h"

#include <fmt/format.h>

#include <cmath>

#include "tools/view/palette.h"

namespace salvo::view {

std::string rounded(double number) {
  const bool is_whole = std::abs(number) >= 999.5;
  return fmt::format(fmt::runtime(is_whole ? "{:.0f}" : "{:.3g}"), number + 0.0);
}

int line_height(float scale) { return static_cast<int>((Canvas::kTextHeight + 3) * scale); }

void draw_caption_line(Canvas& canvas, int top, std::string words, float scale) {
  const float room = static_cast<float>(canvas.width()) - 8 * scale;
  if (Canvas::text_width(words, scale) > room) {
    while (!words.empty() && Canvas::text_width(words + "...", scale) > room) words.pop_back();
    words += "...";
  }
  canvas.text({4 * scale, static_cast<float>(top) + 2 * scale}, words, kPaper, scale);
}

void draw_label(Canvas& canvas, Spot spot, const std::string& words, Color color, float scale) {
  const float width = Canvas::text_width(words, scale) + 4 * scale;
  const auto height = static_cast<float>(line_height(scale));
  const auto start = [](float middle, float size, int room) {
    return std::round(max(min(middle - size / 2, static_cast<float>(room) - size), 0));
  };
  const Spot corner{start(spot.x, width, canvas.width()), start(spot.y, height, canvas.height())};
  canvas.fill(corner, {corner.x + width, corner.y + height}, kPaper, 0.85F);
  canvas.text({corner.x + 2 * scale, corner.y + 2 * scale}, words, color, scale);
}

Spot draw_legend_label(Canvas& canvas, Spot at, const std::string& words, float scale) {
  canvas.text({at.x + 7 * scale, at.y - 4 * scale}, words, kPaper * 0.8F, scale);
  return {at.x + (Canvas::text_width(words, scale) + 17 * scale), at.y};
}

Spot draw_legend_swatch(Canvas& canvas, Spot at, Color color, const std::string& words,
                        float scale) {
  canvas.fill({at.x - 4 * scale, at.y - 4 * scale}, {at.x + 4 * scale, at.y + 4 * scale}, color);
  return draw_legend_label(canvas, at, words, scale);
}

void draw_axes(Canvas& canvas, const Camera& camera, float scale) {
  const float arm = 10 * scale;
  const Spot hub{arm + 10 * scale, static_cast<float>(canvas.height()) - arm - 10 * scale};
  canvas.fill({0, hub.y - hub.x}, {2 * hub.x, hub.y + hub.x}, kPaper, 0.85F);
  const auto seen_along = [&](uint32_t axis) {
    return Vec3{camera.frame.right[axis], -camera.frame.above[axis], 0};
  };
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const Vec3 seen = seen_along(axis);
    // Skip an axis that points along the view, or is hidden behind a longer one.
    bool is_clear = length(seen) > 0.1F;
    for (uint32_t other = 0; other < 3; ++other) {
      const bool longer =
          std::pair(length(seen_along(other)), other) > std::pair(length(seen), axis);
      is_clear = is_clear && !(longer && dot(unit(seen_along(other)), unit(seen)) > 0.95F);
    }
    if (!is_clear) continue;
    const Vec3 tip = seen * arm;
    const Vec3 letter = tip + unit(seen) * (5 * scale);
    canvas.line(hub, {hub.x + tip.x, hub.y + tip.y}, kAxisColors[axis], scale + 0.5F);
    canvas.text({hub.x + letter.x - 2.5F * scale, hub.y + letter.y - 3.5F * scale},
                std::string(1, "XYZ"[axis]), kAxisColors[axis], scale);
  }
}

void draw_ruler(Canvas& canvas, const Camera& camera, float depth, float scale) {
  const double most = 0.25 * canvas.width() * camera.pixel_size_at(depth);
  if (!(most > 0)) return;
  const double power = std::pow(10.0, std::floor(std::log10(most)));
  const double size = power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
  const float right = static_cast<float>(canvas.width()) - 4 * scale;
  const float left = right - static_cast<float>(size) / camera.pixel_size_at(depth);
  const float y = static_cast<float>(canvas.height()) - 4 * scale;
  canvas.fill({left - 2 * scale, y - 13 * scale}, {right + 2 * scale, y + 2 * scale}, kPaper,
              0.85F);
  canvas.fill({left, y - scale}, {right, y}, kInk);
  for (const float x : {left, right - scale}) canvas.fill({x, y - 4 * scale}, {x + scale, y}, kInk);
  const std::string words = rounded(size);
  canvas.text({(left + right - Canvas::text_width(words, scale)) / 2, y - 11 * scale}, words, kInk,
              scale);
}

}  // namespace salvo::view
