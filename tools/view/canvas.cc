#include "tools/view/canvas.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace salvo::view {
namespace {

std::string in_the_font(const std::string& words) {
  std::string plain;
  for (const char byte : words) {
    const bool continues_a_character = (static_cast<uint8_t>(byte) & 0xC0U) == 0x80;
    if (!continues_a_character) plain += byte >= ' ' && byte <= '~' ? byte : '?';
  }
  return plain;
}

/// How much of a pixel a stroke covers, at some distance from its middle.
float stroke_coverage(float distance, float thickness) {
  return std::clamp(0.5F * thickness + 0.5F - distance, 0.0F, std::min(thickness, 1.0F));
}

}  // namespace

Canvas::Canvas(int width, int height, Color color)
    : width_(width), height_(height), pixels_(size_t{1} * width * height, color) {}

void Canvas::blend(int x, int y, Color color, float opacity) {
  if (x < 0 || y < 0 || x >= width_ || y >= height_ || !(opacity > 0)) return;
  Color& pixel = pixels_[size_t{1} * y * width_ + x];
  pixel = lerp(pixel, color, opacity);
}

template <class Coverage>
void Canvas::cover(Spot low, Spot high, Color color, Coverage coverage) {
  const auto within = [](float place, int size) {
    return static_cast<int>(std::fmin(std::fmax(place, 0), size));  // NaN gives 0.
  };
  for (int y = within(low.y, height_); y < within(high.y + 1, height_); ++y) {
    for (int x = within(low.x, width_); x < within(high.x + 1, width_); ++x)
      blend(x, y, color,
            coverage(Spot{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F}));
  }
}

void Canvas::fill(Spot low, Spot high, Color color, float opacity) {
  const auto overlap = [](float middle, float from, float to) {
    return std::max(std::min(middle + 0.5F, to) - std::max(middle - 0.5F, from), 0.0F);
  };
  cover(low, high, color, [&](Spot pixel) {
    return opacity * overlap(pixel.x, low.x, high.x) * overlap(pixel.y, low.y, high.y);
  });
}

void Canvas::line(Spot from, Spot to, Color color, float thickness) {
  // In double, since a close-up puts a ray's ends millions of pixels away.
  const double run = double{to.x} - from.x;
  const double rise = double{to.y} - from.y;
  const double squared = std::max(run * run + rise * rise, 1e-12);
  cover({std::min(from.x, to.x) - thickness, std::min(from.y, to.y) - thickness},
        {std::max(from.x, to.x) + thickness, std::max(from.y, to.y) + thickness}, color,
        [&](Spot pixel) {
          const double x = double{pixel.x} - from.x;
          const double y = double{pixel.y} - from.y;
          const double fraction = std::clamp((x * run + y * rise) / squared, 0.0, 1.0);
          const Vec3 apart{static_cast<float>(x - fraction * run),
                           static_cast<float>(y - fraction * rise), 0};
          return stroke_coverage(length(apart), thickness);
        });
}

void Canvas::ring(Spot center, float radius, Color color, float thickness) {
  const float reach = radius + thickness;
  cover({center.x - reach, center.y - reach}, {center.x + reach, center.y + reach}, color,
        [&](Spot pixel) {
          const float distance = std::hypot(pixel.x - center.x, pixel.y - center.y);
          return stroke_coverage(std::abs(distance - radius), thickness);
        });
}

void Canvas::paste(const Canvas& other, int left, int top) {
  for (int y = 0; y < other.height_; ++y) {
    for (int x = 0; x < other.width_; ++x) blend(left + x, top + y, other.at(x, y));
  }
}

void Canvas::text(Spot corner, const std::string& words, Color color, float scale) {
  struct Vertex {
    float x, y, z;
    uint8_t color[4];
  };
  constexpr size_t kMostStrokesInALetter = 16;
  std::string plain = in_the_font(words);
  std::vector<Vertex> vertices(4 * kMostStrokesInALetter * plain.size());
  const int strokes = stb_easy_font_print(0, 0, plain.data(), nullptr, vertices.data(),
                                          static_cast<int>(vertices.size() * sizeof(Vertex)));
  const auto placed = [&](const Vertex& vertex) {
    return Spot{std::round(corner.x) + vertex.x * scale, std::round(corner.y) + vertex.y * scale};
  };
  for (int n = 0; n < strokes; ++n)
    fill(placed(vertices[4 * n]), placed(vertices[4 * n + 2]), color);
}

float Canvas::text_width(const std::string& words, float scale) {
  return static_cast<float>(stb_easy_font_width(in_the_font(words).data())) * scale;
}

std::string Canvas::png() const {
  std::vector<uint8_t> bytes;
  bytes.reserve(3 * pixels_.size());
  for (const Color& pixel : pixels_) {
    for (const float channel : {pixel.x, pixel.y, pixel.z})
      bytes.push_back(static_cast<uint8_t>(std::lround(255 * std::clamp(channel, 0.0F, 1.0F))));
  }
  std::string file;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &file, width_, height_, 3, bytes.data(), 0) == 0)
    throw std::runtime_error("there is no memory to encode the picture");
  return file;
}

}  // namespace salvo::view
