#include "tools/view/palette.h"

#include <algorithm>

#include "host/scene/mesh.h"

namespace salvo::view {

PartStyle style_of(PartKind kind) {
  constexpr PartStyle kStyles[] = {
      {{0.16F, 0.47F, 0.95F}, "hitbox"},     {{0.95F, 0.16F, 0.18F}, "critical"},
      {{0.13F, 0.72F, 0.38F}, "teammate"},   {{0.95F, 0.58F, 0.14F}, "obstacle"},
      {{0.62F, 0.36F, 0.90F}, "volume"},     {{0.98F, 0.45F, 0.75F}, "cosmetic"},
      {{0.10F, 0.75F, 0.85F}, "graze box"},  {{0.42F, 0.44F, 0.48F}, "ignored"},
      {{0.85F, 0.10F, 0.75F}, "not rewound"}};
  return kStyles[static_cast<size_t>(kind)];
}

Color material_color(std::string_view name) {
  constexpr Color kStone{0.84F, 0.83F, 0.80F};
  constexpr Color kPlant{0.58F, 0.74F, 0.52F};
  constexpr Color kClear{0.64F, 0.83F, 0.88F};
  constexpr std::pair<std::string_view, Color> kFamiliar[] = {
      {"stone", kStone}, {"wood", {0.78F, 0.65F, 0.50F}},
      {"glass", kClear}, {"water", kClear},
      {"grass", kPlant}, {"leaves", kPlant}};
  if (name.empty()) return kStone;
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  for (const auto& [word, color] : kFamiliar) {
    if (lower.find(word) != std::string::npos) return color;
  }
  const MaterialKey key = material_key_of(name);
  const auto fraction = [&](uint32_t byte) {
    return static_cast<float>(key >> 8 * byte & 255U) / 255;
  };
  return splat(0.66F + 0.12F * fraction(3)) +
         Color{fraction(0), 0.3F + 0.5F * fraction(1), fraction(2)} * 0.16F;
}

}  // namespace salvo::view
