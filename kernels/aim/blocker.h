// Whatever stopped one line from an aim's origin, remembered so that assist need not try others.
#pragma once

#include "kernels/geometry/shadow.h"
#include "kernels/query/screen.h"

namespace salvo {

/// Stands for every entity.
inline constexpr uint32_t kAnyEntity = 0;

/// Whether a crossing stops a probe to an entity, whichever of its parts that is for.
[[nodiscard]] SALVO_HD inline bool blocks(const SceneView& scene, const Crossing& at,
                                          uint32_t entity) {
  if (!at.exists() || !hinders(scene, at)) return false;
  return at.role() == Role::kObstacle || (entity != kAnyEntity && at.entity != entity);
}

/// The first such crossing, as far as the line is known. It asks for no further search.
[[nodiscard]] SALVO_HD inline Crossing first_known_block(CrossingList line, uint32_t entity) {
  return first_crossing(line, [&](const Crossing& at) { return blocks(line.scene(), at, entity); });
}

class Blocker {
 public:
  Blocker() = default;

  /// One that hides nothing.
  [[nodiscard]] SALVO_HD static Blocker none() {
    Blocker blocker;
    blocker.reach_ = -1;
    return blocker;
  }

  /// `at` blocks `ray`. Nothing is hidden that is farther than `reach` along any axis.
  SALVO_HD Blocker(const SceneView& scene, const Crossing& at, const Ray& ray, float reach)
      : reach_(reach),
        patch_(kNone),
        owner_(at.role() == Role::kHitbox ? at.entity : 0),
        encloses_(encloses_start(at, ray)) {
    // A teammate does not block a ray that starts inside it.
    if (at.only_blocks() && (at.is_face() || starts_against(at, ray) != Starts::kOutside))
      reach_ = -1;
    const Screen screen = screen_at(scene, at, ray.origin);
    if (at.is_face()) {
      shadow_ = ShadowOfBalls<4>(
          Shadow(screen.first_half(), ray.origin, ray.start, reach, screen.world_size));
    } else {
      shadow_ = ShadowOfBalls<4>(
          ShadowOf<float, 4>(screen.corners, ray.origin, ray.start, reach, screen.world_size));
    }
    const uint32_t patch = at.is_level() ? scene.level_patches.patch_of(at.triangle) : kNone;
    const auto is_hindrance = [&](MaterialKey key) { return hinders(find_material(scene, key)); };
    if (patch != kNone && scene.level_patches.all_materials(patch, is_hindrance)) patch_ = patch;
  }

  /// Its own entity's hitboxes follow other rules.
  [[nodiscard]] SALVO_HD bool applies_to(uint32_t entity) const { return entity != owner_; }

  /// Whether it stops every ray that starts as `ray` does, and ends in a ball. The ball's centre is
  /// relative to the origin.
  [[nodiscard]] SALVO_HD bool hides(const SceneView& scene, const Ray& ray, Sphere ball) const {
    if (max_abs(ball.center) + ball.radius > reach_) return false;
    if (encloses_ || shadow_.depth_of(ball.center) > ball.radius) return true;
    return patch_hides(scene, ray, aabb_around(ray.origin + ball.center, splat(ball.radius)));
  }

  /// The same for a box in the world.
  [[nodiscard]] SALVO_HD bool hides(const SceneView& scene, const Ray& ray, const Aabb& box) const {
    const Sphere ball{center(box) - ray.origin, length(half_extents(box))};
    if (max_abs(ball.center) + ball.radius > reach_) return false;
    const float slack = entity_slack(reach_ + max_abs(ray.origin));
    return encloses_ || shadow_.depth_of(ball.center) > ball.radius + slack ||
           patch_hides(scene, ray, box);
  }

 private:
  [[nodiscard]] SALVO_HD bool patch_hides(const SceneView& scene, const Ray& ray,
                                          const Aabb& box) const {
#if defined(__CUDA_ARCH__)
    return false;  // A GPU has no patches, and this spares it the registers.
#else
    return patch_ != kNone &&
           separates(scene.level_patches, patch_, aabb_around(ray.origin, splat(ray.start)), box);
#endif
  }

  ShadowOfBalls<4> shadow_;
  float reach_;
  uint32_t patch_;
  uint32_t owner_;  ///< Of a hitbox; or else 0.
  bool encloses_;
};

}  // namespace salvo
