// Between pixels and the world, in the caller's own axes.
#pragma once

#include <optional>

#include "kernels/scene/frame.h"
#include "kernels/scene/scene.h"
#include "tools/view/canvas.h"

namespace salvo::view {

struct Camera {
  Vec3 eye;
  AimFrame frame;
  int width;
  int height;
  /// What one pixel spans at a depth of 1; with parallel rays, at any depth.
  float pixel_size;
  bool is_parallel = false;

  [[nodiscard]] Spot middle() const {
    return {0.5F * static_cast<float>(width), 0.5F * static_cast<float>(height)};
  }

  [[nodiscard]] float pixel_size_at(float depth) const {
    return is_parallel ? pixel_size : pixel_size * depth;
  }

  [[nodiscard]] float depth_of(Vec3 point) const { return dot(point - eye, frame.forward); }

  [[nodiscard]] Ray ray_through(Spot spot) const {
    const Vec3 aside =
        (frame.right * (spot.x - middle().x) + frame.above * (middle().y - spot.y)) * pixel_size;
    if (is_parallel) return {eye + aside, 0, frame.forward, kMaxDistance};
    return {eye, 0, unit(frame.forward + aside), kMaxDistance};
  }

  /// Where the point `eye + offset` is drawn, unless it is behind the eye.
  [[nodiscard]] std::optional<Spot> spot_toward(Vec3 offset) const {
    const float size = pixel_size_at(dot(offset, frame.forward));
    if (!(size > 0)) return std::nullopt;
    return Spot{middle().x + dot(offset, frame.right) / size,
                middle().y - dot(offset, frame.above) / size};
  }

  [[nodiscard]] std::optional<Spot> spot_of(Vec3 point) const { return spot_toward(point - eye); }
};

/// `degrees` is the field of view from the left edge to the right.
[[nodiscard]] inline float pixel_size_for(float degrees, int width) {
  const SinCos half = sincos_degrees(0.5F * degrees);
  return 2 * half.sin / half.cos / static_cast<float>(width);
}

}  // namespace salvo::view
