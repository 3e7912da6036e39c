// What became of a shot's rays, and which hitbox each came nearest to. `salvo replay --shot` puts
// this into words, and `salvo view` draws it.
#pragma once

#include <optional>
#include <span>

#include "kernels/geometry/approach.h"
#include "tools/explain/posed_parts.h"

namespace salvo {

enum class Fate : uint8_t {
  kHit,    ///< It damaged a hitbox.
  kShort,  ///< It ended before it reached the shot's target.
  kWide,
};

/// The closest approach of a ray's line to a hitbox. A thick ray's gap is from its surface.
struct NearestPass {
  PosedPart part;
  int ray;
  Approach approach;

  /// As seen from the muzzle. It is over 90 for a hitbox behind it.
  [[nodiscard]] float degrees() const { return atan2_degrees(approach.gap, approach.along); }
};

struct RayAccount {
  Ray ray;
  Fate fate;
  /// Of the given target's hitboxes, or without one, of all that lie ahead.
  std::optional<NearestPass> nearest;
};

struct ShotAccount {
  Vec3 origin;
  Vec3 direction;
  std::vector<RayAccount> rays;  ///< None for a shot that was not fired.
  std::vector<Vec3> hits;
  /// The nearest pass of any ray: by the given target, or else by the first entity that was
  /// damaged, or else by any. For a shot that was not fired, that of its aim.
  std::optional<NearestPass> nearest;
  /// Whether the shot seems to have been meant for `nearest`.
  bool has_target = false;
  float hitbox_radius = 0;

  /// The ray of `nearest`, or the aim of a shot that was not fired.
  [[nodiscard]] Ray nearest_ray() const {
    return rays.empty() ? Ray{origin, 0, direction, kMaxDistance} : rays[nearest->ray].ray;
  }
};

[[nodiscard]] inline Vec3 vector_of(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

/// Whether the ray ends before it enters the shape, or before its closest approach if it misses.
[[nodiscard]] bool ends_before(const Ray& ray, const Shape& shape);

/// `result` has DETAIL_HITS. A `target` other than 0 replaces the shot's own.
[[nodiscard]] ShotAccount account_of(const v1::Shot& shot, const v1::ShotResult& result,
                                     std::span<const PosedPart> parts, uint32_t target = 0,
                                     float hitbox_radius = 0);

}  // namespace salvo
