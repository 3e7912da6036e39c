// Magnetism and stickiness (after Witchfire). Assist only picks a straight line, and checks each
// line that it picks by tracing it.
#pragma once

#include "kernels/aim/attractor.h"
#include "kernels/ballistics/flight.h"

namespace salvo {

enum class AssistKind : uint32_t { kNoAssist, kCritical, kHit, kPull };

struct Assisted {
  AssistKind kind;
  uint32_t entity;
  uint32_t part;
};

struct Victims {
  bool hostile;
  bool critical;
};

/// Whom a ray would harm as it is.
[[nodiscard]] SALVO_HD_CALLED inline Victims victims_of(const QueryFilter& filter,
                                                        const WeaponView& weapon, const Ray& ray) {
  HitLog no_log{};
  const Bullet bullet{&weapon, 0, 0, weapon.penetration, 0, 0};
  Flight flight(filter, ray, bullet, no_log);
  (void)flight.fly(first_crossings(filter, ray));
  return {flight.hit_hostile(), flight.hit_critical()};
}

/// Closes part of the gap to a part that is outside the hit circle, and leaves the shot a miss.
[[nodiscard]] SALVO_HD inline Vec3 pulled_toward(const QueryFilter& filter,
                                                 const WeaponView& weapon, const Attractor& target,
                                                 const Ray& aim) {
  const Assist& assist = weapon.assist;
  const Approach& approach = target.approach;
  const float pull_radius = Circle::of(assist, assist.pull_degrees).radius_at(approach.along);
  const float hit_radius = Circle::of(assist, assist.hit_degrees).radius_at(approach.along);
  constexpr float kMaxFraction = 0.99F;
  float fraction = kMaxFraction;
  if (pull_radius > hit_radius) {
    fraction = min((pull_radius - approach.gap) / (pull_radius - hit_radius), kMaxFraction);
  }
  const Vec3 gap = across(rotate(target.entity_pose.rotation,
                                 approach.nearest - to_local(target.entity_pose, aim.origin)),
                          aim.direction);
  // Up close a part bulges past its nearest point, and another may lie on the way: so back off.
  Ray pulled = aim;
  for (int attempt = 0; attempt < 16; ++attempt) {
    pulled.direction = without_negative_zero(unit(aim.direction * approach.along + gap * fraction));
    if (!victims_of(filter, weapon, pulled).hostile) return pulled.direction;
    fraction *= 0.8F;
  }
  return aim.direction;
}

/// Applies the first rule of magnetism that fits, and turns `aim`, which is as long as the range.
[[nodiscard]] SALVO_HD_CALLED inline Assisted magnetize(const QueryFilter& filter,
                                                        const WeaponView& weapon, Ray& aim) {
  const Assist& assist = weapon.assist;
  AttractorSearch search(filter, aim);
  const Victims unassisted = victims_of(search.filter(), weapon, aim);
  if (unassisted.critical) return {};

  AssistKind kind = AssistKind::kCritical;
  Attractor target =
      search.best(Circle::of(assist, assist.critical_degrees), Wanted::kCriticalPart);
  if (!target.exists()) {
    if (unassisted.hostile) return {};
    kind = AssistKind::kHit;
    target = search.best(Circle::of(assist, assist.hit_degrees), Wanted::kAnyPart);
  }
  if (!target.exists()) {
    kind = AssistKind::kPull;
    target = search.best(Circle::of(assist, assist.pull_degrees), Wanted::kAnyPart);
  }
  if (!target.exists()) return {};
  aim.direction = kind == AssistKind::kPull ? pulled_toward(search.filter(), weapon, target, aim)
                                            : target.direction;
  return {kind, target.rank.entity, target.rank.part};
}

/// What to multiply a controller's look speed by.
[[nodiscard]] SALVO_HD_CALLED inline float sticky_look_scale(const QueryFilter& filter,
                                                             const Assist& assist, const Ray& aim) {
  const Circle outer = Circle::of(assist, assist.sticky_outer_degrees);
  const Attractor target = AttractorSearch(filter, aim).best(outer, Wanted::kMajorPart);
  if (!target.exists()) return 1;
  const Approach& approach = target.approach;
  const float inner_radius =
      Circle::of(assist, assist.sticky_inner_degrees).radius_at(approach.along);
  if (approach.gap <= inner_radius) return assist.sticky_scale;
  return lerp(assist.sticky_scale, 1,
              (approach.gap - inner_radius) / (outer.radius_at(approach.along) - inner_radius));
}

}  // namespace salvo
