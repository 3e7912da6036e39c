#include "tools/view/shot_marks.h"

#include "tools/view/palette.h"

namespace salvo::view {

Color color_of(Fate fate) {
  if (fate == Fate::kHit) return {1, 0.9F, 0.1F};
  return fate == Fate::kShort ? Color{1, 0.4F, 0.3F} : Color{1, 1, 1};
}

void draw_mark(Canvas& canvas, Spot at, Fate fate, float scale) {
  const float size = 2 + scale;
  for (const bool is_rim : {true, false}) {
    const Color color = is_rim ? kInk : color_of(fate);
    const float rim = is_rim ? 2 : 0;
    if (fate == Fate::kHit) canvas.disc(at, size + rim / 2, color);
    if (fate == Fate::kWide) canvas.ring(at, size, color, 0.5F * size + rim);
    if (fate != Fate::kShort) continue;
    for (const float lean : {-size, size})
      canvas.line({at.x - size, at.y - lean}, {at.x + size, at.y + lean}, color, 0.5F * size + rim);
  }
}

void draw_frame_of(const Camera& close, Canvas& canvas, const Camera& camera, float scale) {
  const auto middle =
      close.is_parallel ? camera.spot_of(close.eye) : camera.spot_toward(close.frame.forward);
  const float ratio = close.pixel_size / camera.pixel_size;
  if (!middle || ratio > 0.7F) return;
  const float x = max(close.middle().x * ratio, 9 * scale);
  const float y = max(close.middle().y * ratio, 9 * scale);
  for (const float side : {-1.0F, 1.0F}) {
    const Spot from{middle->x + side * x, middle->y + side * y};
    canvas.line(from, {middle->x - side * x, from.y}, kInk, 0.4F * scale);
    canvas.line(from, {from.x, middle->y - side * y}, kInk, 0.4F * scale);
  }
}

}  // namespace salvo::view
