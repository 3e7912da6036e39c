#pragma once

#include <span>

#include "service/engine/endpoint.h"
#include "tools/view/render_scene.h"

namespace salvo::view {

/// What one ray of a picture hit.
struct Sample {
  float distance = kInfinity;
  Vec3 normal{};
  const PosedPart* part = nullptr;  ///< Null for the level, and for a miss.
  uint32_t triangle = 0;

  [[nodiscard]] bool exists() const { return distance < kInfinity; }
  [[nodiscard]] bool is_level() const { return exists() && part == nullptr; }
};

/// Some parts of a scene, traced separately so that the rest cannot occlude them. The scene must
/// outlive it.
class Layer {
 public:
  Layer(Endpoint& endpoint, const RenderScene& scene, bool with_level,
        std::initializer_list<PartKind> kinds);

  /// Each ray's closest hit. `start` may be negative, and a ray of zero length hits nothing.
  [[nodiscard]] std::vector<Sample> nearest(std::span<const Ray> rays) { return cast(rays, false); }
  /// An occlusion query: each sample says only whether there was a hit.
  [[nodiscard]] std::vector<Sample> any(std::span<const Ray> rays) { return cast(rays, true); }

 private:
  [[nodiscard]] std::vector<Sample> cast(std::span<const Ray> rays, bool any_hit);

  Endpoint& endpoint_;
  v1::CastRequest request_;
  std::vector<std::vector<const PosedPart*>>
      parts_;  ///< Indexed by the request's entity id minus 1, and by part.
};

}  // namespace salvo::view
