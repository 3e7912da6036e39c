// Cover that stopped one line from an aim's origin, remembered so that assist need not try others.
#pragma once

#include "kernels/geometry/shadow.h"
#include "kernels/query/screen.h"

namespace salvo {

/// The level or an obstacle, of a material that would stop or slow a bullet.
[[nodiscard]] SALVO_HD inline bool is_cover(const SceneView& scene, const Crossing& at) {
  return at.exists() && at.role() == Role::kObstacle && hinders(scene, at);
}

/// The first cover on a line, as far as the line is known. It asks for no further search.
[[nodiscard]] SALVO_HD inline Crossing first_known_cover(CrossingList line) {
  return first_crossing(line, [&](const Crossing& at) { return is_cover(line.scene(), at); });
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

  /// `at` is cover on `ray`. Nothing is hidden that is farther than `reach` along any axis.
  SALVO_HD Blocker(const SceneView& scene, const Crossing& at, const Ray& ray, float reach)
      : reach_(reach), patch_(kNone), encloses_(encloses_start(at, ray)) {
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
  bool encloses_;
};

}  // namespace salvo
