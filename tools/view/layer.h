#pragma once

#include <span>

#include "service/engine/endpoint.h"
#include "tools/view/render_scene.h"

namespace salvo::view {

/// What one ray of a picture met.
struct Sample {
  float distance = kInfinity;
  Vec3 normal{};
  const PosedPart* part = nullptr;  ///< Null for the level, and for a miss.
  uint32_t triangle = 0;

  [[nodiscard]] bool exists() const { return distance < kInfinity; }
  [[nodiscard]] bool is_level() const { return exists() && part == nullptr; }
};

/// Some of a scene, traced by itself so that the rest cannot hide it. The scene outlives it.
class Layer {
 public:
  Layer(Endpoint& endpoint, const RenderScene& scene, bool with_level,
        std::initializer_list<PartKind> kinds);

  /// Each ray's nearest hit. `start` may be below zero, and a ray with no length meets nothing.
  [[nodiscard]] std::vector<Sample> nearest(std::span<const Ray> rays) { return cast(rays, false); }
  /// The same, but a sample says only whether it exists.
  [[nodiscard]] std::vector<Sample> any(std::span<const Ray> rays) { return cast(rays, true); }

 private:
  [[nodiscard]] std::vector<Sample> cast(std::span<const Ray> rays, bool any_hit);

  Endpoint& endpoint_;
  v1::CastRequest request_;
  std::vector<std::vector<const PosedPart*>>
      parts_;  ///< By the request's entity, less 1, and part.
};

}  // namespace salvo::view
