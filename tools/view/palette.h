#pragma once

#include <string_view>

#include "tools/view/canvas.h"
#include "tools/view/render_scene.h"

namespace salvo::view {

inline constexpr Color kInk{0.09F, 0.10F, 0.13F};
inline constexpr Color kPaper{0.96F, 0.96F, 0.95F};
inline constexpr Color kSky{0.80F, 0.87F, 0.94F};
inline constexpr Color kAxisColors[3] = {
    {0.85F, 0.15F, 0.15F}, {0.10F, 0.60F, 0.15F}, {0.15F, 0.35F, 0.90F}};

struct PartStyle {
  Color color;
  const char* label;
};

[[nodiscard]] PartStyle style_of(PartKind kind);

/// Pale, so that hitboxes stand out, and the same for a name in every picture.
[[nodiscard]] Color material_color(std::string_view name);

}  // namespace salvo::view
