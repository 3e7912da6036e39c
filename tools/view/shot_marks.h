// Marks that the pictures of rays and of flights share.
#pragma once

#include "tools/explain/shot_account.h"
#include "tools/view/camera.h"

namespace salvo::view {

/// Two caption lines and the legend.
inline constexpr int kShotFooterLines = 3;

[[nodiscard]] Color color_of(Fate fate);

/// Each fate has a shape as well as a colour.
void draw_mark(Canvas& canvas, Spot at, Fate fate, float scale);

/// Outlines the area that a close-up shows, at a least size so that it stays visible.
void draw_frame_of(const Camera& close, Canvas& canvas, const Camera& camera, float scale);

}  // namespace salvo::view
