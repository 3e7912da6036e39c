// A contact as the caller sees it.
#pragma once

#include "kernels/ballistics/flight.h"
#include "kernels/ballistics/tactical.h"
#include "kernels/query/touch.h"

namespace salvo {

[[nodiscard]] SALVO_HD inline HitKind hit_kind_of(Role role) {
  if (role == Role::kHitbox) return HitKind::kHitbox;
  if (role == Role::kObstacle) return HitKind::kObstacle;
  return role == Role::kVolume ? HitKind::kVolume : HitKind::kCosmetic;
}

/// Where a bullet is when its ray is traced.
struct PlaceOnRay {
  float offset;     ///< Along the ray, which may start behind it.
  float travelled;  ///< Since the muzzle.
};

/// Its distances are from the bullet. Without `detailed` it has only what sums of damage need.
[[nodiscard]] SALVO_HD inline Hit hit_of(const QueryFilter& filter, const WeaponView& weapon,
                                         const Ray& ray, const Contact& contact, PlaceOnRay bullet,
                                         bool detailed) {
  const Crossing& at = contact.at;
  Hit hit{.kind = at.is_level() ? HitKind::kLevel : hit_kind_of(at.role()),
          .entity = at.entity,
          .part = at.is_bounds() ? 0 : at.part,
          .triangle = at.is_face() ? at.triangle : 0,
          .distance = max(at.distance - bullet.offset, 0),
          .exit_distance = contact.exit_distance,
          .harm = contact.harm};
  if (hit.exit_distance != kNoExit) hit.exit_distance = max(hit.exit_distance - bullet.offset, 0);
  if (contact.is_true_hit) {
    hit.kind = HitKind::kTrueHit;
  } else if (at.is_bounds() && only_grazes(weapon.tactical, at.owner(), ray)) {
    hit.kind = HitKind::kGraze;
  }
  if (contact.harm != Harm::kHarmless) {
    float scale = hit.kind == HitKind::kGraze ? weapon.tactical.graze_scale : 1;
    if (!at.is_bounds()) scale = multiplier_for(weapon, *at.body_part());
    hit.damage = damage_of(weapon, bullet.travelled + hit.distance, scale, contact.penetration,
                           contact.pierced);
  }
  if (detailed) {
    const Touch touch = reported_touch(filter, at, ray);
    hit.position = without_negative_zero(at.distance < bullet.offset ? point_at(ray, bullet.offset)
                                                                     : touch.position);
    hit.normal = touch.normal;
    hit.material = material_key(*filter.scene, at);
  }
  return hit;
}

}  // namespace salvo
