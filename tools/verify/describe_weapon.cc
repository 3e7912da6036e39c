#include "tools/verify/describe_weapon.h"

#include "service/engine/write_result.h"

namespace salvo {
namespace {

void describe_spread(const WeaponSpec& spec, v1::Spread& message) {
  const Spread& spread = spec.view.spread;
  if (spread.kind == SpreadKind::kBall) {
    message.mutable_ball()->set_amount(spread.amount);
    message.mutable_ball()->set_vertical_scale(spread.vertical_scale);
  }
  if (spread.kind == SpreadKind::kCone)
    message.mutable_cone()->set_half_angle_degrees(spread.half_angle_degrees);
  for (const Offset offset : spec.spread_offsets)
    write(offset, *message.mutable_pattern()->add_offsets());
}

void describe_recoil(const WeaponSpec& spec, v1::Recoil& message) {
  const Recoil& recoil = spec.view.recoil;
  message.set_top_degrees(recoil.top_degrees);
  message.set_bottom_degrees(recoil.bottom_degrees);
  message.set_left_degrees(recoil.left_degrees);
  message.set_right_degrees(recoil.right_degrees);
  message.set_side_degrees(recoil.side_degrees);
  for (const Offset offset : spec.recoil_pattern) write(offset, *message.add_pattern());
  message.set_max_degrees(recoil.max_degrees);
  message.set_kick_seconds(recoil.kick_seconds);
  message.set_recovery_delay_seconds(recoil.recovery_delay_seconds);
  message.set_recovery_seconds(recoil.recovery_seconds);
  message.set_bloom_per_round(recoil.bloom_per_round);
  message.set_max_bloom(recoil.max_bloom);
}

void describe_inertia(const WeaponSpec& spec, v1::Inertia& message) {
  message.set_window(spec.view.inertia.window);
  message.mutable_weights()->Add(spec.inertia_weights.begin(), spec.inertia_weights.end());
  message.set_follow_rate(spec.view.inertia.follow_rate);
  message.set_aim_share(spec.view.inertia.aim_share);
  if (spec.view.inertia.has_lead) message.set_lead_seconds(spec.view.inertia.lead_seconds);
}

void describe_assist(const Assist& assist, v1::Assist& message) {
  message.set_critical_degrees(assist.critical_degrees);
  message.set_hit_degrees(assist.hit_degrees);
  message.set_pull_degrees(assist.pull_degrees);
  message.set_sticky_inner_degrees(assist.sticky_inner_degrees);
  message.set_sticky_outer_degrees(assist.sticky_outer_degrees);
  message.set_sticky_scale(assist.sticky_scale);
  message.set_effective_range(assist.effective_range);
  message.set_falloff_range(assist.falloff_range);
  message.set_per_ray(assist.per_ray);
}

void describe_tilt(const Tilt& tilt, v1::Tilt& message) {
  message.set_max_degrees(tilt.max_degrees);
  message.set_base_defense(tilt.base_defense);
  message.set_defense_per_distance(tilt.defense_per_distance);
  message.set_defense_per_speed(tilt.defense_per_speed);
}

}  // namespace

v1::Weapon describe(const WeaponSpec& spec) {
  const WeaponView& view = spec.view;
  v1::Weapon message;
  message.set_range(view.range);
  message.set_damage(view.damage);
  message.set_pellets(view.pellets);
  message.set_penetration(view.penetration);
  for (const FalloffPoint point : spec.falloff) {
    v1::FalloffPoint& added = *message.add_falloff();
    added.set_distance(point.distance);
    added.set_scale(point.scale);
  }
  write(view.reticle, *message.mutable_reticle());
  describe_spread(spec, *message.mutable_spread());
  if (view.recoil.enabled) describe_recoil(spec, *message.mutable_recoil());
  if (view.inertia.enabled) describe_inertia(spec, *message.mutable_inertia());
  if (view.assist.enabled) describe_assist(view.assist, *message.mutable_assist());
  if (view.tilt.max_degrees > 0) describe_tilt(view.tilt, *message.mutable_tilt());
  if (view.tactical.enabled) {
    message.mutable_tactical()->set_inner_fraction(view.tactical.inner_fraction);
    message.mutable_tactical()->set_graze_scale(view.tactical.graze_scale);
  }
  message.mutable_zone_multipliers()->insert(spec.zone_multipliers.begin(),
                                             spec.zone_multipliers.end());
  if (view.pierce.count > 0) {
    message.mutable_pierce()->set_count(view.pierce.count);
    message.mutable_pierce()->set_damage_scale(view.pierce.damage_scale);
  }
  return message;
}

}  // namespace salvo
