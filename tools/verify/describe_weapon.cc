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

void describe_falloff(const std::vector<FalloffPoint>& points,
                      google::protobuf::RepeatedPtrField<v1::FalloffPoint>& list) {
  for (const FalloffPoint point : points) {
    v1::FalloffPoint& added = *list.Add();
    added.set_distance(point.distance);
    added.set_scale(point.scale);
  }
}

void describe_bounce(const Bounce& bounce, v1::Bounce& message) {
  message.set_restitution(bounce.restitution);
  message.set_friction(bounce.friction);
  message.set_damping(bounce.damping);
  if (bounce.max_count != kNone) message.set_max_count(bounce.max_count);
  message.set_max_degrees(bounce.max_degrees);
  message.set_damage_scale(bounce.damage_scale);
  message.set_rest_speed(bounce.rest_speed);
  message.set_off_hitboxes(bounce.off_hitboxes);
}

void describe_projectile(const Projectile& projectile, v1::Projectile& message) {
  message.set_speed(projectile.speed);
  message.set_gravity(projectile.gravity);
  message.set_drag(projectile.drag);
  message.set_linear_drag(projectile.linear_drag);
  message.set_lifetime_seconds(projectile.lifetime_seconds);
  message.set_step_seconds(projectile.step_seconds);
  message.set_sticks(projectile.sticks);
  if (projectile.bounce.enabled) describe_bounce(projectile.bounce, *message.mutable_bounce());
}

void describe_blast(const WeaponSpec& spec, v1::Blast& message) {
  const Blast& blast = spec.view.blast;
  message.set_radius(blast.radius);
  message.set_damage(blast.damage);
  describe_falloff(spec.blast_falloff, *message.mutable_falloff());
  message.set_lift(blast.lift);
  message.set_self_scale(blast.self_scale);
  message.set_spares_direct_hit(blast.spares_direct_hit);
  message.set_cover(static_cast<v1::Cover>(blast.cover));
}

}  // namespace

v1::Weapon describe(const WeaponSpec& spec) {
  const WeaponView& view = spec.view;
  v1::Weapon message;
  message.set_range(view.range);
  message.set_damage(view.damage);
  message.set_pellets(view.pellets);
  message.set_penetration(view.penetration);
  describe_falloff(spec.falloff, *message.mutable_falloff());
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
  message.set_radius(view.thickness.radius);
  message.set_hitbox_radius(view.thickness.hitbox_radius);
  message.set_damage_once(view.damage_once);
  if (view.projectile.enabled) describe_projectile(view.projectile, *message.mutable_projectile());
  if (view.blast.enabled) describe_blast(spec, *message.mutable_blast());
  if (spec.cadence.round_seconds > 0)
    message.set_rounds_per_minute(60 / spec.cadence.round_seconds);
  if (spec.cadence.magazine > 0) message.set_magazine(spec.cadence.magazine);
  message.set_reload_seconds(spec.cadence.reload_seconds);
  return message;
}

}  // namespace salvo
